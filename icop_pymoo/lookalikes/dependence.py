"""Columns that follow from the others, as an output does, or the last of shares that sum to 100."""

import numpy as np
from scipy.linalg import orth
from scipy.stats import rankdata, zscore

from .crowding import first_in_each_cell

# A column follows from others if a linear function or a polynomial of them leaves less than this
# share of its standard deviation. Ten shares in whole per cent leave 0.1, and free variables 1.
_LEFT = 0.2
_LEFT_IN_A_DESIGN = 0.6  # the same share for a polynomial, if the other columns are spread evenly
_LEFT_BY_ROUNDING = 0.45  # the most that is put down to coarse numbers, such as shares in tenths
_EXACT = 1e-4  # the same share, for a relation that holds to the digits of a file
_LEAST_DESIGN = 50  # points. Among fewer, a polynomial may reach a design's share by chance.
EVEN, UNEVEN = 1.63, 2.47  # A uniform sample's `unevenness` exceeds these once in 100 and 100,000.
_TINY = 1e-9  # keeps a divisor above zero
_MOST_POINTS = 1000  # that are looked at
_POINTS_PER_TERM = 3  # at least, in a polynomial
_MOST_TERMS = 40  # that are not linear
_TRIED = 30  # of the candidates for the next term
_FEW_LEVELS = 5  # A factorial design has no more, and makes some columns products of others.
_INVOLVED = 0.05  # the least weight of a column that is named, beside the greatest


def dependent_columns(points: np.ndarray) -> list[tuple[int, list[int]]]:
    """Each column that follows from others, with the columns in which it is linear, if it is.

    Of the columns in one relation, the least evenly spread is taken, or else the last: a design
    spreads its variables evenly. The points must be distinct, and no column constant.
    """
    if points.shape[1] < 2:
        return []
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    rng = np.random.default_rng(0)
    cells = first_in_each_cell(unit)
    apart, any_points = (rng.permutation(each)[:_MOST_POINTS] for each in (unit[cells], unit))
    kept, found = list(range(unit.shape[1])), {}
    distances = np.array([unevenness(column) for column in unit.T])
    for column in np.argsort(distances.round(6), kind="stable")[::-1].tolist():
        if not (others := [at for at in kept if at != column]):
            break
        designed = len(apart) >= _LEAST_DESIGN and np.median(distances[others]) < EVEN
        most_left = _LEFT_IN_A_DESIGN if designed else _LEFT
        weights = _linear(apart[:, others], apart[:, column], _LEFT)
        if weights is None:
            weights = _linear(any_points[:, others], any_points[:, column], _EXACT)
        if weights is not None:
            involved = np.flatnonzero(weights >= _INVOLVED * weights.max())
            found[column], kept = [others[at] for at in involved], others
        elif _is_function(apart[:, others], apart[:, column], most_left):
            found[column], kept = [], others
    return sorted(found.items())


def unevenness(column: np.ndarray) -> float:
    """Kolmogorov's distance from a uniform distribution, times the root of the points' number."""
    values, counts = np.unique(column, return_counts=True)
    places, below = (values - values[0]) / np.ptp(values), np.cumsum(counts) / len(column)
    distances = np.maximum(places - below, below - counts / len(column) - places)  # Ties add none.
    return float(distances.max() * np.sqrt(len(column)))


def _linear(X: np.ndarray, y: np.ndarray, most_left: float) -> np.ndarray | None:
    """The weight of each column of X in y, if a linear function of them leaves little of y."""
    terms = np.column_stack([np.ones(len(y)), X])
    if len(y) < _POINTS_PER_TERM * terms.shape[1] or np.ptp(y) == 0:
        return None
    slopes = np.linalg.lstsq(terms, y)[0][1:]
    steps = [np.diff(np.unique(column)).min(initial=1) for column in (*X.T, y)]
    # Rounding to a step leaves errors of step / sqrt(12). Twice their total is allowed.
    rounding = np.linalg.norm(np.append(slopes, 1) * steps) / np.sqrt(12) / y.std()
    if _left(orth(terms), y) > max(most_left, min(2 * rounding, _LEFT_BY_ROUNDING)):
        return None
    return abs(slopes) * X.std(axis=0)


def _is_function(X: np.ndarray, y: np.ndarray, most_left: float) -> bool:
    """Whether a polynomial gives y. Steep functions and variables are tried by their ranks too."""
    X = X[:, np.ptp(X, axis=0) > 0]
    if not X.size or np.ptp(y) == 0 or len(y) < _POINTS_PER_TERM * (X.shape[1] + 2):
        return False
    if np.median([len(np.unique(column)) for column in (*X.T, y)]) <= _FEW_LEVELS:
        return False
    pairs = (X, y), (X, rankdata(y)), (rankdata(X, axis=0), rankdata(y))
    return any(_is_polynomial(zscore(inputs), output, most_left) for inputs, output in pairs)


def _is_polynomial(X: np.ndarray, y: np.ndarray, most_left: float) -> bool:
    """To the linear terms, add one product at a time, while it gains more than chance would."""
    basis = orth(np.column_stack([np.ones(len(y)), X]))
    factors = np.column_stack([X, X**2 - 1])  # Each candidate is one of these times a variable.
    for _ in range(min(_MOST_TERMS, len(y) // _POINTS_PER_TERM - basis.shape[1])):
        if _left(basis, y) <= _LEFT:
            break
        errors = y - basis @ (basis.T @ y)
        promise = (factors.T @ (errors[:, None] * X)) ** 2 / (factors.T**2 @ X**2 + _TINY)
        rows, columns = np.unravel_index(np.argsort(-promise, axis=None)[:_TRIED], promise.shape)
        terms = factors[:, rows] * X[:, columns]
        new = terms - basis @ (basis.T @ terms)
        new /= np.linalg.norm(new, axis=0) + _TINY
        gains = (errors @ new) ** 2
        # The best of m useless terms gains about 2 log(m) times the errors' variance.
        if gains.max() < 2 * np.log(promise.size) * np.mean(errors**2):
            break
        basis = np.column_stack([basis, new[:, gains.argmax()]])
        factors = np.column_stack([factors, terms[:, gains.argmax()]])
    return _left(basis, y) <= most_left


def _left(basis: np.ndarray, y: np.ndarray) -> float:
    """The error at each point when it is left out of the fit, over y's standard deviation."""
    errors = (y - basis @ (basis.T @ y)) / np.maximum(1 - (basis**2).sum(axis=1), _TINY)
    return float(np.sqrt(np.mean(errors**2)) / y.std())
