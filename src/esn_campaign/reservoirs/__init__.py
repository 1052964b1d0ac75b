"""One file a kind of reservoir."""

from ..settings import Family
from .base import Reservoir
from .cycle import Cycle
from .delay_line import DelayLine
from .hypercube import Hypercube
from .matrix import Matrix
from .none import NoReservoir
from .nvar import Nvar
from .python import PythonReservoir
from .random_sparse import RandomSparse
from .recorded import Recorded
from .stack import Stack

RESERVOIRS: Family[Reservoir] = Family(
    "reservoir",
    (
        Hypercube,
        RandomSparse,
        Cycle,
        DelayLine,
        Matrix,
        Nvar,
        Stack,
        PythonReservoir,
        Recorded,
        NoReservoir,
    ),
    default="hypercube",
    aliases={"ngrc": "nvar", "ng_rc": "nvar"},
)
