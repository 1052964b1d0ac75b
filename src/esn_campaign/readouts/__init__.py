"""What is trained on the states."""

from ..settings import Family
from .base import Readout
from .hcnn import Hcnn
from .python import PythonReadout
from .ridge import Ridge

READOUTS: Family[Readout] = Family("readout", (Hcnn, Ridge, PythonReadout), default="hcnn")
