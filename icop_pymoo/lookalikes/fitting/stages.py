"""From checked samples to a copy, in four steps. Each descent is L-BFGS-B on an analytic gradient.

1. The trend is fitted to the order of f. If `lookalike`'s lines show a kink, it gets a sharp ridge.
2. Ripples are added only on evidence, since false ones ruin local searches. The evidence is that
   the lines are rugged. Without lines, it is that the trend misses the order of the best points,
   and that ripples bring the ELA features nearer to the original's.
3. The heights are mapped to the distribution of f.
4. The ELA features join the loss in a last descent. If the lines were rugged, that descent changes
   only the map of the values.

`explained` is the trend's rank correlation with f on points to which it was not fitted.
"""

import numpy as np
from scipy.spatial import KDTree

from ..._numba.compiling import one_thread
from ...landscape.ela.designs import POINTS_PER_VARIABLE
from ...problems.icop.fitted import FittedICOP
from ..probing.sampling import Roles
from ..samples import Samples
from .features import FeatureLoss, Parts, match_features, ripples_from_features
from .ranks import Judge, rank_correlation, unit_ranks
from .ripples import Ripples, ripple_axes
from .training import Trend, TrendLoss
from .trend import fit_trend, with_ridge, with_search
from .values import fit_value_map

_MOST_POINTS = 8000  # Of a large table, so many random points are fitted, or 250 per variable.
_BEST_KEPT = 200  # So many of the best other points are added, as they show where the optimum is.
_FOR_RIPPLES = 300  # points on which ripples are compared with the trend
_LEAST_FOR_FEATURES = 100  # points. On fewer, the features would be mostly chance.
# Matching the features may double the error in the ranks, and add a little for a near-perfect fit.
_ERROR_FACTOR, _ERROR_MARGIN = 2, 0.003
# These are rank correlations.
_CLOSE = 0.97  # A trend that explains less is loose, and its features are taken on jittered points.
_SMOOTH_FROM = 0.93  # A trend that reaches this on the best fifth of the points needs no ripples.
_RUGGED_BELOW = 0.9  # Otherwise, ripples are tried if the trend stays below this on all points.
_SHARED_ERRORS = 0.35  # They are also tried if the errors of neighbours correlate less than this.


@one_thread()
def fit_copy(samples: Samples, roles: Roles, rng: np.random.Generator) -> FittedICOP:
    """Fit the points that are spread over the box, and those of any search and lines."""
    rows = _thinned(rng.permutation(roles.spread), samples.values, samples.points.shape[1])
    X, f, lines = samples.points[rows], samples.values[rows], roles.lines
    if np.ptp(f) == 0:
        raise ValueError(
            f"f is {f[0]:g} at all points except a few that are held out to test the copy, so "
            "there is nothing to fit; sample more points, or a box in which f varies more"
        )
    trend, explained = fit_trend(X, f, rng)
    loss, rugged = TrendLoss(X, f), lines is not None and lines.rugged
    if lines and not rugged:  # A search among ripples ends in one, which says nothing of the trend.
        if lines.kinked:
            trend = with_ridge(trend, loss)
        rows = rng.permutation(roles.searched)[: len(rows)]
        trend, loss = with_search(trend, loss, samples.points[rows], samples.values[rows])

    count = min(len(f), POINTS_PER_VARIABLE * X.shape[1])  # on which the features are defined
    features, loose = None, explained < _CLOSE
    if count >= _LEAST_FOR_FEATURES and len(np.unique(f[:count])) > 2:
        features = FeatureLoss(X[:count], f[:count], loose, rng)

    model, ripples = trend.model, Ripples.none(trend.model, X)
    if lines and rugged:
        axes = ripple_axes(model, lines.separable, rng)
        ripples = lines.ripples(model, ripples, axes, X[:_FOR_RIPPLES], explained)
    elif not lines and features and _looks_rugged(X, f, ripples.heights(model, X)):
        axes = ripple_axes(model, trend.aligned, rng)
        ripples = ripples_from_features(model, ripples, axes, features, explained)

    if features and loose:
        X, f = features.X, features.f
    lowest = samples.values[np.append(roles.spread, roles.searched)].min()
    lowest = np.nanmin(lines.f, initial=lowest) if lines else lowest
    # The optimum is round; or, without ripples or a ridge, it may be the tip of a cone.
    flattest = model.exponents.min()
    exponents = np.array([1.0] if len(ripples.waves) or flattest < 1 else [1.0, 0.5])
    value_map = fit_value_map(ripples.heights(model, X), f, exponents / max(flattest, 1), lowest)

    parts = Parts(model, ripples, value_map)
    if features:
        parts = _with_features(trend, parts, features, loss, values_only=rugged)
    return _as_problem(parts, samples)


def _with_features(
    trend: Trend, parts: Parts, features: FeatureLoss, loss: TrendLoss, values_only: bool
) -> Parts:
    """Only the values change if anything more would cost the order of the points.

    That happens where f jumps, as at a penalty: the descent then gives up the ranks for the jump.
    """
    if not values_only:
        matched = match_features(trend, parts, features, loss, values_only=False)
        judge = Judge(loss.X, loss.f)
        if judge.error(matched.model) < _ERROR_FACTOR * judge.error(parts.model) + _ERROR_MARGIN:
            return matched
    return match_features(trend, parts, features, loss, values_only=True)


def _thinned(rows: np.ndarray, values: np.ndarray, n_var: int) -> np.ndarray:
    most = max(_MOST_POINTS, POINTS_PER_VARIABLE * n_var)
    others = rows[most:]
    return np.append(rows[:most], others[np.argsort(values[others], kind="stable")[:_BEST_KEPT]])


def _looks_rugged(X: np.ndarray, f: np.ndarray, heights: np.ndarray) -> bool:
    """Whether a trend leaves something for ripples to explain. They show most among the best.

    Small errors that neighbours share are those of a smooth function which the model does not suit.
    """
    best_fifth = np.argsort(f)[: len(f) // 5]
    if rank_correlation(heights[best_fifth], f[best_fifth]) > _SMOOTH_FROM:
        return False
    if rank_correlation(heights, f) < _RUGGED_BELOW:
        return True
    # In few dimensions the nearest point may lie on the same ripple, so the second is taken.
    near = KDTree(X).query(X, [3 if X.shape[1] <= 3 else 2])[1][:, 0]
    errors = unit_ranks(f) - unit_ranks(heights)
    return rank_correlation(errors, errors[near]) < _SHARED_ERRORS


def _as_problem(parts: Parts, samples: Samples) -> FittedICOP:
    """The copy in the user's box. It ignores the variables that were constant."""
    (model, ripples, value_map), varies = parts, samples.varies
    place = np.eye(len(varies))[varies]  # takes a row of the fitted variables to one of all
    seeds = np.clip(samples.xl + model.seeds @ place * (samples.xu - samples.xl), None, samples.xu)
    seeds[:, ~varies] = samples.X[samples.rows[0], ~varies]
    kept = np.sort(np.unique(seeds, axis=0, return_index=True)[1])  # Two may end in one corner.
    return FittedICOP(
        seeds[kept],
        xl=samples.xl,
        xu=samples.xu,
        levels=model.levels[kept],
        weights=model.weights[kept],
        linear=place.T @ model.linear @ place,
        bend=place.T @ model.bend @ place,
        bend_axes=place.T @ model.bend_axes @ place,
        exponents=np.where(varies, model.exponents @ place, 1),
        skews=model.skews @ place,
        floor=ripples.floor * varies,
        waves=ripples.waves @ place,
        amplitudes=ripples.amplitudes,
        **value_map._asdict(),
    )
