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
from ..kernels.step import Recurrence

SPAN = 8
_AGES = 4  # weights held in registers at once
_WINDOW = SPAN + _AGES - 1
_FACE_DIM = 5  # the step works on sub-cubes of this many dimensions
_FACE = 1 << _FACE_DIM
_FACE_ROWS = _FACE // WIDTH


class Weights(NamedTuple):
    young: Float32  # [age, face, j, unit in face]
    every: Float32  # [block, j, age from the oldest, lane of the source]; empty if short


class History(NamedTuple):
    recent: Float32  # [track, step % SPAN, unit]
    older: Float32  # [track, block, step from the oldest, lane], then a span of zeros
    ahead: Float32  # [track, step in span, unit]: what `older` gives to this span


def arrange(weights: Float32) -> Weights:
    """Lay out W[v, age, j] for the kernels."""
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
    return Weights(aligned_copy(young), every)


def _new_history(weights: Weights, tracks: int) -> History:
    blocks, _, ages, _ = weights.every.shape
    # Rows a power of two apart would fight over the same few cache sets.
    row = blocks * WIDTH + 16
    return History(
        aligned_zeros(tracks, SPAN, row),
        aligned_zeros(tracks, blocks, ages + SPAN if ages else 0, WIDTH),
        aligned_zeros(tracks, SPAN, row),
    )


@inline
def _age_history(history: History) -> None:
    tracks, blocks, slots, _ = history.older.shape
    row = history.recent.shape[2]
    for track in range(tracks):
        for block in range(blocks):
            start = (track * blocks + block) * slots * WIDTH
            newest = start + (slots - 2 * SPAN) * WIDTH
            for at in range(start, newest, _AGES * WIDTH):
                older = load(history.older, at + SPAN * WIDTH, WIDTH, _AGES)
                store(history.older, at, WIDTH, older)
            span = load(history.recent, track * SPAN * row + block * WIDTH, row, SPAN)
            store(history.older, newest, WIDTH, span)


@inline
def _look_ahead(weights: Weights, history: History) -> None:
    tracks, blocks, slots, _ = history.older.shape
    _, dim, ages, _ = weights.every.shape
    row = history.ahead.shape[2]
    for block in range(blocks):
        for track in range(tracks):
            sums = zeros(SPAN)
            for j in range(dim):
                source = (track * blocks + (block ^ (1 << j) // WIDTH)) * slots * WIDTH
                first = (block * dim + j) * ages * WIDTH
                # Flipping the sums, there and back, spares flipping every state.
                sums = flip(sums, (1 << j) % WIDTH)
                for at in range(0, ages * WIDTH, _AGES * WIDTH):
                    taps = load(weights.every, first + at, WIDTH, _AGES)
                    sums = slide(taps, load(history.older, source + at, WIDTH, _WINDOW), sums)
                sums = flip(sums, (1 << j) % WIDTH)
            store(history.ahead, track * SPAN * row + block * WIDTH, row, sums)


@inline
def _sum_up(weights: Weights, history: History, step: int, sums: Float32) -> None:
    tracks, size = sums.shape
    ages, _, dim, _ = weights.young.shape
    row, phase = history.recent.shape[2], step % SPAN
    if weights.every.size:
        ages = phase
        if phase == 0:
            _age_history(history)
            _look_ahead(weights, history)
    for face in range(0, size, _FACE):
        for track in range(tracks):
            total = load(history.ahead, (track * SPAN + phase) * row + face, WIDTH, _FACE_ROWS)
            for age in range(ages):
                states = (track * SPAN + ((step - 1 - age) & (SPAN - 1))) * row
                at = (age * size + face) * dim
                own = load(history.recent, states + face, WIDTH, _FACE_ROWS)
                for j in range(_FACE_DIM):
                    factors = load(weights.young, at + j * _FACE, WIDTH, _FACE_ROWS)
                    total = fma(factors, flip(own, 1 << j), total)
                for j in range(_FACE_DIM, dim):
                    factors = load(weights.young, at + j * _FACE, WIDTH, _FACE_ROWS)
                    heard = load(history.recent, states + (face ^ 1 << j), WIDTH, _FACE_ROWS)
                    total = fma(factors, heard, total)
            store(sums, track * size + face, WIDTH, total)


@inline
def _remember(history: History, step: int, current: Float32) -> None:
    tracks, size = current.shape
    for track in range(tracks):
        slot = (track * SPAN + step % SPAN) * history.recent.shape[2]
        for face in range(0, size, _FACE):
            values = load(current, track * size + face, WIDTH, _FACE_ROWS)
            store(history.recent, slot + face, WIDTH, values)


@inline
def _scale(values: Float32, factor: float) -> None:
    for at in range(0, values.size, WIDTH):
        store(values, at, 0, load(values, at, 0, 1) * factor)


@inline
def _rescale(history: History, track: int, factor: float) -> None:
    _scale(history.recent[track], factor)
    _scale(history.older[track], factor)
    _scale(history.ahead[track], factor)


RECURRENCE = Recurrence("hypercube", _new_history, _remember, _sum_up, _rescale)
