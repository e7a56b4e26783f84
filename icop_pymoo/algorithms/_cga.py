"""Algorithm 1 of Doerr (FOGA 2019), with its line numbers. F is minus the paper's fitness.

`cga.py` has it in plain numpy. `limits` holds the lower border, the upper border and the step 1/mu,
on the scale of `f`.
"""

import numpy as np

from .._compile import inline, kernel
from .._simd import WIDTH, from_bits, load, maximum, minimum, store, where
from ..problems._bits import Objective, value
from ._sampling import frozen, sample_pair


@inline
def _update(f: np.ndarray, X: np.ndarray, F: np.ndarray, limits: np.ndarray) -> None:
    y1 = 0 if F[0] <= F[1] else 1  # line 6: a tie goes to x1
    y2 = 1 - y1
    lower, upper, step = limits[0], limits[1], limits[2]
    for word in range(X.shape[1]):
        old = load(f, word * WIDTH)
        # Lines 7 and 8. The border is applied before the step, which therefore cannot overflow.
        risen = minimum(old, upper - step) + step
        fallen = maximum(old, lower + step) - step
        new = where(from_bits(X[y1, word]), risen, fallen)
        store(f, word * WIDTH, where(from_bits(X[y1, word] ^ X[y2, word]), new, old))


@kernel
def sample(state: np.ndarray, f: np.ndarray, X: np.ndarray, limits: np.ndarray) -> None:
    """Lines 4 and 5."""
    sample_pair(state, f, X, 0, 1, limits[1])


@kernel
def update(f: np.ndarray, X: np.ndarray, F: np.ndarray, limits: np.ndarray) -> None:
    """Lines 6 to 8."""
    _update(f, X, F, limits)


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
    for t in range(1, limit + 1):
        sample_pair(state, f, X, 0, 1, limits[1])  # lines 4 and 5
        F[0], F[1] = value(objective, X, 0), value(objective, X, 1)
        _update(f, X, F, limits)
        if min(F[0], F[1]) < best or frozen(f, limits[1]):
            return t
    return limit
