"""From checked samples to a copy: the trend, the ripples, the values, and then the features."""

import numpy as np
from scipy.spatial import KDTree

from ...landscape.ela.designs import POINTS_PER_VARIABLE
from ...problems.icop._fitted import ValueMap
from ...problems.icop.fitted import FittedICOP
from ..probing.lines import Lines
from ..samples import Samples
from .features import Copy, FeatureLoss, match_features, ripples_from_features
from .model import Model
from .ranks import Judge, rank_correlation, unit_ranks
from .ripples import Ripples, ripple_axes
from .training import Trend, TrendLoss
from .trend import fit_trend, with_ridge, with_search
from .values import fit_value_map

_MOST_POINTS = 8000  # that are fitted, unless the variables call for more
_FOR_RIPPLES = 300  # on which the ripples are compared with the trend
_CLOSE, _CLOSE_AMONG_THE_BEST, _ROUGHLY = 0.97, 0.93, 0.9  # rank correlations of a trend with f
_SHARED_ERRORS = 0.35  # the rank correlation of its errors at neighbours
_LEAST_FOR_FEATURES = 100  # points
_BEST_KEPT = 200  # of a larger sample


def fit_copy(
    samples: Samples,
    spread: np.ndarray,
    searched: np.ndarray,
    lines: Lines | None,
    rng: np.random.Generator,
) -> FittedICOP:
    """Fit the distinct points with these indices: those `spread` over the box, and a search's."""
    rows = _thinned(rng.permutation(spread), samples.values, samples.points.shape[1])
    X, f = samples.points[rows], samples.values[rows]
    if np.ptp(f) == 0:
        raise ValueError(
            f"f is {f[0]:g} at all points but for a few that are held out, so there is nothing to "
            "fit; sample more points, or a box in which f varies more"
        )
    trend, explained = fit_trend(X, f, rng)
    trend_loss, rugged = TrendLoss(X, f), lines is not None and lines.rugged
    lowest = samples.values[np.append(spread, searched)].min()
    if lines is not None:
        lowest = np.nanmin(lines.f, initial=lowest)
        if not rugged:  # Among ripples a search ends in one, which says nothing of the trend.
            if lines.kinked:
                trend = with_ridge(trend, trend_loss)
            rows = rng.permutation(searched)[: len(rows)]
            trend, trend_loss = with_search(
                trend, trend_loss, samples.points[rows], samples.values[rows]
            )

    loose = explained < _CLOSE
    feature_loss = _feature_loss(X, f, loose, rng)
    ripples = _ripples(trend, X, f, explained, lines, feature_loss, rng)
    if feature_loss is not None and loose:
        X, f = feature_loss.X, feature_loss.f
    copy = Copy(trend.model, ripples, _value_map(trend.model, ripples, X, f, lowest))
    if feature_loss is not None:
        copy = _with_features(trend, copy, feature_loss, trend_loss, rugged)
    return _as_problem(copy, samples)


def _feature_loss(
    X: np.ndarray, f: np.ndarray, loose: bool, rng: np.random.Generator
) -> FeatureLoss | None:
    """On no more points than the features are defined on; None if they would be mostly chance."""
    count = min(len(f), POINTS_PER_VARIABLE * X.shape[1])
    if count < _LEAST_FOR_FEATURES or len(np.unique(f[:count])) <= 2:
        return None
    return FeatureLoss(X[:count], f[:count], loose, rng)


def _ripples(
    trend: Trend,
    X: np.ndarray,
    f: np.ndarray,
    explained: float,
    lines: Lines | None,
    feature_loss: FeatureLoss | None,
    rng: np.random.Generator,
) -> Ripples:
    """From the lines if there are any, or else from the features."""
    model, smooth = trend.model, Ripples.none(trend.model, X)
    if lines is not None:
        if not lines.rugged:
            return smooth
        axes = ripple_axes(model, lines.separable, rng)
        return lines.ripples(model, smooth, axes, X[:_FOR_RIPPLES], explained)
    if feature_loss is None or not _looks_rugged(X, f, smooth.heights(model, X)):
        return smooth
    axes = ripple_axes(model, trend.aligned, rng)
    return ripples_from_features(model, smooth, axes, feature_loss, explained)


def _value_map(
    model: Model, ripples: Ripples, X: np.ndarray, f: np.ndarray, lowest: float
) -> ValueMap:
    """The optimum is round; or, without ripples or a ridge, it may be the tip of a cone."""
    flattest = model.exponents.min()
    exponents = [1.0] if len(ripples.waves) or flattest < 1 else [1.0, 0.5]
    return fit_value_map(
        ripples.heights(model, X), f, np.divide(exponents, max(flattest, 1)), lowest
    )


def _with_features(
    trend: Trend, copy: Copy, feature_loss: FeatureLoss, trend_loss: TrendLoss, values_only: bool
) -> Copy:
    """Only the values change if anything more would cost the order of the points.

    That happens where f jumps, as at a penalty: the descent then gives up the ranks for the jump.
    """
    if not values_only:
        matched = match_features(trend, copy, feature_loss, trend_loss, values_only=False)
        judge = Judge(trend_loss.X, trend_loss.f)
        if judge.error(matched.model) < 2 * judge.error(copy.model) + 0.003:
            return matched
    return match_features(trend, copy, feature_loss, trend_loss, values_only=True)


def _thinned(rows: np.ndarray, values: np.ndarray, n_var: int) -> np.ndarray:
    """The first of the rows; and the best of the others, which show where the optimum is."""
    most = max(_MOST_POINTS, POINTS_PER_VARIABLE * n_var)
    others = rows[most:]
    return np.append(rows[:most], others[np.argsort(values[others], kind="stable")[:_BEST_KEPT]])


def _looks_rugged(X: np.ndarray, f: np.ndarray, heights: np.ndarray) -> bool:
    """Whether a trend leaves something for ripples to explain. They show most among the best.

    Small errors that neighbours share are those of a smooth function which the model does not suit.
    """
    best_fifth = np.argsort(f)[: len(f) // 5]
    if rank_correlation(heights[best_fifth], f[best_fifth]) > _CLOSE_AMONG_THE_BEST:
        return False
    if rank_correlation(heights, f) < _ROUGHLY:
        return True
    # In few dimensions the nearest point may lie on the same ripple, so the second is taken.
    near = KDTree(X).query(X, [3 if X.shape[1] <= 3 else 2])[1][:, 0]
    errors = unit_ranks(f) - unit_ranks(heights)
    return rank_correlation(errors, errors[near]) < _SHARED_ERRORS


def _as_problem(copy: Copy, samples: Samples) -> FittedICOP:
    """The copy in the user's box. It ignores the variables that were constant."""
    (model, ripples, value_map), varies = copy, samples.varies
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
