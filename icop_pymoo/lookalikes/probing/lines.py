"""Points along lines near the best point, and the ripples that they show.

A global sample cannot tell a rugged function from a smooth one that is hard to fit. Lines can: a
smooth function turns once or twice along one, however short it is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.stats import rankdata

from ..fitting.model import Evaluation, Model
from ..fitting.ranks import rank_correlation
from ..fitting.ripples import Ripples

# It may move the points a little, so it gives them back with their values.
Evaluate = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_LENGTHS = (0.8, 0.25, 0.05, 0.003)
_LEAST_POINTS, _MOST_POINTS = 8, 25  # on a line
_RECTANGLES = 6
LEAST_BUDGET = len(_LENGTHS) * _LEAST_POINTS + 3 * _RECTANGLES
_FREQUENCIES = (2, 3, 4.5, 7, 10, 15, 25, 50, 150, 1000)
_DECAYS = (None, 2.0, 1.0)
_TREND_WEIGHT = 2.0
_FACTORS = 2.0 ** np.arange(-18, 7)


@dataclass(frozen=True, eq=False)
class Lines:
    """`X` and `f` have an axis for the length, one for the line, and one for its points."""

    centre: np.ndarray
    X: np.ndarray
    f: np.ndarray
    separable: bool

    @staticmethod
    def layout(budget: int) -> tuple[int, int, int]:
        """The numbers of lengths, of lines of each, and of points on each, within the budget."""
        per_length = (budget - 3 * _RECTANGLES) // len(_LENGTHS)
        n_lines = -(-per_length // _MOST_POINTS)
        return len(_LENGTHS), n_lines, per_length // n_lines

    @classmethod
    def cost(cls, budget: int) -> int:
        """What `probe` spends of it."""
        return int(np.prod(cls.layout(budget))) + 3 * _RECTANGLES

    @classmethod
    def probe(
        cls,
        evaluate: Evaluate,
        centre: np.ndarray,
        value: float,
        budget: int,
        rng: np.random.Generator,
    ) -> Self:
        """Evaluate lines in the unit cube around `centre`, where f is `value`."""
        layout, n_var = cls.layout(budget), len(centre)
        directions, offsets = rng.standard_normal((2, *layout[:2], 1, n_var))
        lengths = np.reshape(_LENGTHS, (-1, 1, 1, 1))
        halves = lengths / 2 * directions / np.linalg.norm(directions, axis=-1, keepdims=True)
        middles = centre + 0.15 * lengths * offsets / np.sqrt(n_var)
        middles = np.clip(middles, abs(halves), 1 - abs(halves))
        # Even steps could fall in time with a ripple, and miss it.
        steps = (np.arange(layout[2]) + rng.uniform(0.2, 0.8, layout)) / layout[2]
        X, f = evaluate((middles + (2 * steps[..., None] - 1) * halves).reshape(-1, n_var))
        separable = _is_separable(evaluate, centre, value, rng)
        return cls(centre, X.reshape(*layout, n_var), f.reshape(layout), separable)

    @property
    def rugged(self) -> bool:
        """Whether, at some length, the lines turn more than twice on average."""
        return bool(_turns(self.f).mean(axis=1).max() > 2.3)

    @property
    def kinked(self) -> bool:
        """Whether half of the lines of one of the two least lengths change their slope at once."""
        X, f = self.X[-2:], self.f[-2:]
        slopes = np.diff(f) / np.linalg.norm(np.diff(X, axis=-2), axis=-1)
        changes = np.sort(np.nan_to_num(abs(np.diff(slopes))))
        sharpest = changes[..., -2:].sum(axis=-1)  # A kink between two points shows in two changes.
        sudden = sharpest > 0.6 * changes.sum(axis=-1)
        large = sharpest > 0.1 * np.nan_to_num(abs(slopes)).max(axis=-1)
        return bool(np.mean(sudden & large, axis=1).max() >= 0.5)

    def ripples(
        self, model: Model, smooth: Ripples, axes: np.ndarray, spread: np.ndarray, explained: float
    ) -> Ripples:
        """Those that make the model as rough as the original, with the lines moved to its optimum.

        They should also leave the model's rank correlation with its trend, on the points `spread`,
        at that of the original, which is `explained`.
        """
        moved = self.X.reshape(-1, len(self.centre)) + (model.seeds[0] - self.centre)
        X, trend = np.vstack([moved, spread]), smooth.heights(model, spread)
        failed, wanted = np.where(np.isnan(self.f), np.nan, 0), _roughness(self.f)
        best, least = smooth, np.inf
        for frequency, decay in product(_FREQUENCIES, _DECAYS):
            ripples = smooth.along(model, axes, frequency, decay)
            floor, table = ripples.tables(model, X)
            for factor in _FACTORS:
                heights = Evaluation(model, X, floor + factor * table).heights
                on_lines, elsewhere = np.split(heights, [len(moved)])
                gaps = _roughness(on_lines.reshape(self.f.shape) + failed) - wanted
                hidden = 1 - np.clip([rank_correlation(elsewhere, trend), explained], 0, 1)
                error = np.sum(gaps**2) + _TREND_WEIGHT * np.ptp(np.sqrt(hidden)) ** 2
                if error < least:
                    best, least = ripples.times(factor), error
        return best


def _turns(f: np.ndarray) -> np.ndarray:
    """The turning points on each line. The edge of a plateau counts as half of one."""
    signs = np.sign(np.diff(f))
    return np.nansum(abs(np.diff(signs)), axis=-1) / 2


def _roughness(f: np.ndarray) -> np.ndarray:
    """For each length: the turning points, and the changes in rank over one and three steps."""
    ranks = np.where(np.isnan(f), np.nan, rankdata(np.nan_to_num(f, nan=np.inf), axis=-1))
    size = f.shape[-1]
    changes = [np.nansum(abs(ranks[..., k:] - ranks[..., :-k]), axis=-1) / size for k in (1, 3)]
    return np.sqrt(np.mean([_turns(f), *(2 * each for each in changes)], axis=-1) / size)


def _is_separable(
    evaluate: Evaluate, x: np.ndarray, value: float, rng: np.random.Generator
) -> bool:
    """Whether a step in some variables and one in the others add up, as far as ripples show."""
    steps = rng.uniform(0.03, 0.15, (_RECTANGLES, len(x))) * np.where(x < 0.5, 1, -1)
    first = rng.permuted(np.broadcast_to(np.arange(len(x)) % 2, steps.shape), axis=1)
    corners = x + np.vstack([steps * first, steps * (1 - first), steps])
    one, other, both = evaluate(corners)[1].reshape(3, -1) - value
    return bool(np.nansum(abs(both - one - other)) <= 0.05 * np.nansum(abs(both)))
