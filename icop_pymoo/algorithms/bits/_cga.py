"""Algorithm 1 of Doerr (FOGA 2019), with its line numbers. F is minus the paper's fitness.

`cga.py` has it in plain numpy. `limits` holds the lower border, the upper border and the step 1/mu,
on the scale of `f`.
"""

import numpy as np

from ..._numba.compiling import inline, kernel
from ..._numba.lanes import (
    HALF,
    WIDTH,
    from_bits,
    item,
    load,
    maximum,
    minimum,
    popcount,
    store,
    top_halves,
    where,
)
from ...problems.bits._bits import UNITATION, Objective, value
from ._sampling import frozen, sample_pair, thresholds_of


@inline
def _scan(X: np.ndarray, mask: np.ndarray, differing: np.ndarray) -> tuple[int, int, int]:
    """List the words in which the two strings differ, which in a long run are few.

    Returns their number, and the ones of each string under the mask.
    """
    count = first_ones = second_ones = 0
    for word in range(X.shape[1]):
        x1, x2, flips = item(X, word), item(X, X.shape[1] + word), item(mask, word)
        first_ones += popcount(x1 ^ flips)
        second_ones += popcount(x2 ^ flips)
        differing[np.uint64(count)] = word
        count += x1 != x2
    return count, first_ones, second_ones


@inline
def _update(
    f: np.ndarray,
    thresholds: np.ndarray,
    X: np.ndarray,
    F: np.ndarray,
    limits: np.ndarray,
    differing: np.ndarray,
    count: int,
) -> None:
    better = 0 if F[0] <= F[1] else 1  # line 6: a tie goes to x1
    lower, upper, step, n_words = limits[0], limits[1], limits[2], X.shape[1]
    for i in range(count):
        word = differing[i]
        y1, y2 = item(X, better * n_words + word), item(X, (1 - better) * n_words + word)
        old = load(f, word * WIDTH)
        # Lines 7 and 8. The border is applied before the step, which therefore cannot overflow.
        risen = minimum(old, upper - step) + step
        fallen = maximum(old, lower + step) - step
        new = where(from_bits(y1 & ~y2), risen, where(from_bits(y2 & ~y1), fallen, old))
        store(f, word * WIDTH, new)
        store(thresholds, word * HALF, top_halves(new))


@kernel
def sample(state: np.ndarray, f: np.ndarray, X: np.ndarray, limits: np.ndarray) -> None:
    """Lines 4 and 5."""
    sample_pair(state, f, thresholds_of(f), X, 0, 1, limits[1])


@kernel
def update(f: np.ndarray, X: np.ndarray, F: np.ndarray, limits: np.ndarray) -> None:
    """Lines 6 to 8."""
    differing = np.empty(X.shape[1], np.int64)
    _update(f, thresholds_of(f), X, F, limits, differing, _scan(X, X, differing)[0])


@kernel
def iterate(
    objective: Objective,
    limit: int,
    best: float,
    F: np.ndarray,
    state: np.ndarray,
    f: np.ndarray,
    X: np.ndarray,
    limits: np.ndarray,
) -> int:
    """Lines 3 to 10."""
    thresholds, differing = thresholds_of(f), np.empty(X.shape[1], np.int64)
    for t in range(1, limit + 1):
        sample_pair(state, f, thresholds, X, 0, 1, limits[1])  # lines 4 and 5
        count, first_ones, second_ones = _scan(X, objective.strings, differing)
        if objective.kind == UNITATION:
            F[0], F[1] = item(objective.table, first_ones), item(objective.table, second_ones)
        else:
            F[0], F[1] = value(objective, X, 0), value(objective, X, 1)
        _update(f, thresholds, X, F, limits, differing, count)
        if min(F[0], F[1]) < best or frozen(f, limits[1]):
            return t
    return limit
