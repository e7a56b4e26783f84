"""The UMDA's kernels. `levels[j]` is the frequency when j of the mu best strings have a one."""

import numpy as np

from ..._numba.compiling import kernel
from ...problems.bits._bits import Objective, value
from ...spaces._hamming import bit
from ._sampling import frozen, sample_pair, thresholds_of


@kernel
def sample(state: np.ndarray, f: np.ndarray, X: np.ndarray, levels: np.ndarray) -> None:
    thresholds = thresholds_of(f)
    for row in range(0, len(X), 2):
        sample_pair(state, f, thresholds, X, row, min(row + 1, len(X) - 1), levels[-1])


@kernel
def update(f: np.ndarray, X: np.ndarray, F: np.ndarray, levels: np.ndarray, n_var: int) -> None:
    """Set the frequencies from the mu best rows. Rows are independent, so ties go by order."""
    ones = np.zeros(n_var, np.int64)
    for row in np.argsort(F, kind="mergesort")[: len(levels) - 1]:
        for position in range(n_var):
            ones[position] += bit(X, row, position)
    for position in range(n_var):
        f[position] = levels[ones[position]]


@kernel
def iterate(
    objective: Objective,
    limit: int,
    best: float,
    F: np.ndarray,
    state: np.ndarray,
    f: np.ndarray,
    X: np.ndarray,
    levels: np.ndarray,
    n_var: int,
) -> int:
    """Run up to `limit` iterations, as `CompiledAlgorithm._iterate` describes."""
    for t in range(1, limit + 1):
        sample(state, f, X, levels)
        for row in range(len(X)):
            F[row] = value(objective, X, row)
        update(f, X, F, levels, n_var)
        if F.min() < best or frozen(f, levels[-1]):
            return t
    return limit
