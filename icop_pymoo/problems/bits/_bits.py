"""Kernels for functions of packed bit strings."""

from typing import Any, NamedTuple

import numpy as np

from ..._numba.compiling import inline, kernel
from ...spaces._hamming import bit, hamming, pack
from ..icop._idw import interpolate

UNITATION, LEADING_ONES, INTERPOLATED = range(3)


class Objective(NamedTuple):
    """A function of bit strings as plain data, so that one compiled algorithm runs on them all."""

    kind: int
    table: np.ndarray  # F by number of (leading) ones, or the seeds' values
    strings: np.ndarray  # packed: the XOR mask, or the seeds
    order: np.ndarray  # the positions, in the order in which they lead
    power: float
    scratch: np.ndarray  # one float per row of `strings`


def objective(
    kind: int, table: np.ndarray, strings: np.ndarray, order: Any = (), power: float = 0.0
) -> Objective:
    """An objective whose fields have the one set of types that the kernels are compiled for."""
    floats, positions = np.array(table, dtype=float), np.array(order, dtype=np.int64)
    return Objective(kind, floats, pack(strings), positions, power, np.zeros(len(strings)))


@inline
def value(objective: Objective, X: np.ndarray, row: int) -> float:
    """F of X[row]."""
    if objective.kind == UNITATION:
        return objective.table[hamming(X, row, objective.strings, 0)]
    if objective.kind == LEADING_ONES:
        count = 0
        for position in objective.order:
            if bit(X, row, position) == bit(objective.strings, 0, position):
                break
            count += 1
        return objective.table[count]
    for j in range(len(objective.strings)):
        objective.scratch[j] = hamming(X, row, objective.strings, j)
    return interpolate(objective.scratch, objective.table, objective.power)


@kernel
def evaluate(objective: Objective, X: np.ndarray) -> np.ndarray:
    """F of every row."""
    F = np.empty(len(X))
    for row in range(len(X)):
        F[row] = value(objective, X, row)
    return F
