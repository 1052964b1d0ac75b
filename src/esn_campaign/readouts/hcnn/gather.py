"""Copy the taps of a stretch of positions into scratch memory, once for all channels."""

from collections.abc import Callable

from ...numerics.arrays import Float32
from ...numerics.jit import inline
from ...numerics.tiles import WIDTH, flip, load, prefetch, store
from .layout import Scratch, Shape


def gathering(shape: Shape) -> Callable[..., None]:
    """Return `gather`, which also prefetches the `upcoming` row of states."""
    units, taps, padded, stretch = 1 << shape.dim, shape.taps, shape.padded_taps, shape.stretch

    @inline
    def gather(scratch: Scratch, states: Float32, row: int, upcoming: int, first: int) -> None:
        for i in range(stretch):
            block = first + i
            for line in range(0, 2 * WIDTH, 16):
                prefetch(states, upcoming * units + 2 * block * WIDTH + line)
            for j in range(taps):
                bit = (1 << j) % units  # 0 for the tap on the corner itself
                source, lanes = (block ^ bit // WIDTH) * WIDTH, bit % WIDTH
                near = load(states, row * units + source, 0, 1)
                far = flip(load(states, (row + 1) * units - WIDTH - source, 0, 1), WIDTH - 1)
                store(scratch.taps, (2 * i * padded + j) * WIDTH, 0, flip(far, lanes))
                store(scratch.taps, ((2 * i + 1) * padded + j) * WIDTH, 0, flip(near, lanes))

    return gather
