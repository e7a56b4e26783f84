"""How the points that a run has evaluated become the one number that is traced.

A score also knows all else that differs between kinds of problem during a run. `Score` is for one
objective, and `fronts/score.py` overrides it for several.

A problem with code of the user's may be noisy without saying so. There a seeming hit is evaluated
once more, uncharged. It stands if the two values agree, or if both clear the target by ten times
their difference. After a difference of more than the precision, the run can hit no more.
"""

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
from .recommendation import RecommendedPoint

Out = dict[str, np.ndarray]  # what `evaluate` gives for a table of points

_MARGIN = 10  # differences of its two values, by which a noisy hit must clear the target
_UNREMARKABLE = 0.01  # A difference below this share of the precision is not reported.
_ROUNDING = 1e-12  # A difference below this share of the values is no noise.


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
        """How far apart the values are, beyond rounding."""
        if self.first == self.second:
            return 0.0
        rounding = _ROUNDING * min(abs(self.first), abs(self.second))
        return max(abs(self.first - self.second) - rounding, 0.0)


def widest(*repeats: Repeat | None) -> Repeat | None:
    """The repeat whose values differ most. The order of the arguments plays no part."""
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


def feasible_value(F: np.ndarray, out: Out) -> float:
    """The one value in F; or infinity, if it is NaN or its point breaks a constraint."""
    return float(F[0, 0]) if feasible(out)[0] and F[0, 0] < math.inf else math.inf


class Score:
    """The least F among the feasible points. On a `Noisy` problem that is the true F.

    A point at or below `target` is a hit. `confirm_within` is the study's precision, if a hit must
    be confirmed by a second evaluation. Evaluations are numbered from 1.
    """

    has_best_point = True  # whether one point is a run's result, which can be named and can stall
    keeps_x = False  # Set this before the run, if `solutions` will be asked for.

    def __init__(
        self, problem: Problem, target: float | None, confirm_within: float | None = None
    ) -> None:
        self.target, self._precision = target, confirm_within
        self._space, self._constrained = space_of(problem), problem.has_constraints()
        self._noisy = is_noisy(problem)
        self.improvements: list[tuple[int, float]] = []  # the evaluation and F of each
        self.best: Evaluation | None = None  # the point and values of the last improvement
        self.best_f = math.inf
        self._best_outside = math.inf  # the least F of an improving point outside the space
        self.hit: int | None = None  # the evaluation of the first hit
        self.repeat: Repeat | None = None  # the values of a seeming hit that differed most
        # Until a point counts: each fall of the least violation, with its evaluation.
        self.violations: list[tuple[int, float]] = []
        # If the algorithm sees noise: the run's recommendation. It has a `history`.
        self.recommended: Any = RecommendedPoint() if self._noisy and problem.sd else None

    def add(self, X: np.ndarray, out: Out, spent: int, again: Callable[[int], Out]) -> None:
        """Score a batch that follows `spent` evaluations. `again` evaluates a row once more."""
        F = self._scored(out)
        if self._constrained:
            excess = violations(out)
            if not self._has_points():
                self._note_violations(X, excess, spent)
            F = np.where(excess[:, None] > 0, math.inf, F)
        self._add_values(X, F, out, spent, again)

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
        if self.recommended is not None:
            counts = (f < math.inf) & self._space.contains_each(X)
            true = np.where(counts, f, math.inf)
            self.recommended.see(copied(X), out["F"][:, 0], true, spent)
        for row in (f < self.best_f).nonzero()[0].tolist():  # quicker than np.flatnonzero
            value = float(f[row])
            if not value < self.best_f:
                continue
            if not self._space.contains(X[row]):
                self._best_outside = min(self._best_outside, value)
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
        return self.hit is None and self._best_outside < self.best_f

    def solutions(self) -> list[tuple[Any, np.ndarray]]:
        """The X and F of each point that `minimize` returns."""
        if self.best is None:
            return []
        if self.recommended is not None and self.hit is None:
            return [(self.recommended.point, np.array([self.recommended.value]))]
        return [(self.best.x, np.array([self.best_f]))]

    def for_function(self, F: np.ndarray, single: bool) -> Any:
        """F as an `Optimiser`'s function gets it, for a table or for a `single` point."""
        return float(F[0, 0]) if single else F[:, 0]

    def for_pymoo(self, F: np.ndarray) -> np.ndarray:
        """F as a pymoo algorithm gets it."""
        return F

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
        repeat = Repeat(f, feasible_value(self._scored(out), out))
        if repeat.difference > _UNREMARKABLE * self._precision:
            self.repeat = widest(self.repeat, repeat)
        return not repeat.difference or max(repeat) + _MARGIN * repeat.difference <= self.target
