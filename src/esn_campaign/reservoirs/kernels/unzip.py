"""From rows whose runs lie side by side in lanes, to a row for each run."""

from ...numerics.arrays import Array
from ...numerics.jit import kernel
from ...numerics.tiles import WIDTH, load, reordering, store

_evens_then_odds = reordering([*range(0, 2 * WIDTH, 2), *range(1, 2 * WIDTH, 2)])


@kernel
def unzip(mixed: Array, scratch: Array, states: Array, first: int) -> None:
    """From [step, unit and lane] to states[run, first + step, unit]. `scratch` has two rows."""
    runs, steps, units = states.shape
    values = mixed.shape[1]
    for step in range(len(mixed)):
        # Each time the even values are parted from the odd ones, half as many lanes stay mixed.
        row, lanes, turn = mixed[step], values // units, 0
        while lanes > 1:
            for at in range(0, values // 2, WIDTH):
                store(scratch[turn], at, values // 2, _evens_then_odds(load(row, 2 * at, WIDTH, 2)))
            row, lanes, turn = scratch[turn], lanes // 2, 1 - turn
        for run in range(runs):
            start = (run * steps + first + step) * units
            for at in range(0, units, WIDTH):
                store(states, start + at, 0, load(row, run * units + at, 0, 1))
