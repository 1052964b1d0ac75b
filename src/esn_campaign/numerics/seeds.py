"""Independent streams from one seed."""

from enum import IntEnum

WORD = 2**64


class Purpose(IntEnum):
    """Labels for `substream`. The first four are those of `hypercube-esn`."""

    RECURRENT = 1
    INPUT = 2
    BIAS = 4
    PROBE = 5
    DATA = 101
    READOUT = 102
    NOISE_BEFORE = 103
    NOISE_AFTER = 104
    CONNECTIONS = 105
    REDRAW = 106
    INPUT_BIAS = 107
    INPUT_CONNECTIONS = 108
    TRAINING_NOISE = 109
    SEARCH = 110
    LAYER = 200  # and the numbers after it, one for each further layer of a stack


def substream(seed: int, label: int) -> int:
    """The first output of SplitMix64, started from the seed mixed with a small label."""
    z = ((seed ^ (0x100000001B3 * label)) + 0x9E3779B97F4A7C15) % WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31
