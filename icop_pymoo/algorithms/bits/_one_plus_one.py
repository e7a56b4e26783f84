"""The (1+1) EA's kernels. An iteration's cost grows with the number of flips, not with n."""

import numpy as np

from ..._numba.compiling import inline, kernel
from ...problems.bits._bits import UNITATION, Objective, value
from ...spaces._hamming import bit, hamming


@kernel
def _draw(rng: np.random.Generator, rates: np.ndarray, flips: np.ndarray) -> int:
    """Choose the positions to flip, and return their number.

    `rates` has a row for each mutation rate p: its cumulative probability, and -ln(1 - p).
    The distance from one flip to the next is geometric, which is an exponential rounded down.
    """
    row = 0
    if len(rates) > 1:
        chance = rng.random()
        while row < len(rates) - 1 and rates[row, 0] <= chance:
            row += 1
    count, position = 0, np.floor(rng.standard_exponential() / rates[row, 1])
    while position < len(flips):
        flips[count] = int(position)
        count += 1
        position += 1.0 + np.floor(rng.standard_exponential() / rates[row, 1])
    return count


@inline
def _flip(X: np.ndarray, flips: np.ndarray, count: int) -> None:
    for i in range(count):
        X[0, flips[i] >> 4] ^= 1 << (flips[i] & 15)  # A word holds 16 bits.


@kernel
def mutate(rng: np.random.Generator, rates: np.ndarray, flips: np.ndarray, X: np.ndarray) -> None:
    """Standard bit mutation of X[0], in place."""
    _flip(X, flips, _draw(rng, rates, flips))


@kernel
def iterate(
    objective: Objective,
    limit: int,
    best: float,
    F: np.ndarray,
    rng: np.random.Generator,
    rates: np.ndarray,
    flips: np.ndarray,
    parent: np.ndarray,
    offspring: np.ndarray,
) -> int:
    """Whole iterations. The parent's value is `best`; it is mutated in place, and put back."""
    ones = hamming(parent, 0, objective.strings, 0)
    for t in range(1, limit + 1):
        count, new_ones = _draw(rng, rates, flips), ones
        _flip(parent, flips, count)
        if objective.kind == UNITATION:
            for i in range(count):
                is_one = bit(parent, 0, flips[i]) != bit(objective.strings, 0, flips[i])
                new_ones += 1 if is_one else -1
            F[0] = objective.table[new_ones]
        else:
            F[0] = value(objective, parent, 0) if count else best
        last = F[0] < best or t == limit
        if last:
            for word in range(parent.shape[1]):
                offspring[0, word] = parent[0, word]
        if F[0] <= best:
            ones = new_ones
        else:
            _flip(parent, flips, count)
        if last:
            return t
    return limit
