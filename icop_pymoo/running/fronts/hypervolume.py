"""From a run's archive to its trace: minus the hypervolume of all points so far.

Each objective is scaled from the ideal (0) to the nadir (1), and the reference point is at 1.1.
Until a point dominates the reference point, the trace is the least Euclidean distance from doing
so. It is then positive, and falls through zero. With two objectives the trace is exact at every
evaluation. With more it is taken on a `grid`, to which runtimes are therefore rounded up.
"""

from typing import Any, NamedTuple, Self

import moocore
import numpy as np

from ...problems.icop.pareto.fronts import REFERENCE
from ..trace import Trace
from . import _hypervolume
from .archive import Archive, non_dominated

MAX_EXACT = 5  # objectives. With 6, a mere 1,500 points take moocore seconds.
DIRECTIONS = 2**16  # of moocore's estimate for more objectives, which may be off by some percent
_ROUNDING, _TINY = 1e-12, 1e-150  # An extent must pass this share of the values, and 1 / HUGE.

# The evaluations in each decade at which the hypervolume of more than two objectives is taken.
_STEPS = (10, 11, 12, 14, 16, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90)
_STEPS_OF_ESTIMATES = (10, 20, 50)


class Scale(NamedTuple):
    """The values of the objectives that become 0, and those that become 1."""

    ideal: Any  # lists in a record, and arrays where a user asks for it
    nadir: Any

    @classmethod
    def of(cls, front: np.ndarray, *stand_ins: np.ndarray) -> Self:
        """The scale of a front.

        An objective that is constant on the front is scaled by its range in the first of the wider
        sets `stand_ins` in which it varies; failing that, by the size of its ideal, or by 1.
        """
        ideal, nadir = front.min(axis=0), front.max(axis=0)
        fallbacks = ideal + abs(ideal), ideal + 1
        for other in (*(points.max(axis=0) for points in stand_ins), *fallbacks):
            nadir = np.where(has_extent(ideal, nadir), nadir, other)
        return cls(ideal.tolist(), nadir.tolist())

    def apply(self, F: np.ndarray) -> np.ndarray:
        return (F - self.ideal) / np.subtract(self.nadir, self.ideal)


def has_extent(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Whether `high` lies above `low` by more than rounding."""
    return high - low > np.maximum(_ROUNDING * abs(low), _TINY)


def hypervolume(scaled: np.ndarray) -> float:
    """The volume that some scaled points dominate, up to the reference point."""
    inside, reference = scaled[(scaled < REFERENCE).all(axis=1)], [REFERENCE] * scaled.shape[1]
    if not len(inside):
        return 0.0
    if scaled.shape[1] > MAX_EXACT:
        return moocore.hv_approx(inside, reference, nsamples=DIRECTIONS, method="Rphi-FWE+")
    return moocore.hypervolume(inside, ref=reference)


def score(scaled: np.ndarray) -> float:
    """The trace's value for a set of at least one scaled point."""
    return float(_distances(scaled).min()) - hypervolume(scaled)


def grid(n_obj: int, n_eval: int) -> list[int]:
    """The evaluations at which a run of more than two objectives is scored, and its last.

    Examples:
        >>> grid(3, 1234)[-6:], grid(6, 1234)[-4:]
        ([800, 900, 1000, 1100, 1200, 1234], [200, 500, 1000, 1234])
    """
    steps = _STEPS if n_obj <= MAX_EXACT else _STEPS_OF_ESTIMATES
    marks = {step * 10**decade // 10 for decade in range(len(str(n_eval))) for step in steps}
    return [*sorted(mark for mark in marks if mark < n_eval), n_eval]


def trace_of(archive: Archive, scale: Scale, n_eval: int) -> Trace:
    """The trace of a run that made `n_eval` evaluations."""
    scaled = scale.apply(archive.F)
    if scaled.shape[1] == 2:
        return Trace.falling(archive.evaluations, _after_each(scaled))
    marks, values = np.array(grid(scaled.shape[1], n_eval)), []
    front, taken, value = scaled[:0], 0, np.inf
    for count in np.searchsorted(archive.evaluations, marks, side="right"):
        if count > taken:
            front, taken = non_dominated(np.vstack([front, scaled[taken:count]])), count
            value = score(front)
        values.append(value)
    return Trace.falling(marks, np.array(values))


def cut_trace(trace: Trace, archive: Archive, scale: Scale, n_eval: int) -> Trace:
    """The trace that the run would have had if it had ended after `n_eval` evaluations."""
    evaluations, values = trace = trace.until(n_eval)
    F = archive.until(n_eval).F
    if F.shape[1] == 2 or not len(F) or n_eval in grid(F.shape[1], n_eval + 1):
        return trace
    last = score(non_dominated(scale.apply(F)))
    return Trace.falling(np.append(evaluations, n_eval), np.append(values, last))


def _distances(scaled: np.ndarray) -> np.ndarray:
    """From each point to those that dominate the reference point."""
    return np.hypot.reduce(np.maximum(scaled - REFERENCE, 0.0), axis=1)


def _after_each(scaled: np.ndarray) -> np.ndarray:
    """`score` after each point of two objectives. moocore would start afresh each time."""
    inside = (scaled < REFERENCE).all(axis=1)
    x, y = scaled[inside].T
    order, areas = np.lexsort((y, x)), np.zeros(len(scaled))
    areas[inside] = _hypervolume.areas(x[order], y[order], np.argsort(order), REFERENCE)
    return np.minimum.accumulate(_distances(scaled)) - np.maximum.accumulate(areas)
