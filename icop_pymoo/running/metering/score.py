"""How the points that a run has evaluated become the one number that is traced."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.problem import Problem

from ...problems.evaluation import VALUES, feasible, violations
from ...problems.noisy import TRUE_F, is_noisy
from ...spaces.registry import space_of
from ..fronts.archive import Archive
from .recommendation import RecommendedFront, RecommendedPoint

Out = dict[str, np.ndarray]  # what `evaluate` gives for a table of points

_MARGIN = 10  # differences of its two values, by which a noisy hit must clear the target
_UNREMARKABLE = 0.01  # a difference, as a share of the precision


class Evaluation(NamedTuple):
    """A point, with its F, G and H in one row."""

    x: Any
    values: np.ndarray


class Repeat(NamedTuple):
    """Two values of F at one point. An infeasible one is infinite."""

    first: float
    second: float

    @property
    def difference(self) -> float:
        """How far apart they are, beyond rounding."""
        if self.first == self.second:
            return 0.0
        rounding = 1e-12 * min(abs(self.first), abs(self.second))
        return max(abs(self.first - self.second) - rounding, 0.0)


def widest(*repeats: Repeat | None) -> Repeat | None:
    """The one whose values differ most, in whatever order they come."""
    return max(filter(None, repeats), key=lambda each: (each.difference, each), default=None)


def values_of(out: Out, row: int) -> np.ndarray:
    """One point's F, G and H in one row."""
    return np.concatenate([np.ravel(out[name][row]) for name in VALUES if name in out])


def copied(X: np.ndarray) -> np.ndarray:
    """Points that a problem may change without harm."""
    return copy.deepcopy(X) if X.dtype == object else X.copy(order="K")


def evaluation_of(X: np.ndarray, out: Out, row: int) -> Evaluation:
    """One row, which nothing can change later."""
    return Evaluation(copied(X[row : row + 1])[0], values_of(out, row))


class Score:
    """The least F among the feasible points. On a `Noisy` problem that is the true F.

    Args:
        problem: Whose points they are.
        target: The value at or below which a point is a hit.
        confirm_within: The study's precision, if a hit must be confirmed by a second evaluation.

    Attributes:
        improvements: Each one's evaluation, from 1, and F.
        best_f: The last one's F, or infinity.
        best: The last one's point and values.
        best_outside: The least F of the points that would have improved, but lay outside the space.
        hit: The evaluation of the first hit.
        repeat: The values of a seeming hit that differed most, if any did.
        violations: Until a point counts, each fall of the least violation, with its evaluation.
        recommended: What the run would hand back, if the algorithm sees noise.
    """

    def __init__(
        self, problem: Problem, target: float | None, confirm_within: float | None = None
    ) -> None:
        self.target, self._precision = target, confirm_within
        self._space, self._constrained = space_of(problem), problem.has_constraints()
        self._noisy = is_noisy(problem)
        self.improvements: list[tuple[int, float]] = []
        self.best_f = self.best_outside = math.inf
        self.best: Evaluation | None = None
        self.hit: int | None = None
        self.repeat: Repeat | None = None
        self.violations: list[tuple[int, float]] = []
        self.recommended: RecommendedPoint | RecommendedFront | None = None
        if self._noisy and problem.sd:
            several = problem.n_obj > 1
            self.recommended = RecommendedFront(problem.n_obj) if several else RecommendedPoint()

    def add(self, X: np.ndarray, out: Out, spent: int, again: Callable[[int], Out]) -> None:
        """Score a batch that follows `spent` evaluations. `again` evaluates a row once more."""
        F = self._scored(out)
        if self.recommended is not None:
            true = np.where(self.counts(X, F, out)[:, None], F, math.inf)
            self.recommended.see(copied(X), out["F"], true, spent)
        if self._constrained:
            excess = violations(out)
            if not self._has_points():
                self._note_violations(X, excess, spent)
            F = np.where(excess[:, None] > 0, math.inf, F)
        self._add_values(X, F, out, spent, again)

    def counts(self, X: np.ndarray, F: np.ndarray, out: Out) -> np.ndarray:
        """Whether each point has its values, lies in the space, and meets the constraints."""
        usable = self._has_values(F) & self._space.contains_each(X)
        return usable & feasible(out) if self._constrained else usable

    def _has_values(self, F: np.ndarray) -> np.ndarray:
        return F[:, 0] < math.inf

    def _has_points(self) -> bool:
        return bool(self.improvements)

    def _note_violations(self, X: np.ndarray, excess: np.ndarray, spent: int) -> None:
        least = self.violations[-1][1] if self.violations else math.inf
        for row in np.flatnonzero((excess > 0) & (excess < least)).tolist():
            if excess[row] < least and self._space.contains(X[row]):
                least = float(excess[row])
                self.violations.append((spent + row + 1, least))

    def _add_values(
        self, X: np.ndarray, F: np.ndarray, out: Out, spent: int, again: Callable[[int], Out]
    ) -> None:
        """F holds the values that are scored, and infinity where a point is infeasible."""
        f, best_row = F[:, 0], None
        for row in np.flatnonzero(f < self.best_f).tolist():
            value = float(f[row])
            if not value < self.best_f:
                continue
            if not self._space.contains(X[row]):
                self.best_outside = min(self.best_outside, value)
            else:
                best_row = row
                confirmed = not self._seems_hit(value) or self._confirmed(value, again, row)
                self.improve(spent + row + 1, value, may_hit=confirmed)
        if best_row is not None:
            self.best = evaluation_of(X, out, best_row)

    @property
    def archive(self) -> Archive | None:
        """The points that count, where there are several objectives."""
        return None

    @property
    def strayed(self) -> bool:
        """Whether a point outside the space would have improved the result."""
        return self.hit is None and self.best_outside < self.best_f

    def improve(self, evaluation: int, f: float, may_hit: bool = True) -> None:
        """Record a feasible value below `best_f`. The caller sets `best`."""
        self.improvements.append((evaluation, f))
        self.best_f = f
        if may_hit and self._seems_hit(f):
            self.hit = evaluation

    def _scored(self, out: Out) -> np.ndarray:
        """The values that count. What the algorithm must not see is taken out."""
        return out.pop(TRUE_F) if self._noisy else out["F"]

    def _seems_hit(self, f: float) -> bool:
        return self.hit is None and self.target is not None and f <= self.target

    def _confirmed(self, f: float, again: Callable[[int], Out], row: int) -> bool:
        if self._precision is None or self.target is None:
            return True
        if self.repeat is not None and self.repeat.difference > self._precision:
            return False  # Under such noise two values can agree by luck too.
        out = again(row)
        second = float(self._scored(out)[0, 0])
        counts = violations(out)[0] == 0 and not math.isnan(second)
        repeat = Repeat(f, second if counts else math.inf)
        if repeat.difference > _UNREMARKABLE * self._precision:
            self.repeat = widest(self.repeat, repeat)
        return not repeat.difference or max(repeat) + _MARGIN * repeat.difference <= self.target
