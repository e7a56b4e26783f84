"""The score of a run with several objectives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from ...problems.evaluation import FAILED_OBJECTIVE
from ..metering.score import Out, Score, copied
from ..trace import HUGE
from .archive import Archive, GrowingArchive, were_non_dominated

_PENDING = 200_000  # points, after which the dominated ones are dropped to bound the memory


class FrontScore(Score):
    """Keeps the `archive` of the points that count, from which `hypervolume.py` makes the trace.

    A point counts if it is feasible, lies in the space, and has all objectives below 1e150 in size.
    The target is ignored, so that all fronts of a study are those of equal budgets. Under noise,
    the run recommends the points that looked non-dominated.
    """

    has_best_point = False

    def __init__(
        self, problem: Problem, target: float | None, confirm_within: float | None = None
    ) -> None:
        super().__init__(problem, target=None)
        n_obj = problem.n_obj
        self._counted = GrowingArchive(n_obj, n_obj, _PENDING)
        self._outside = GrowingArchive(n_obj, n_obj, _PENDING)
        if self.recommended is not None:  # A row has the F that was seen, and then the true F.
            self.recommended = GrowingArchive(n_obj, 2 * n_obj, _PENDING)

    def _has_points(self) -> bool:
        return not self._counted.is_empty()

    def _add_values(
        self, X: np.ndarray, F: np.ndarray, out: Out, spent: int, again: Callable[[int], Out]
    ) -> None:
        usable, inside = abs(F).max(axis=1) < HUGE, self._space.contains_each(X)
        if not inside.all():
            rows = np.flatnonzero(usable & ~inside)
            self._outside.add(rows + (spent + 1), F[rows])
        (rows,) = (usable & inside).nonzero()
        evaluations = rows + (spent + 1)
        self._counted.add(evaluations, F[rows], copied(X[rows]) if self.keeps_x else None)
        if self.recommended is not None:
            self.recommended.add(evaluations, np.hstack([out["F"], F])[rows])

    @property
    def archive(self) -> Archive:
        return self._counted.history

    @property
    def strayed(self) -> bool:
        if self._outside.is_empty():
            return False
        inside, outside = self.archive.F, self._outside.history.F
        return bool(were_non_dominated(np.vstack([inside, outside]))[len(inside) :].any())

    def solutions(self) -> list[tuple[Any, np.ndarray]]:
        F = self.archive.F
        last = were_non_dominated(F[::-1])[::-1]  # No later point dominates these either.
        return list(zip(self._counted.X[0][last], F[last], strict=True)) if len(F) else []

    def for_function(self, F: np.ndarray, single: bool) -> Any:
        return F[0] if single else F

    def for_pymoo(self, F: np.ndarray) -> np.ndarray:
        return np.where(np.inf == F, FAILED_OBJECTIVE, F)


def score_class(problem: Problem) -> type[Score]:
    """The class that knows how a run on this kind of problem is scored and answered."""
    return Score if problem.n_obj == 1 else FrontScore
