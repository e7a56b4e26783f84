"""The scale of a front that is unknown, or that runs have shown to be misstated.

A trade-off that is less steep than 1,000 to 1 is taken to be real. A warning says if it
dwarfs the rest of the front.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import moocore
import numpy as np
from scipy import spatial

from ...running.fronts.archive import non_dominated, were_non_dominated
from ...running.fronts.hypervolume import Scale
from ...running.record import Run

_TRADE_OFF = 1e-3  # the share of the other objectives that is added to each
_LEAST_UNIT = 1 / 30  # of an objective's range. It bounds what crowded points can do to the scale.
_SPREAD = 0.1  # the share of a range that a well-spread part of a front covers at least
_BEYOND = 0.05  # a stated front, on its scale: further than rounding and a coarse sample explain
_CHUNK = 100  # found points that are compared with a stated front at once


class Union(NamedTuple):
    """What some runs on one problem found: their archives, their fronts, and the front of those."""

    archives: list[np.ndarray]
    fronts: np.ndarray
    front: np.ndarray

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Self | None:
        """None if no run found a feasible point."""
        archives = [run.archive.F for run in runs if run.archive is not None and run.has_points]
        if not archives:
            return None
        fronts = np.vstack([non_dominated(F) for F in archives])
        return cls(archives, fronts, non_dominated(fronts))

    def scale(self) -> Scale:
        """That of the front, with its trade-offs bounded."""
        return Scale.of(with_bounded_trade_offs(self.front), self.fronts, np.vstack(self.archives))


def with_bounded_trade_offs(front: np.ndarray) -> np.ndarray:
    """A front without the points that are barely better in one objective and far worse in another.

    Each objective is scaled by the distance from its least value to its upper quartile, within the
    limits of `_units`. Then a thousandth of the others is added to it, and what is now dominated is
    dropped. That is repeated until no more points go.

    Examples:
        >>> with_bounded_trade_offs(np.array([[0, 1e6], [1e-3, 1], [0.5, 0.5], [1, 0]])).max(axis=0)
        array([1., 1.])
    """
    while True:
        heights = front - front.min(axis=0)
        scaled = heights / _units(heights)
        mixed = scaled + _TRADE_OFF * (scaled.sum(axis=1, keepdims=True) - scaled)
        kept = moocore.is_nondominated(mixed)
        if kept.all():
            return front
        front = front[kept]


def _units(heights: np.ndarray) -> np.ndarray:
    """The upper quartile of each objective, but not far below its range.

    A low quartile may only show that runs crowd at one end, as on DTLZ4. It is trusted if the
    points below it are a front by themselves. The points above are then far off, as under a
    penalty. However many points have a constant penalty, those below it set the unit.
    """
    ranges, units = heights.max(axis=0), []
    for objective, column in enumerate(heights.T):
        quartile = np.quantile(column, 0.75, method="lower")
        lower_half = column[column <= ranges[objective] / 2].max()
        tops = [lower_half] if lower_half < _TRADE_OFF * ranges[objective] else []
        trusted = (top for top in [*tops, quartile] if _is_a_front(heights, objective, top))
        units.append(next(trusted, max(quartile, _LEAST_UNIT * ranges[objective])) or 1.0)
    return np.array(units)


def _is_a_front(heights: np.ndarray, objective: int, top: float) -> bool:
    """Whether the points up to `top` are spread evenly in this objective, and widely in others."""
    below = heights[heights[:, objective] <= top]
    even = np.quantile(below[:, objective], 0.5, method="lower") > _SPREAD * top
    wide = np.delete(np.ptp(below, axis=0) >= _SPREAD * heights.max(axis=0), objective)
    return bool(even and wide.all())


def goes_beyond(found: np.ndarray, stated: np.ndarray) -> bool:
    """Whether some found point shows a stated front to be wrong or partial. Both are scaled.

    It does if it is well below a stated point in all objectives, or below all stated points in
    one. It also does if no stated point comes as near to dominating it as they lie to each other.
    """
    stands = were_non_dominated(np.vstack([found + _BEYOND, stated]))[len(found) :]
    if not stands.all() or (found.min(axis=0) < stated.min(axis=0) - _BEYOND).any():
        return True
    tree = spatial.KDTree(stated)
    allowed = _BEYOND + tree.query(stated, k=2, p=np.inf)[0][:, 1].max()
    far = found[tree.query(found, p=np.inf, distance_upper_bound=allowed)[0] > allowed]
    for start in range(0, len(far), _CHUNK):
        shortfalls = (stated - far[start : start + _CHUNK, None]).max(axis=2).min(axis=1)
        if shortfalls.max() > allowed:
            return True
    return False
