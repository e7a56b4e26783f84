"""How well heights put points in the order of their values."""

import numpy as np
from scipy.stats import rankdata

from ...landscape._correlation import pearson
from .model import Model, ModelAt

_GAPS = np.array([0.004, 0.012, 0.035, 0.1, 0.3])  # in rank within a pair, as shares of all points


def unit_ranks(f: np.ndarray) -> np.ndarray:
    """The ranks, between 0 and 1. Equal values share their mean rank."""
    return (rankdata(f) - 0.5) / len(f)


def rank_correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Spearman's rank correlation. It is NaN if either array is constant."""
    return pearson(unit_ranks(a), unit_ranks(b))


class Judge:
    """Compares models by the ranks that they give to some points."""

    def __init__(self, X: np.ndarray, f: np.ndarray) -> None:
        self._X, self._ranks = X, unit_ranks(f)

    def error(self, model: Model) -> float:
        """1 minus the rank correlation, by Spearman's formula, which is exact without ties."""
        return float(self._errors(model).mean())

    def prefers(self, model: Model, other: Model, least_gain: float) -> bool:
        """Whether `model` has the lower error, by more than `least_gain` and a standard error."""
        gains = self._errors(other) - self._errors(model)
        return gains.mean() > max(least_gain, gains.std() / np.sqrt(len(gains)))

    def _errors(self, model: Model) -> np.ndarray:
        return 6 * (unit_ranks(ModelAt(model, self._X).heights) - self._ranks) ** 2


class RankLoss:
    """The logarithm of a smooth hinge, summed over pairs of points whose values differ.

    A point's score is sharpness * log(height + offset), so heights above the offset are compared by
    their ratios. The `scoring` is log(offset) and log(sharpness). A pair in which the better point
    scores higher by u costs u + sqrt(u**2 + 1). No increasing map of f changes the loss.
    """

    def __init__(self, f: np.ndarray) -> None:
        order, self._size = np.argsort(f, kind="stable"), len(f)
        gaps = np.unique(np.ceil(_GAPS * len(f)).astype(int))
        better = np.concatenate([order[:-gap] for gap in gaps])
        worse = np.concatenate([order[gap:] for gap in gaps])
        weights = np.repeat(np.sqrt(gaps), len(f) - gaps)
        differ = f[better] < f[worse]
        self._better, self._worse, self._weights = better[differ], worse[differ], weights[differ]

    def __call__(
        self, heights: np.ndarray, scoring: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The loss, its gradient in the heights, and its gradient in the scoring."""
        offset, sharpness = np.exp(scoring)
        scores = sharpness * np.log(heights + offset)
        u = scores[self._better] - scores[self._worse]
        root = np.sqrt(u * u + 1)
        costs = self._weights * (u + root)
        by_u = costs / (root * (total := costs.sum()))
        by_scores = np.bincount(self._better, by_u, self._size)
        by_scores -= np.bincount(self._worse, by_u, self._size)
        by_heights = by_scores * sharpness / (heights + offset)
        by_scoring = np.array([by_heights.sum() * offset, by_scores @ scores])
        return float(np.log(total / self._weights.sum())), by_heights, by_scoring
