"""The smooth part of a copy, fitted to the order of f.

Ever larger models are fitted: a bowl along the variables, a rotated bowl, each of them warped, and
then 3, 11 and 31 decoys. A larger model must do better on validation points, by more than a
standard error. The validation points are not the held-out points of `agreement`.
"""

from collections.abc import Iterator

import numpy as np

from ...landscape._nearest_better import nearest_better
from .model import Model, ModelAt
from .ranks import Judge, rank_correlation, unit_ranks
from .training import Trend, TrendLoss

_VALIDATION = 0.18  # the share of the points that choose the model's size
_FIRST_SCORING = np.array([[-3.0, 1.0], [-6.0, 0.0]])  # A search's heights are the smaller ones.
_MORE_DECOYS = (3, 8, 20)  # in each round
_DECOY_WEIGHT, _DECOY_JITTER = 0.1, 0.01  # a lone new decoy's weight, and its offset from a point
_DECOY_FOCUS = 4  # the power by which the worst fitted points are favoured as places for decoys
_SEARCH_WEIGHTS = (0.5, 0.1)  # of a search's points in the loss, tried in turn
_LEAST_SEARCHED = 20  # distinct values. A search with fewer is not fitted.
_NEAR_A_FACE = 0.03  # the distance in the unit cube from which an optimum is moved to a face
# The ridge is for penalties, and was developed on constrained problems such as the tutorial's beam.
_STEEPEST_AT, _SAME_HEIGHT_AT = 0.05, 0.2  # distances from the ridge, in the unit cube
_RISE_FOR_A_FACE, _RISE_FOR_A_RIDGE = 0.05, 0.5  # the most that either may add to `TrendLoss`
# These are differences in rank correlation.
_LEAST_GAIN, _LEAST_GAIN_OF_DECOYS = 1e-4, 5e-3  # A decoy is a minimum that the original may lack.
_MOST_DAMAGE = 0.01  # A descent that loses more is undone.
_ERROR_ON_A_SLOPE = 1e-3  # A model that is as good as this may be of a slope, so a corner is tried.


def fit_trend(X: np.ndarray, f: np.ndarray, rng: np.random.Generator) -> tuple[Trend, float]:
    """The trend of points in the unit cube, and its rank correlation on the validation points."""
    others = np.setdiff1d(np.arange(len(f)), [f.argmin(), f.argmax()])  # so the rest is not flat
    rows = rng.choice(others, round(_VALIDATION * len(f)), replace=False)
    loss, judge = TrendLoss(np.delete(X, rows, 0), np.delete(f, rows)), Judge(X[rows], f[rows])
    best, *larger = _single_seeds(loss)
    for candidate in larger:
        if judge.prefers(candidate.model, best.model, _LEAST_GAIN):
            best = candidate
    grown = best
    for count in _MORE_DECOYS:
        # Each seed has a position, a weight and a level, and each of those needs two points.
        n_parameters = (len(grown.model.seeds) + count) * (X.shape[1] + 2)
        if len(loss.f) < 2 * n_parameters or judge.error(best.model) < _LEAST_GAIN_OF_DECOYS:
            break
        grown = _with_decoys(loss, grown, count, rng)
        if judge.prefers(grown.model, best.model, _LEAST_GAIN_OF_DECOYS):
            best = grown
    explained = rank_correlation(ModelAt(best.model, X[rows]).heights, f[rows])
    return _finished(TrendLoss(X, f), best), float(np.nan_to_num(explained))


def with_ridge(trend: Trend, loss: TrendLoss) -> Trend:
    """The trend with a height that grows as |y| along its steepest axis, unless it fits badly."""
    model = trend.model
    lengths = np.linalg.norm(model.linear, axis=1)
    steepest = np.arange(len(lengths)) == np.argmax((_STEEPEST_AT * lengths) ** model.exponents)
    scale = np.where(steepest, (_SAME_HEIGHT_AT * lengths) ** (2 * model.exponents - 1), 1)[:, None]
    exponents = np.where(steepest, 0.5, model.exponents)
    model = model._replace(
        linear=scale * model.linear, bend=scale * model.bend, exponents=exponents
    )
    ridged = loss.lowered(trend._replace(model=model), calls=300)
    return ridged if ridged.loss < trend.loss + _RISE_FOR_A_RIDGE else trend


def with_search(
    trend: Trend, loss: TrendLoss, X: np.ndarray, f: np.ndarray
) -> tuple[Trend, TrendLoss]:
    """The trend and its loss with a search's points too, unless they spoil the others' order."""
    if len(np.unique(f)) < _LEAST_SEARCHED:
        return trend, loss
    for weight in _SEARCH_WEIGHTS:
        both = TrendLoss(loss.X, loss.f, (X, f), weight)
        found = _finished(both, _best_of(both, [trend, _moved(trend, X[f.argmin()])], calls=150))
        if not Judge(loss.X, loss.f).prefers(trend.model, found.model, _MOST_DAMAGE):
            return found, both
    return trend, loss


def _single_seeds(loss: TrendLoss) -> Iterator[Trend]:
    """The bowls without decoys. They start on the best point, or amid the best tenth."""
    X, order = loss.X, np.argsort(loss.f, kind="stable")
    centres = X[order[0]], X[order[: 2 + len(order) // 10]].mean(axis=0)
    spheres = [Trend(Model.sphere(x), _FIRST_SCORING, aligned=True) for x in centres]
    aligned = _best_of(loss, spheres, calls=50)
    warped = loss.lowered(aligned, calls=100, warp=True)
    rotated = aligned._replace(aligned=False)
    for _ in range(2):
        rotated = loss.lowered(rotated, calls=100)
        # The same bowl on its principal axes, where the steps suit even an ill-conditioned one.
        _, lengths, axes = np.linalg.svd(rotated.model.linear)
        rotated = rotated._replace(model=rotated.model._replace(linear=lengths[:, None] * axes))
    yield from (aligned, warped, rotated)
    if len(order) > X.shape[1] ** 2:
        starts = [rotated, warped._replace(aligned=False)]
        yield loss.lowered(_best_of(loss, starts, calls=200, warp=True), calls=300)


def _best_of(loss: TrendLoss, starts: list[Trend], *, calls: int, warp: bool = False) -> Trend:
    ends = [loss.lowered(start, calls=calls, warp=warp) for start in starts]
    return min(ends, key=lambda trend: trend.loss)


def _with_decoys(loss: TrendLoss, trend: Trend, count: int, rng: np.random.Generator) -> Trend:
    """New seeds start on points whose ranks the model misses, and that have no better one near."""
    model, ranks = trend.model, unit_ranks(loss.f)
    heights = ModelAt(model, loss.X).heights
    isolation = np.minimum(nearest_better(loss.X, loss.f)[1], 1)
    chances = (abs(unit_ranks(heights) - ranks) * isolation) ** _DECOY_FOCUS + 1e-30  # never 0
    rows = rng.choice(len(ranks), count, replace=False, p=chances / chances.sum())
    log_levels = np.log(np.quantile(heights, ranks[rows])).clip(-20, 20)  # so that they are finite
    model = model._replace(
        seeds=np.vstack([model.seeds, rng.normal(loss.X[rows], _DECOY_JITTER).clip(0, 1)]),
        log_weights=np.append(model.log_weights, [np.log(_DECOY_WEIGHT / count**0.5)] * count),
        log_levels=np.append(model.log_levels, log_levels),
    )
    return loss.lowered(trend._replace(model=model), calls=150)


def _finished(loss: TrendLoss, trend: Trend) -> Trend:
    """After a last descent, the optimum goes to a corner or a face nearby, if that fits as well.

    Many optimisers reach a face at once, and a point beside it only slowly.
    """
    judge, lowered = Judge(loss.X, loss.f), loss.lowered(trend, calls=150)
    if not judge.prefers(trend.model, lowered.model, _MOST_DAMAGE):
        trend = lowered
    optimum, error = trend.model.seeds[0], judge.error(trend.model)
    if error < _ERROR_ON_A_SLOPE:  # On a slope, no point shows that f falls on beyond the best one.
        corner = np.array([rank_correlation(x, loss.f) < 0 for x in loss.X.T], dtype=float)
        moved = loss.lowered(_moved(trend, corner), calls=200, fixed=np.full(len(corner), True))
        if judge.error(moved.model) < error + _LEAST_GAIN:
            return moved
    gaps = np.minimum(optimum, 1 - optimum)
    near = gaps < _NEAR_A_FACE
    if not gaps[near].any():
        return trend
    on_a_face = _moved(trend, np.where(near, optimum.round(), optimum))
    moved = loss.lowered(on_a_face, calls=150, fixed=near)
    return moved if moved.loss < trend.loss + _RISE_FOR_A_FACE else trend


def _moved(trend: Trend, optimum: np.ndarray) -> Trend:
    seeds = np.vstack([optimum, trend.model.seeds[1:]])
    return trend._replace(model=trend.model._replace(seeds=seeds))
