"""Close in on the best trial by ever smaller steps.

Over wide ranges TPE finds the right region, but not the narrow ridge within it: memory, for one,
falls by a third if the radius is a few per cent off. Arms would then differ by the search's luck.
"""

import math
import random
from collections.abc import Mapping
from typing import Any

from ..campaign.spec import Range

_FIRST_STEP, _LAST_STEP = 0.25, 0.03  # as shares of a range
_SWITCH = 0.15  # how often a choice is drawn again


def neighbour(
    point: Mapping[str, Any], ranges: Mapping[str, Range], progress: float, generator: random.Random
) -> dict[str, Any]:
    """A few settings move at a time. `progress` goes from 0 to 1, and a choice is by its index."""
    step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress
    moved = generator.sample(list(ranges), min(generator.randint(1, 2), len(ranges)))
    found = {}
    for path, span in ranges.items():
        value = point[path]
        if span.choice:
            switches = path in moved or generator.random() < _SWITCH * (1 - progress)
            value = span.choice.index(generator.choice(span.choice) if switches else value)
        elif path in moved:
            value = _shifted(value, span, generator.gauss(0, step))
        found[path] = value
    return found


def _shifted(value: float, span: Range, share: float) -> float:
    assert span.ends
    low, high = span.ends
    if span.log:
        value *= (high / low) ** share
    elif span.integer:
        value += int(math.copysign(math.ceil(abs(share) * (high - low)), share))
    else:
        value += share * (high - low)
    return min(max(value, low), high)
