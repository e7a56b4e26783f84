"""Sampling bit strings from a frequency vector.

A frequency f is held as the integer f * 2**64, so that steps add up without rounding errors.
Sixteen SFC64 generators (Chris Doty-Humphrey's, as in numpy) run side by side. Eight serve each
of two strings, and one draw of those gives sixteen positions, at 32 bits a position.
"""

import numpy as np

from ..._numba.compiling import inline, kernel
from ..._numba.lanes import HALF, WIDTH, halves_below, load, load_half, store, to_bits, top_halves

# Frequencies within 2**-32 of 0 or 1 are sampled as exactly that.
NEVER, ALWAYS = np.uint64(2**32 - 1), np.uint64(2**64 - 2**32)
_BELOW_ONE = 1 - 2.0**-53  # the greatest float below 1, since 2**64 does not fit in a word


def to_fixed(f: np.ndarray | float) -> np.ndarray:
    """Frequencies as the kernels hold them."""
    return (np.minimum(f, _BELOW_ONE) * 2.0**64).astype(np.uint64)


def new_state(rng: np.random.Generator) -> np.ndarray:
    """Rows a, b, c and the counter of SFC64, with one column per generator."""
    return rng.integers(0, 2**64, size=(4, WIDTH), dtype=np.uint64)


@kernel
def thresholds_of(f: np.ndarray) -> np.ndarray:
    """The top 32 bits of each frequency, with which the draws are compared."""
    thresholds = np.empty(len(f) // 2, np.uint64)
    for word in range(len(f) // WIDTH):
        store(thresholds, word * HALF, top_halves(load(f, word * WIDTH)))
    return thresholds


@inline
def _sample(state: np.ndarray, lane: int, thresholds: np.ndarray, x: np.ndarray) -> None:
    """One string, from the eight generators that begin at `lane`. The shifts are SFC64's."""
    a, b = load_half(state, lane), load_half(state, WIDTH + lane)
    c, counter = load_half(state, 2 * WIDTH + lane), load_half(state, 3 * WIDTH + lane)
    for word in range(len(x)):
        draw = a + b + counter
        a, b, c = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + draw
        counter = counter + 1
        x[word] = halves_below(draw, load_half(thresholds, word * HALF))
    store(state, lane, a)
    store(state, WIDTH + lane, b)
    store(state, 2 * WIDTH + lane, c)
    store(state, 3 * WIDTH + lane, counter)


@inline
def sample_pair(
    state: np.ndarray,
    f: np.ndarray,
    thresholds: np.ndarray,
    X: np.ndarray,
    first: int,
    second: int,
    upper: int,
) -> None:
    """Sample(f), twice, into two rows of X. `f` is padded with zeros to whole words."""
    _sample(state, 0, thresholds, X[first])
    _sample(state, HALF, thresholds, X[second])
    if upper >= ALWAYS:  # 32 bits alone would still give a zero once in 2**32 draws.
        for word in range(X.shape[1]):
            certain = ~to_bits(load(f, word * WIDTH) < ALWAYS)
            X[first, word] |= certain
            X[second, word] |= certain


@inline
def frozen(f: np.ndarray, upper: int) -> bool:
    """Whether there are no borders, and every frequency is 0 or 1."""
    if upper < ALWAYS:
        return False
    for i in range(len(f)):  # noqa: SIM110 (numba has no generator expressions)
        if NEVER < f[i] < ALWAYS:
            return False
    return True
