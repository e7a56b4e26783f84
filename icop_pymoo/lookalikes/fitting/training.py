"""Fitting one model to the ranks of f."""

from typing import NamedTuple

import numpy as np

from .descent import Free, descend
from .model import Arrays, Model, ModelAt
from .ranks import RankLoss

_SCORING_BOUNDS = (-40, -3), (20, 9)  # the least log(offset) and log(sharpness), and the most
_SOFTENINGS = (0, 2, 4, 6, 8)  # cuts in log(sharpness). A descent starts from the best of them.
_LEAST_STEP = 0.1  # of a row of the linear map, as a share of the longest row's step
_TINY = 1e-20  # keeps the logarithm of a singular value finite


class Trend(NamedTuple):
    """A model, with what its next descent needs."""

    model: Model
    scoring: np.ndarray  # for `RankLoss`: a row for the spread points, and a row for a search's
    aligned: bool = False  # whether the model must stay separable
    loss: float = np.inf


class TrendLoss:
    """The loss of the ranks, and a prior that keeps the model round while it explains little.

    The points and values of a `search` are ranked apart from the others, and have a `weight`.
    """

    def __init__(self, X: np.ndarray, f: np.ndarray, search: tuple = (), weight: float = 0) -> None:
        self.X, self.f, self._of_spread, self._weight = X, f, RankLoss(f), weight
        self._points = np.vstack([X, search[0]]) if search else X
        self._of_search = RankLoss(search[1]) if search else None

    def __call__(self, model: Model, scoring: np.ndarray) -> tuple[float, Arrays]:
        """The loss, and its gradient in the model's fields and in the scoring."""
        at = ModelAt(model, self._points)
        conditioning, by_linear = _conditioning(model.linear)
        value, by_heights, by_scorings, prior = self._of_heights(at.heights, conditioning, scoring)
        gradient = at.gradient(by_heights) | {"scoring": by_scorings}
        gradient["linear"] += prior * by_linear
        return value, gradient

    def _of_heights(
        self, heights: np.ndarray, conditioning: float, scoring: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, float]:
        """The loss, and its gradients in the heights, the scoring and the conditioning."""
        spread, searched = heights[: len(self.f)], heights[len(self.f) :]
        value, by_heights, by_scoring = self._of_spread(spread, scoring[0])
        prior = np.exp(value) / len(spread)  # exp(value) falls from 1 as the ranks come right.
        factor, by_scorings = 1 + prior * conditioning, np.zeros(scoring.shape)
        value += prior * conditioning
        by_heights, by_scorings[0] = factor * by_heights, factor * by_scoring
        if self._of_search is not None:
            more, by_searched, by_scoring = self._of_search(searched, scoring[1])
            value += self._weight * more
            by_heights = np.concatenate([by_heights, self._weight * by_searched])
            by_scorings[1] = self._weight * by_scoring
        return value, by_heights, by_scorings, prior

    def lowered(
        self, trend: Trend, *, calls: int, warp: bool = False, fixed: np.ndarray | None = None
    ) -> Trend:
        """The trend after a descent. `fixed` marks coordinates of the optimum that stay."""
        # A scoring that is sharp for other points or another model makes each wrong pair so costly
        # that the descent would rather flatten all scores.
        model, softer = trend.model, [trend.scoring - (0, cut) for cut in _SOFTENINGS]
        heights, conditioning = ModelAt(model, self._points).heights, _conditioning(model.linear)[0]
        scoring = min(softer, key=lambda each: self._of_heights(heights, conditioning, each)[0])
        free = self.free_parameters(trend._replace(scoring=scoring.clip(*_SCORING_BOUNDS)), warp)
        if fixed is not None:
            free["seeds"].step[0, fixed] = 0
        found, value = descend(lambda each: self(model.updated(each), each["scoring"]), free, calls)
        return Trend(model.updated(found), found["scoring"], trend.aligned, value)

    def free_parameters(self, trend: Trend, warp: bool = False) -> dict[str, Free]:
        """The table of what a descent may change. `warp` frees the bend, exponents and skews."""
        model = trend.model
        entries = np.eye(len(model.linear)) if trend.aligned else 1.0  # those that may change
        lengths = np.linalg.norm(model.linear, axis=1, keepdims=True)
        sizes = entries * np.maximum(lengths, _LEAST_STEP * lengths.max())
        # A decoy above all points would be a spike between them.
        highest = np.log(ModelAt(model, self.X).heights.max())
        free = {
            "seeds": Free(model.seeds, step=np.full(model.seeds.shape, 0.1), least=0, most=1),
            "linear": Free(model.linear, step=0.3 * sizes, least=-1e6, most=1e6),
            "log_weights": Free(model.log_weights, step=2, least=-20, most=10),
            "log_levels": Free(model.log_levels, step=2, least=-20, most=highest),
            "scoring": Free(trend.scoring, (3, 1), *_SCORING_BOUNDS),
        }
        if warp or model.warped:
            free["bend"] = Free(model.bend, step=0.5 * sizes, least=-1e6, most=1e6)
            free["bend_axes"] = Free(model.bend_axes, step=0.5 * entries, least=-100, most=100)
            least = np.minimum(model.exponents, 1)  # An exponent below 1 is a ridge's, and stays.
            free["exponents"] = Free(model.exponents, step=0.3 * (least == 1), least=least, most=3)
            free["skews"] = Free(model.skews, step=0.3, least=-3, most=3)
        return free


def _conditioning(linear: np.ndarray) -> tuple[float, np.ndarray]:
    """The sum of squares of the centred logarithms of the singular values, and its gradient."""
    left, lengths, right = np.linalg.svd(linear)
    squares = lengths**2 + _TINY
    logs = (np.log(squares) - np.log(squares).mean()) / 2
    return logs @ logs, (left * (2 * logs * lengths / squares)) @ right
