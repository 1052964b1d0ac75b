"""The hypercube reservoir, its calibration, and the classic controls."""

from ..settings import Family
from .base import Reservoir
from .cycle import Cycle
from .delay_line import DelayLine
from .hypercube import Hypercube
from .random_sparse import RandomSparse

RESERVOIRS: Family[Reservoir] = Family(
    "reservoir", (Hypercube, RandomSparse, Cycle, DelayLine), default="hypercube"
)
