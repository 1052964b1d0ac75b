"""The random streams of the C++ original: its two Mersenne Twisters, draws and shuffle."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from .arrays import Array, Float32
from .jit import inline, kernel


class _Constants(NamedTuple):
    """A twister's parameters, with the letters of the C++ standard."""

    w: uint64
    n: uint64
    m: uint64
    a: uint64
    u: uint64
    d: uint64
    s: uint64
    b: uint64
    t: uint64
    c: uint64
    ell: uint64
    f: uint64


# fmt: off
_TWISTERS = {
    32: _Constants(*map(uint64, (
        32, 624, 397, 0x9908B0DF, 11, 0xFFFFFFFF, 7, 0x9D2C5680, 15, 0xEFC60000, 18, 1812433253))),
    64: _Constants(*map(uint64, (
        64, 312, 156, 0xB5026F5AA96619E9, 29, 0x5555555555555555, 17, 0x71D67FFFEDA60000,
        37, 0xFFF7EEE000000000, 43, 6364136223846793005))),
}
# fmt: on
_LOW_31 = uint64(2**31 - 1)
_LARGEST_BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


@kernel
def _fill(k: _Constants, given: int, words: Array) -> None:
    """Complete the state, the first n words, from the given ones. Write the stream to the rest."""
    n, m = np.int64(k.n), np.int64(k.m)
    word_mask = ~uint64(0) >> (uint64(64) - k.w)
    for i in range(given, n):
        last = words[i - 1]
        words[i] = (k.f * (last ^ (last >> (k.w - uint64(2)))) + uint64(i)) & word_mask
    for i in range(n, len(words)):
        y = (words[uint64(i - n)] & ~_LOW_31) | (words[uint64(i - n + 1)] & _LOW_31)
        words[i] = words[uint64(i - n + m)] ^ (y >> uint64(1)) ^ (k.a * (y & uint64(1)))
    for i in range(len(words)):
        y = words[i]
        y ^= (y >> k.u) & k.d
        y ^= (y << k.s) & k.b
        y ^= (y << k.t) & k.c
        words[i] = y ^ (y >> k.ell)


def _seed_sequence(seed: int) -> list[int]:
    """MT19937's state from the standard's `std::seed_seq` of the seed's low and high word."""
    entropy, n, p, q = [seed % 2**32, seed >> 32], 624, 306, 317
    state = [0x8B8B8B8B] * n

    def scramble(factor: int, word: int) -> int:
        word %= 2**32
        return factor * (word ^ word >> 27) % 2**32

    for k, extra in enumerate([len(entropy), *entropy] + [0] * (n - 1 - len(entropy))):
        mixed = scramble(1664525, state[k] ^ state[(k + p) % n] ^ state[k - 1])
        state[k] = (mixed + k + extra) % 2**32
        state[(k + p) % n] = (state[(k + p) % n] + mixed) % 2**32
        state[(k + q) % n] = (state[(k + q) % n] + state[k]) % 2**32
    for k in range(n):
        mixed = scramble(1566083941, state[k] + state[(k + p) % n] + state[k - 1])
        state[k] = (mixed - k) % 2**32
        state[(k + p) % n] ^= mixed
        state[(k + q) % n] ^= state[k]
    return state


def words(seed: int, count: int, bits: int = 64) -> Array:
    """The first words of `std::mt19937_64(seed)`, or with 32 bits of `std::mt19937(seed)`.

    A seed that is too wide for 32 bits goes through `std::seed_seq`, as in `hypercube-esn` 2.0.
    """
    constants = _TWISTERS[bits]
    start = _seed_sequence(seed) if bits == 32 and seed >= 2**32 else [seed % 2**bits]
    buffer = np.empty(int(constants.n) + count, uint64)
    buffer[: len(start)] = np.array(start, uint64)
    _fill(constants, len(start), buffer)
    return buffer[constants.n :]


def uniform64(seed: int, count: int) -> Float32:
    """Uniform draws on [−1, 1), worked out in float64 and then rounded."""
    draws = words(seed, count) * 2.0**-63
    draws -= 1
    return draws.astype(np.float32)


def unit_draws(seed: int, count: int, bits: int = 64) -> Float32:
    """Uniform draws on [0, 1), worked out in float32."""
    draws = words(seed, count, bits).astype(np.float32) * np.float32(2.0**-bits)
    capped: Float32 = np.minimum(draws, _LARGEST_BELOW_ONE)
    return capped


def to_interval(draws: Float32, low: float, high: float) -> Float32:
    """Draws on [0, 1), moved to [low, high)."""
    return draws * (np.float32(high) - np.float32(low)) + np.float32(low)


def uniform32(seed: int, count: int, low: float, high: float) -> Float32:
    """Uniform draws on [low, high), worked out in float32."""
    return to_interval(unit_draws(seed, count), low, high)


@inline
def _below(limit: int, stream: Array, used: int) -> tuple[int, int]:
    """Lemire's draw from range(limit), and the words used so far: too many if they ran out."""
    span, full = uint64(limit), uint64(2**32)
    while used < len(stream):
        product = stream[used] * span
        used += 1
        low = product % full
        if low >= span or low >= full % span:
            return int(np.int64(product >> uint64(32))), used
    return 0, len(stream) + 1


@inline
def _swap(order: Array, i: int, j: int) -> None:
    order[i], order[j] = order[j], order[i]


@kernel
def _shuffle(order: Array, stream: Array) -> bool:
    size, used, i = len(order), 0, 1
    while i < size:
        # libstdc++ takes two positions from one draw while their product fits a word.
        if size > 65535 or (i == 1 and size % 2 == 0):
            draw, used = _below(i + 1, stream, used)
            _swap(order, i, draw)
            i += 1
        else:
            draw, used = _below((i + 1) * (i + 2), stream, used)
            _swap(order, i, draw // (i + 2))
            _swap(order, i + 1, draw % (i + 2))
            i += 2
    return used <= len(stream)


def shuffled(size: int, seed: int) -> Array:
    """range(size) after libstdc++'s `std::shuffle` with `std::mt19937(seed)`."""
    supply = size
    while not _shuffle(order := np.arange(size), words(seed, supply, bits=32)):
        supply *= 2
    return order


def unit_length(values: Float32) -> Float32:
    # fsum is exact, so the length does not depend on how this CPU would order a sum.
    return values / np.float32(math.sqrt(math.fsum((values.astype(np.float64) ** 2).tolist())))
