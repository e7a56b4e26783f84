"""Fitting one model to the ranks of f."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .descent import Free, descend
from .model import Arrays, Evaluation, Model
from .ranks import RankLoss

_SCORING_BOUNDS = (-40, -3), (20, 9)  # the least log(offset) and log(sharpness), and the most


class Trend(NamedTuple):
    """A model, and whether it must stay separable.

    `scoring` is that of `RankLoss`, in a row for the points spread over the box and one for a
    search's.
    """

    model: Model
    scoring: np.ndarray
    aligned: bool = False
    loss: float = np.inf


class Search(NamedTuple):
    """A search's points and values. They are ranked apart from the others, and count for less."""

    X: np.ndarray
    f: np.ndarray
    weight: float


class TrendLoss:
    """The loss of the ranks, and a prior that keeps the model round while it explains little."""

    def __init__(self, X: np.ndarray, f: np.ndarray, search: Search | None = None) -> None:
        self.X, self.f, self._of_spread = X, f, RankLoss(f)
        self._points = X if search is None else np.vstack([X, search.X])
        self._of_search = None if search is None else (RankLoss(search.f), search.weight)

    def __call__(self, model: Model, arrays: Arrays) -> tuple[float, Arrays]:
        """Its value, and its gradient in the model's fields and in the scoring among the arrays."""
        evaluation = Evaluation(model, self._points)
        conditioning, by_linear = _conditioning(model.linear)
        value, by_heights, by_scorings, weight = self._of_heights(
            evaluation.heights, conditioning, arrays["scoring"]
        )
        gradient = evaluation.gradient(by_heights) | {"scoring": by_scorings}
        gradient["linear"] += weight * by_linear
        return value, gradient

    def _of_heights(
        self, heights: np.ndarray, conditioning: float, scoring: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, float]:
        """Its value, and its gradients in the heights, the scoring and the conditioning."""
        spread, searched = np.split(heights, [len(self.f)])
        value, by_heights, by_scoring = self._of_spread(spread, scoring[0])
        weight = np.exp(value) / len(spread)  # exp(value) falls from 1 as the ranks come right.
        factor, by_scorings = 1 + weight * conditioning, np.zeros_like(scoring)
        value += weight * conditioning
        by_heights, by_scorings[0] = factor * by_heights, factor * by_scoring
        if self._of_search is not None:
            of_search, share = self._of_search
            more, by_searched, by_scoring = of_search(searched, scoring[1])
            value += share * more
            by_heights = np.append(by_heights, share * by_searched)
            by_scorings[1] = share * by_scoring
        return value, by_heights, by_scorings, weight

    def lowered(
        self, trend: Trend, steps: int, warp: bool = False, fixed: np.ndarray | None = None
    ) -> Trend:
        """The trend after a descent. `fixed` marks coordinates of the optimum that stay."""
        # A scoring that is sharp for other points or another model makes each wrong pair so costly
        # that the descent would rather flatten all scores.
        softer = [trend.scoring - (0, by) for by in (0, 2, 4, 6, 8)]
        heights = Evaluation(trend.model, self._points).heights
        conditioning, _ = _conditioning(trend.model.linear)
        scoring = min(softer, key=lambda each: self._of_heights(heights, conditioning, each)[0])
        free = self.free_parameters(
            trend._replace(scoring=np.clip(scoring, *_SCORING_BOUNDS)), warp
        )
        if fixed is not None:
            steps_of_seeds = np.full(trend.model.seeds.shape, free["seeds"].step)
            steps_of_seeds[0, fixed] = 0
            free["seeds"] = free["seeds"]._replace(step=steps_of_seeds)
        found, value = descend(lambda each: self(updated(trend.model, each), each), free, steps)
        return Trend(updated(trend.model, found), found["scoring"], trend.aligned, value)

    def free_parameters(self, trend: Trend, warp: bool = False) -> dict[str, Free]:
        """All that the trend has; and with `warp`, a bend, exponents and skews in any case."""
        model = trend.model
        entries = np.eye(len(model.linear)) if trend.aligned else 1.0  # those that may change
        lengths = np.linalg.norm(model.linear, axis=1, keepdims=True)
        step = entries * np.maximum(lengths, 0.1 * lengths.max())
        # A decoy above all points would be a spike between them.
        highest = np.log(Evaluation(model, self.X).heights.max())
        free = {
            "seeds": Free(model.seeds, 0.1, 0, 1),
            "linear": Free(model.linear, 0.3 * step, -1e6, 1e6),
            "log_weights": Free(model.log_weights, 2, -20, 10),
            "log_levels": Free(model.log_levels, 2, -20, highest),
            "scoring": Free(trend.scoring, (3, 1), *_SCORING_BOUNDS),
        }
        if warp or model.warped:
            free["bend"] = Free(model.bend, 0.5 * step, -1e6, 1e6)
            free["bend_axes"] = Free(model.bend_axes, 0.5 * entries, -100, 100)
            # An exponent below 1 is that of a ridge, which stays.
            free["exponents"] = Free(
                model.exponents, 0.3 * (model.exponents >= 1), np.minimum(model.exponents, 1), 3
            )
            free["skews"] = Free(model.skews, 0.3, -3, 3)
        return free


def updated(model: Model, arrays: Arrays) -> Model:
    """The model with those of the arrays that are its fields."""
    return replace(model, **{name: arrays[name] for name in arrays.keys() & vars(model).keys()})


def _conditioning(linear: np.ndarray) -> tuple[float, np.ndarray]:
    """The sum of squares of the centred logarithms of the singular values, and its gradient."""
    left, lengths, right = np.linalg.svd(linear)
    squares = lengths**2 + 1e-20
    logs = (np.log(squares) - np.log(squares).mean()) / 2
    return logs @ logs, (left * (2 * logs * lengths / squares)) @ right
