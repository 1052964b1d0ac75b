"""One file a task: its settings, its signals and its score."""

from ..settings import Family
from .anomaly import Anomaly
from .attractors import Lorenz, Lorenz96, MackeyGlass, Rossler
from .base import Task
from .channel_equalisation import ChannelEqualisation
from .classification import Classification
from .memory_capacity import MemoryCapacity
from .narma import Narma
from .parity import Parity
from .processing_capacity import ProcessingCapacity
from .series import Series
from .sine import Sine

TASKS: Family[Task] = Family(
    "task",
    (
        Narma,
        MemoryCapacity,
        ProcessingCapacity,
        Parity,
        ChannelEqualisation,
        Series,
        MackeyGlass,
        Lorenz,
        Rossler,
        Lorenz96,
        Sine,
        Anomaly,
        Classification,
    ),
    aliases={
        "lorenz63": "lorenz",
        "lorenz_63": "lorenz",
        "lorenz_96": "lorenz96",
        "rössler": "rossler",
        "roessler": "rossler",
        "channel_equalization": "channel_equalisation",
        "equalisation": "channel_equalisation",
        "equalization": "channel_equalisation",
        "ipc": "processing_capacity",
    },
)
