"""The smooth part of a copy: ever larger models are fitted, and held-out points choose one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...landscape._nearest_better import nearest_better
from .model import Evaluation, Model
from .ranks import Judge, rank_correlation, unit_ranks
from .training import Search, Trend, TrendLoss

_CHOOSING = 0.18  # the share of the points that are held out
_MORE_DECOYS = (3, 8, 20)
# By how much a larger model must raise the rank correlation. Each decoy is a local minimum, which
# the original may not have.
_LEAST_GAIN, _LEAST_GAIN_OF_DECOYS = 1e-4, 5e-3
_SEARCH_WEIGHTS, _LEAST_SEARCHED = (0.5, 0.1), 20
_LOSS_OF_RANKS = 0.01  # in the rank correlation, for which a descent is undone
_NEAR_A_FACE = 0.03
_ERROR_ON_A_SLOPE = 1e-3  # in the rank correlation, at most
_LOSS_FOR_A_FACE, _LOSS_FOR_A_RIDGE = 0.05, 0.5  # by which `TrendLoss` may rise


def fit_trend(X: np.ndarray, f: np.ndarray, rng: np.random.Generator) -> tuple[Trend, float]:
    """The trend of points in the unit cube, and its rank correlation on those that chose its size.

    It is fitted to all of them in the end.
    """
    others = np.setdiff1d(np.arange(len(f)), [f.argmin(), f.argmax()])  # so the rest is not flat
    rows = rng.choice(others, round(_CHOOSING * len(f)), replace=False)
    loss, held_out = (
        TrendLoss(np.delete(X, rows, 0), np.delete(f, rows)),
        Judge(X[rows], f[rows]),
    )
    best, *larger = _single_seeds(loss)
    for candidate in larger:
        if held_out.prefers(candidate.model, best.model, _LEAST_GAIN):
            best = candidate
    grown = best
    for count in _MORE_DECOYS:
        too_few_points = len(loss.f) < 2 * (len(grown.model.seeds) + count) * (X.shape[1] + 2)
        if too_few_points or held_out.error(best.model) < _LEAST_GAIN_OF_DECOYS:
            break
        grown = _with_decoys(loss, grown, count, rng)
        if held_out.prefers(grown.model, best.model, _LEAST_GAIN_OF_DECOYS):
            best = grown
    explained = rank_correlation(Evaluation(best.model, X[rows]).heights, f[rows])
    return _finished(TrendLoss(X, f), best), float(np.nan_to_num(explained))


def with_ridge(trend: Trend, loss: TrendLoss) -> Trend:
    """The trend with a sharp ridge, unless that fits far worse.

    Across its steepest axis the height then grows as |y|. It keeps its size at 0.2 from the ridge.
    """
    model = trend.model
    lengths = np.linalg.norm(model.linear, axis=1)
    steepest = np.arange(len(lengths)) == np.argmax((0.05 * lengths) ** model.exponents)
    factors = np.where(steepest, (0.2 * lengths) ** (2 * model.exponents - 1), 1)[:, None]
    exponents = np.where(steepest, 0.5, model.exponents)
    model = replace(
        model, linear=factors * model.linear, bend=factors * model.bend, exponents=exponents
    )
    ridged = loss.lowered(trend._replace(model=model), 300)
    return ridged if ridged.loss < trend.loss + _LOSS_FOR_A_RIDGE else trend


def with_search(
    trend: Trend, loss: TrendLoss, X: np.ndarray, f: np.ndarray
) -> tuple[Trend, TrendLoss]:
    """The trend fitted to a search's points too, as far as that spares the others; and its loss."""
    if len(np.unique(f)) < _LEAST_SEARCHED:
        return trend, loss
    starts = [trend, _moved(trend, X[f.argmin()])]
    spread = Judge(loss.X, loss.f)
    for weight in _SEARCH_WEIGHTS:
        both = TrendLoss(loss.X, loss.f, Search(X, f, weight))
        tries = [both.lowered(start, 150) for start in starts]
        found = _finished(both, min(tries, key=lambda each: each.loss))
        if not spread.prefers(trend.model, found.model, _LOSS_OF_RANKS):
            return found, both
    return trend, loss


def _single_seeds(loss: TrendLoss) -> Iterator[Trend]:
    """A bowl along the variables, and a rotated one; each as it is, and then warped."""
    X, order = loss.X, np.argsort(loss.f, kind="stable")
    scoring = np.array([[-3.0, 1.0], [-6.0, 0.0]])
    centres = X[order[0]], X[order[: 2 + len(order) // 10]].mean(axis=0)
    starts = [loss.lowered(Trend(Model.sphere(x), scoring, aligned=True), 50) for x in centres]
    yield (aligned := min(starts, key=lambda trend: trend.loss))
    yield (warped := loss.lowered(aligned, 100, warp=True))
    rotated = aligned._replace(aligned=False)
    for _ in range(2):
        rotated = loss.lowered(rotated, 100)
        # The same bowl on its principal axes, where the steps suit even an ill-conditioned one.
        _, lengths, axes = np.linalg.svd(rotated.model.linear)
        rotated = rotated._replace(model=replace(rotated.model, linear=lengths[:, None] * axes))
    yield rotated
    if len(order) > X.shape[1] ** 2:
        starts = [rotated, warped._replace(aligned=False)]
        tries = [loss.lowered(start, 200, warp=True) for start in starts]
        yield loss.lowered(min(tries, key=lambda trend: trend.loss), 300)


def _with_decoys(loss: TrendLoss, trend: Trend, count: int, rng: np.random.Generator) -> Trend:
    """New seeds start on points whose ranks the model misses, and that have no better one near."""
    model, ranks = trend.model, unit_ranks(loss.f)
    heights = Evaluation(model, loss.X).heights
    isolation = np.minimum(nearest_better(loss.X, loss.f)[1], 1)
    chances = (abs(unit_ranks(heights) - ranks) * isolation) ** 4 + 1e-30
    rows = rng.choice(len(ranks), count, replace=False, p=chances / chances.sum())
    log_levels = np.log(np.quantile(heights, ranks[rows])).clip(-20, 20)
    model = replace(
        model,
        seeds=np.vstack([model.seeds, rng.normal(loss.X[rows], 0.01).clip(0, 1)]),
        log_weights=np.append(model.log_weights, np.full(count, np.log(0.1 / count**0.5))),
        log_levels=np.append(model.log_levels, log_levels),
    )
    return loss.lowered(trend._replace(model=model), 150)


def _finished(loss: TrendLoss, trend: Trend) -> Trend:
    """After a last descent, the optimum goes to a corner or a face nearby, if that fits as well.

    Many optimisers reach a face at once, and a point beside it only slowly.
    """
    judge, lowered = Judge(loss.X, loss.f), loss.lowered(trend, 150)
    if not judge.prefers(trend.model, lowered.model, _LOSS_OF_RANKS):
        trend = lowered
    optimum = trend.model.seeds[0]
    if (error := judge.error(trend.model)) < _ERROR_ON_A_SLOPE:
        # On a slope, no point shows that f goes on falling beyond the best one.
        corner = np.array([rank_correlation(x, loss.f) < 0 for x in loss.X.T], dtype=float)
        moved = loss.lowered(_moved(trend, corner), 200, fixed=np.full(len(corner), True))
        if judge.error(moved.model) < error + _ERROR_ON_A_SLOPE / 10:
            return moved
    gaps = np.minimum(optimum, 1 - optimum)
    if not gaps[near := gaps < _NEAR_A_FACE].any():
        return trend
    moved = loss.lowered(_moved(trend, np.where(near, optimum.round(), optimum)), 150, fixed=near)
    return moved if moved.loss < trend.loss + _LOSS_FOR_A_FACE else trend


def _moved(trend: Trend, optimum: np.ndarray) -> Trend:
    seeds = np.vstack([optimum, trend.model.seeds[1:]])
    return trend._replace(model=replace(trend.model, seeds=seeds))
