"""Points along lines near the best point, and the ripples that they show.

A global sample cannot tell a rugged function from a smooth one that is hard to fit. Lines can: a
smooth function turns once or twice along one, however short it is. The copy then gets the ripples
that make its own lines as rough. Lengths and steps are those in the unit cube.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import rankdata

from ..fitting.model import Model
from ..fitting.ranks import rank_correlation
from ..fitting.ripples import Ripples

# On resuming, it returns stored points in place of the given ones, so it returns points and values.
Evaluate = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_LENGTHS = (0.8, 0.25, 0.05, 0.003)  # of the lines. A kink is sought on the last two.
_LEAST_POINTS, _MOST_POINTS = 8, 25  # on a line
_SCATTER = 0.15  # how far a line passes from the best point, as a share of its length
_JITTER = (0.2, 0.8)  # of a point within its step, since even steps could miss a ripple
_RECTANGLES, _SIDES = 6, (0.03, 0.15)  # Each costs three corners, and tests separability.
_INTERACTION = 0.05  # the most by which separable steps fail to add up, as a share of their effect
LEAST_BUDGET = len(_LENGTHS) * _LEAST_POINTS + 3 * _RECTANGLES
_RUGGED_TURNS = 2.3  # turning points on an average line: a little more than a smooth function has
_SUDDEN = 0.6  # A kink has more than this share of all changes in slope along its line.
_LARGE = 0.1  # Its change in slope also exceeds this share of the steepest slope.
_FREQUENCIES = (2, 3, 4.5, 7, 10, 15, 25, 50, 150, 1000)  # of the ripples that are tried
_DECAYS = (None, 2.0, 1.0)  # of their octaves, as `Ripples.along` takes them
_FACTORS = 2.0 ** np.arange(-18, 7)  # on their amplitudes
_TREND_WEIGHT = 2.0  # of an error in how much of the trend they hide, beside one in roughness


def layout(budget: int) -> tuple[int, int, int]:
    """The numbers of lengths, of lines of each length, and of points on each line."""
    per_length = (budget - 3 * _RECTANGLES) // len(_LENGTHS)
    n_lines = math.ceil(per_length / _MOST_POINTS)
    return len(_LENGTHS), n_lines, per_length // n_lines


def cost_of_lines(budget: int) -> int:
    """How much of their budget the lines and rectangles spend."""
    return math.prod(layout(budget)) + 3 * _RECTANGLES if budget else 0


class Lines(NamedTuple):
    """`X` and `f` have an axis for the length, one for the line, and one for its points."""

    centre: np.ndarray
    X: np.ndarray
    f: np.ndarray
    separable: bool

    @classmethod
    def around(
        cls, x: np.ndarray, value: float, evaluate: Evaluate, budget: int, rng: np.random.Generator
    ) -> Self:
        """Evaluate lines and rectangles near the point x, where f is `value`."""
        shape, n_var = layout(budget), len(x)
        directions, offsets = rng.standard_normal((2, *shape[:2], 1, n_var))
        lengths = np.reshape(_LENGTHS, (-1, 1, 1, 1))
        halves = lengths / 2 * directions / np.linalg.norm(directions, axis=-1, keepdims=True)
        middles = x + _SCATTER * lengths * offsets / np.sqrt(n_var)
        middles = np.clip(middles, abs(halves), 1 - abs(halves))
        steps = (np.arange(shape[2]) + rng.uniform(*_JITTER, shape)) / shape[2]
        X, f = evaluate((middles + (2 * steps[..., None] - 1) * halves).reshape(-1, n_var))
        separable = _is_separable(evaluate, x, value, rng)
        return cls(x, X.reshape(*shape, n_var), f.reshape(shape), separable)

    @property
    def rugged(self) -> bool:
        """Whether the lines of some length have more turning points than a smooth function's."""
        return bool(_turns(self.f).mean(axis=1).max() > _RUGGED_TURNS)

    @property
    def kinked(self) -> bool:
        """Whether at least half of the lines of some short length change their slope suddenly."""
        X, f = self.X[-2:], self.f[-2:]
        slopes = np.diff(f) / np.linalg.norm(np.diff(X, axis=-2), axis=-1)
        changes = np.sort(np.nan_to_num(abs(np.diff(slopes))))
        sharpest = changes[..., -2:].sum(axis=-1)  # A kink between two points shows in two changes.
        sudden = sharpest > _SUDDEN * changes.sum(axis=-1)
        large = sharpest > _LARGE * np.nan_to_num(abs(slopes)).max(axis=-1)
        return bool(np.mean(sudden & large, axis=1).max() >= 0.5)

    def ripples(
        self, model: Model, smooth: Ripples, axes: np.ndarray, spread: np.ndarray, explained: float
    ) -> Ripples:
        """The ripples that make the model as rough as the original, on lines near its own optimum.

        On the points `spread`, they should also hide as much of the trend as the original does.
        """
        moved = self.X.reshape(-1, len(self.centre)) + (model.seeds[0] - self.centre)
        X, trend = np.vstack([moved, spread]), smooth.heights(model, spread)
        failed, wanted = np.where(np.isnan(self.f), np.nan, 0), _roughness(self.f)
        best, least = smooth, np.inf
        for frequency, decay in product(_FREQUENCIES, _DECAYS):
            ripples = smooth.along(model, axes, frequency, decay)
            for scaled, heights in ripples.scaled(model, X, _FACTORS):
                on_lines, elsewhere = np.split(heights, [len(moved)])
                gaps = _roughness(on_lines.reshape(self.f.shape) + failed) - wanted
                hidden = 1 - np.clip([rank_correlation(elsewhere, trend), explained], 0, 1)
                error = np.sum(gaps**2) + _TREND_WEIGHT * np.ptp(np.sqrt(hidden)) ** 2
                if error < least:
                    best, least = scaled, error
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
    """Whether the effects of a step in half of the variables and a step in the others add up."""
    steps = rng.uniform(*_SIDES, (_RECTANGLES, len(x))) * np.where(x < 0.5, 1, -1)
    first = rng.permuted(np.broadcast_to(np.arange(len(x)) % 2, steps.shape), axis=1)
    corners = x + np.vstack([steps * first, steps * (1 - first), steps])
    one, other, both = evaluate(corners)[1].reshape(3, -1) - value
    return bool(np.nansum(abs(both - one - other)) <= _INTERACTION * np.nansum(abs(both)))
