"""The definitions of FDC, IL and DM.

The ICOP paper names these measures without formulas, so the definitions are our reading of it.
"""

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from ..problems.bits import is_bits
from ..spaces.points import Points
from . import _correlation as _kernels


def fitness_distance_correlation(X: ArrayLike, f: ArrayLike, optima: ArrayLike) -> float:
    """Pearson's correlation of f with the distance to the nearest optimum (Jones and Forrest).

    +1 is easy and -1 deceptive. It is NaN for a flat sample. O(m) for m points.

    Args:
        X: The points, one per row, used as given. Booleans have Hamming distance / n.
        f: Their values, to be minimised.
        optima: The global optima, one per row.

    Examples:
        >>> round(fitness_distance_correlation([[0], [1], [2]], [5, 7, 9], optima=[[0]]), 9)
        1.0
    """
    points, values = _sample(X, f, 2)
    return correlation(values, points.distance_to(_optima(optima, points)))


def information_landscape(X: ArrayLike, f: ArrayLike, optima: ArrayLike) -> float:
    """How often f ranks two points otherwise than a sphere does (after Borenstein and Poli).

    A pair scores 1, 0.5 or 0 by which point is better. IL is the mean absolute difference between
    the scores under f and under the distance to the nearest optimum. 0 is easy, 1 deceptive and
    0.5 flat. O(m log m). The arguments are those of `fitness_distance_correlation`.

    Examples:
        >>> information_landscape([[0], [1], [2]], [9, 7, 5], optima=[[0]])
        1.0
    """
    points, values = _sample(X, f, 2)
    return rank_disagreement(values, points.distance_to(_optima(optima, points)))


def dispersion_metric(X: ArrayLike, f: ArrayLike) -> float:
    """The mean distance between all points, minus that between the best tenth of them.

    It is high for a single funnel, and negative where good points lie far apart. That is the
    ICOP paper's sign, the opposite of Lunacek and Whitley's. The best tenth is `m // 10` points,
    with ties broken by their order. O(m**2) time and O(m) memory.

    Examples:
        >>> dispersion_metric([[i] for i in range(20)], range(20))
        6.0
    """
    return dispersion_drop(*_sample(X, f, 20))


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Pearson's r, at any scale."""
    return _kernels.pearson(a.copy(), b.copy())


def rank_disagreement(a: np.ndarray, b: np.ndarray) -> float:
    """The mean absolute difference between the pair scores under a and under b."""
    m = len(a)
    return _kernels.disagreement(a.copy(), b.copy(), a.argsort(), b.argsort()) / (m * (m - 1))


def dispersion_drop(points: Points, f: np.ndarray) -> float:
    """DM, for points whose own dispersion may be known already."""
    count = len(f) // 10
    edge = np.partition(f, count - 1)[count - 1]
    best = np.concatenate([np.flatnonzero(f < edge), np.flatnonzero(f == edge)])[:count]
    return points.dispersion - Points(points.X[best]).dispersion


def _sample(X: ArrayLike, f: ArrayLike, least: int) -> tuple[Points, np.ndarray]:
    points = _checks.finite_array("X", X, 2)
    column = np.asarray(f)
    values = _checks.finite_array("f", column[:, 0] if column.shape[1:] == (1,) else column, 1)
    if len(values) != len(points):
        raise ValueError(f"X has {len(points)} rows but f has {len(values)} values")
    if len(points) < least:
        raise ValueError(f"this measure needs at least {least} points, not {len(points)}")
    return Points(points.astype(bool) if np.asarray(X).dtype == bool else points), values


def checked_optima(optima: ArrayLike, n_var: int, binary: bool) -> np.ndarray:
    """Optima as a table, with one row for each."""
    table = _checks.finite_array("optima", np.atleast_2d(np.asarray(optima)), 2)
    if table.shape[1] != n_var:
        raise ValueError(f"optima needs one row of {n_var} variables each, not shape {table.shape}")
    if binary and not is_bits(table):
        raise ValueError("optima must be bit strings, like the points")
    return table


def _optima(optima: ArrayLike, points: Points) -> np.ndarray:
    return checked_optima(optima, points.X.shape[1], points.X.dtype == bool)
