"""The score of a run with several objectives."""

from collections.abc import Callable

import numpy as np
from pymoo.core.problem import Problem

from ..metering.score import Out, Score, copied
from ..trace import HUGE
from .archive import Archive, non_dominated, were_non_dominated

_PENDING = 200_000  # points, after which those that do not belong are dropped


class FrontScore(Score):
    """Keeps the `archive` of the points that count, from which `hypervolume.py` makes the trace.

    A point counts if it is feasible, lies in the space, and has only finite objectives. Nothing
    ends the run early, so that all fronts of a study are those of equal budgets.

    Args:
        problem: Whose points they are.
        keep_points: Whether to keep X too, for `front_points`.
    """

    def __init__(self, problem: Problem, keep_points: bool = False) -> None:
        super().__init__(problem, target=None)
        nothing = np.empty((0, problem.n_obj))
        self._batches = [Archive(np.empty(0, dtype=np.int64), nothing)]
        self._outside = [nothing]
        self._points: list[np.ndarray] | None = [] if keep_points else None
        self._pending, self._any_counted = 0, False

    def _has_values(self, F: np.ndarray) -> np.ndarray:
        return abs(F).max(axis=1) < HUGE

    def _has_points(self) -> bool:
        return self._any_counted

    def _add_values(
        self, X: np.ndarray, F: np.ndarray, out: Out, spent: int, again: Callable[[int], Out]
    ) -> None:
        usable, inside = self._has_values(F), self._space.contains_each(X)
        if not inside.all():
            self._outside.append(F[usable & ~inside])
        rows = np.flatnonzero(usable & inside)
        self._any_counted |= bool(len(rows))
        self._batches.append(Archive(rows + (spent + 1), F[rows]))
        if self._points is not None:
            self._points.append(copied(X[rows]))
        self._pending += len(X)
        if self._pending > max(_PENDING, len(self._batches[0].F)):
            self._compact()

    @property
    def archive(self) -> Archive:
        self._compact()
        return self._batches[0]

    @property
    def strayed(self) -> bool:
        inside = self.archive.F
        outside = np.vstack(self._outside)
        if not len(outside):
            return False
        return bool(were_non_dominated(np.vstack([inside, outside]))[len(inside) :].any())

    def front_points(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """X and F of each point of the front."""
        F = self.archive.F
        if not (self._points and len(F)):
            return []
        last = were_non_dominated(F[::-1])[::-1]  # Nor does a later one dominate these.
        return list(zip(self._points[0][last], F[last], strict=True))

    def _compact(self) -> None:
        if not self._pending:
            return
        evaluations, F = map(np.concatenate, zip(*self._batches, strict=True))
        kept = were_non_dominated(F)
        self._batches, self._pending = [Archive(evaluations[kept], F[kept])], 0
        self._outside = [non_dominated(np.concatenate(self._outside))]
        if self._points:
            self._points = [np.concatenate(self._points)[kept]]
