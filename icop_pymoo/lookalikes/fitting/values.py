"""The increasing map from a model's heights to the user's values: f = least + exp(g(log(height))).

g is `intercept` at the first knot, and its slope runs linearly between the knots' `slopes`.
"""

import numpy as np
from scipy.optimize import lsq_linear

from ...problems.icop._fitted import ValueMap

_KNOTS = (0, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99, 1)  # as quantiles
_KNOTS_APART = 1e-3  # in log(height). Nearer knots are merged.
_LEAST_SLOPE, _MOST_SLOPE = 0.02, 50.0
_MOST_LAST_SLOPE = 2.0  # It holds beyond the sample, where a steep one would give huge values.
_SMOOTHING = 0.01  # the cost of a change in slope, beside a mean error in log(f - least)
_TOP_WEIGHT = 30  # the extra weight of an error at the highest value, where it is larger in f
_FAR_BETTER = 4  # the factor in the squared error by which another exponent must beat the first
_LEAST_GAP, _MOST_GAP = 1e-9, 4  # from the best value to the optimum, in ranges of the best tenth


def basis(t: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two tables with a row for each log(height). Times the slopes they give g's rise, and g'."""
    widths = np.diff(knots)
    steps = np.clip(t[:, None] - knots[:-1], 0, widths)
    shares = steps / widths
    upper = steps * shares / 2
    rise, slope = np.zeros((2, len(t), len(knots)))
    rise[:, :-1] = steps - upper
    rise[:, 1:] += upper
    rise[:, 0] += np.minimum(t - knots[0], 0)
    rise[:, -1] += np.maximum(t - knots[-1], 0)
    slope[:, 0], slope[:, 1:] = 1, shares
    slope[:, :-1] -= shares
    return rise, slope


def slope_bounds(n_knots: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most slope at each knot."""
    most = np.append(np.full(n_knots - 1, _MOST_SLOPE), _MOST_LAST_SLOPE)
    return np.full(n_knots, _LEAST_SLOPE), most


def fit_value_map(
    heights: np.ndarray, f: np.ndarray, exponents: np.ndarray, lowest: float
) -> ValueMap:
    """The map that gives the heights the distribution of f.

    Below the sample, f - least is a power of the height, with one of the `exponents`. The optimum
    follows from that power, unless the `lowest` of all values seen lies well below the sample.
    """
    heights, f = np.sort(heights), np.sort(f)
    exponent, gap = _bottom(heights, f, exponents)
    well_below = lowest < f[0] - gap / 10
    optimum = np.nextafter(lowest if well_below else f[0] - gap, -np.inf)
    t, g = np.log(heights), np.log(f - optimum)
    knots = [t[0]]
    for knot in t[np.round(np.multiply(_KNOTS, len(t) - 1)).astype(int)]:
        if knot > knots[-1] + _KNOTS_APART:
            knots.append(knot)
    if len(knots) == 1:
        knots.append(t[0] + 1)
    rise, _ = basis(t, np.array(knots))
    weights = np.sqrt((1 + _TOP_WEIGHT * np.exp(2 * (g - g[-1]))) / len(t))
    changes = _SMOOTHING * np.diff(np.eye(len(knots)), axis=0)
    terms = np.vstack([weights[:, None] * rise, changes])
    ones, wanted = (np.append(each, np.zeros(len(changes))) for each in (weights, weights * g))
    least, most = slope_bounds(len(knots))
    least[0], most[0] = -np.inf, np.inf  # The intercept takes the place of the first slope.
    system = np.column_stack([ones, terms[:, 1:]]), wanted - exponent * terms[:, 0]
    intercept, *slopes = lsq_linear(*system, bounds=(least, most), method="bvls").x
    return ValueMap(float(optimum), float(intercept), np.array(knots), np.append(exponent, slopes))


def _bottom(heights: np.ndarray, f: np.ndarray, exponents: np.ndarray) -> tuple[float, float]:
    """The exponent and the gap down to the optimum, from the best tenth of the sorted arrays."""
    count = max(len(f) // 10, 5, np.searchsorted(f, f[0], side="right") + 1)
    above = f[:count] - f[0]
    unit = above[-1]
    errors, gaps = [], []
    for exponent in exponents:
        powers = (heights[:count] / heights[count - 1]) ** exponent
        terms = np.column_stack([powers, np.ones(count)])
        solution = np.linalg.lstsq(terms, above / unit)[0]
        errors.append(np.sum((terms @ solution - above / unit) ** 2))
        gaps.append(powers[0] / max(1 - powers[0], 1 / _MOST_GAP))  # with both ends on the curve
    chosen = int(np.argmin(errors)) if _FAR_BETTER * min(errors) < errors[0] else 0
    return exponents[chosen], unit * max(gaps[chosen], _LEAST_GAP)
