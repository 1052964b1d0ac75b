"""The hypercube's recurrent sum: s[v] = Σ_a Σ_j W[v,a,j]·x_{t−1−a}[v ^ 2ʲ].

With a long history the weights outgrow the cache, so steps are taken in spans. At the start of a
span, one pass over the weights adds what all earlier states give to each of its steps. A step
then adds only the ages that lie within its span. A short history needs no such pass.
"""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Float32, aligned_copy, aligned_zeros, round_up
from ...numerics.elementary import fma
from ...numerics.jit import inline
from ...numerics.tiles import WIDTH, flip, load, slide, store, zeros
from ..engine import Recurrence

SPAN = 8
_AGES = 4  # weights held in registers at once
_WINDOW = SPAN + _AGES - 1
_FACE_DIM = 5  # the step works on sub-cubes of this many dimensions
_FACE = 1 << _FACE_DIM
_FACE_ROWS = _FACE // WIDTH


class Memory(NamedTuple):
    young_weights: Float32  # [age, face, j, unit in face]
    recent: Float32  # [track, step % SPAN, unit]
    all_weights: Float32  # [block, j, age from the oldest, lane of the source]; empty if short
    history: Float32  # [track, block, step from the oldest, lane], then a span of zeros
    ahead: Float32  # [track, step in span, unit]: what `history` gives to this span


def arrange(weights: Float32, tracks: int) -> Memory:
    """Lay out W[v, age, j] for the kernels, with every state at 0."""
    size, depth, dim = weights.shape
    young = weights[:, :SPAN].reshape(size // _FACE, _FACE, -1, dim).transpose(2, 0, 3, 1)
    ages = round_up(depth, _AGES) if depth > SPAN else 0
    blocks = size // WIDTH
    every = aligned_zeros(blocks, dim, ages, WIDTH)
    if ages:
        by_block = weights.reshape(blocks, WIDTH, depth, dim)[:, :, ::-1]
        every[:, :, ages - depth :] = by_block.transpose(0, 3, 2, 1)
        for j in range(WIDTH.bit_length() - 1):
            every[:, j] = every[:, j][..., np.arange(WIDTH) ^ 1 << j]
    # Rows a power of two apart would fight over the same few cache sets.
    row = size + 16
    return Memory(
        aligned_copy(young),
        aligned_zeros(tracks, SPAN, row),
        every,
        aligned_zeros(tracks, blocks, ages and ages + SPAN, WIDTH),
        aligned_zeros(tracks, SPAN, row),
    )


@inline
def _age_history(memory: Memory) -> None:
    tracks, blocks, slots, _ = memory.history.shape
    row = memory.recent.shape[2]
    for track in range(tracks):
        for block in range(blocks):
            start = (track * blocks + block) * slots * WIDTH
            newest = start + (slots - 2 * SPAN) * WIDTH
            for at in range(start, newest, _AGES * WIDTH):
                older = load(memory.history, at + SPAN * WIDTH, WIDTH, _AGES)
                store(memory.history, at, WIDTH, older)
            span = load(memory.recent, track * SPAN * row + block * WIDTH, row, SPAN)
            store(memory.history, newest, WIDTH, span)


@inline
def _look_ahead(memory: Memory) -> None:
    tracks, blocks, slots, _ = memory.history.shape
    _, dim, ages, _ = memory.all_weights.shape
    row = memory.ahead.shape[2]
    for block in range(blocks):
        for track in range(tracks):
            sums = zeros(SPAN)
            for j in range(dim):
                source = (track * blocks + (block ^ (1 << j) // WIDTH)) * slots * WIDTH
                weights = (block * dim + j) * ages * WIDTH
                # Flipping the sums, there and back, spares flipping every state.
                sums = flip(sums, (1 << j) % WIDTH)
                for at in range(0, ages * WIDTH, _AGES * WIDTH):
                    taps = load(memory.all_weights, weights + at, WIDTH, _AGES)
                    sums = slide(taps, load(memory.history, source + at, WIDTH, _WINDOW), sums)
                sums = flip(sums, (1 << j) % WIDTH)
            store(memory.ahead, track * SPAN * row + block * WIDTH, row, sums)


@inline
def _recall(memory: Memory, step: int, sums: Float32) -> None:
    tracks, size = sums.shape
    ages, _, dim, _ = memory.young_weights.shape
    row, phase = memory.recent.shape[2], step % SPAN
    if memory.all_weights.size:
        ages = phase
        if phase == 0:
            _age_history(memory)
            _look_ahead(memory)
    for face in range(0, size, _FACE):
        for track in range(tracks):
            total = load(memory.ahead, (track * SPAN + phase) * row + face, WIDTH, _FACE_ROWS)
            for age in range(ages):
                states = (track * SPAN + ((step - 1 - age) & (SPAN - 1))) * row
                at = (age * size + face) * dim
                own = load(memory.recent, states + face, WIDTH, _FACE_ROWS)
                for j in range(_FACE_DIM):
                    weights = load(memory.young_weights, at + j * _FACE, WIDTH, _FACE_ROWS)
                    total = fma(weights, flip(own, 1 << j), total)
                for j in range(_FACE_DIM, dim):
                    weights = load(memory.young_weights, at + j * _FACE, WIDTH, _FACE_ROWS)
                    heard = load(memory.recent, states + (face ^ 1 << j), WIDTH, _FACE_ROWS)
                    total = fma(weights, heard, total)
            store(sums, track * size + face, WIDTH, total)


@inline
def _remember(memory: Memory, step: int, current: Float32) -> None:
    tracks, size = current.shape
    for track in range(tracks):
        slot = (track * SPAN + step % SPAN) * memory.recent.shape[2]
        for face in range(0, size, _FACE):
            values = load(current, track * size + face, WIDTH, _FACE_ROWS)
            store(memory.recent, slot + face, WIDTH, values)


@inline
def _scale(values: Float32, factor: float) -> None:
    for at in range(0, values.size, WIDTH):
        store(values, at, 0, load(values, at, 0, 1) * factor)


@inline
def _rescale(memory: Memory, track: int, factor: float) -> None:
    _scale(memory.recent[track], factor)
    _scale(memory.history[track], factor)
    _scale(memory.ahead[track], factor)


RECURRENCE = Recurrence(_recall, _remember, _rescale)
