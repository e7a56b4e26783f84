"""The points of a multi-objective run that were non-dominated when they were evaluated."""

from typing import NamedTuple, Self

import moocore
import numpy as np


class Archive(NamedTuple):
    """The evaluation at which each point came, from 1 and rising, and a row of F for each point.

    It holds the run's front after any number of evaluations, and does not depend on any scale.
    """

    evaluations: np.ndarray
    F: np.ndarray

    def until(self, evaluation: int) -> "Archive":
        """That of the run's first so many evaluations."""
        kept = np.searchsorted(self.evaluations, evaluation, side="right")
        return Archive(self.evaluations[:kept], self.F[:kept])

    def front(self) -> np.ndarray:
        """The distinct non-dominated points, sorted by the first objective."""
        front = non_dominated(self.F)
        return front[np.lexsort(front.T[::-1])]

    def to_bytes(self) -> bytes:
        """A row of little-endian floats for each point: its evaluation, and F."""
        return np.column_stack(self).astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, content: bytes, n_obj: int) -> Self:
        """The inverse of `to_bytes`."""
        table = np.frombuffer(content, "<f8").reshape(-1, n_obj + 1)
        return cls(table[:, 0].astype(np.int64), table[:, 1:])


class GrowingArchive:
    """Takes rows batch by batch, and keeps those that were non-dominated when they came.

    Of a row's `width` columns, the first `n_obj` decide. Up to `pending` rows may wait unjudged.
    """

    def __init__(self, n_obj: int, width: int, pending: int) -> None:
        self._n_obj, self._most_pending, self._pending = n_obj, pending, 0
        self._batches = [Archive(np.empty(0, dtype=np.int64), np.empty((0, width)))]
        self.X: list[np.ndarray] = []  # each batch's points, where they are given

    def is_empty(self) -> bool:
        return not len(self._batches[-1].F)

    def add(self, evaluations: np.ndarray, F: np.ndarray, X: np.ndarray | None = None) -> None:
        """Take some rows, which must not be changed afterwards."""
        if len(F):
            self._batches.append(Archive(evaluations, F))
            self._pending += len(F)
            if X is not None:
                self.X.append(X)
            if self._pending > max(self._most_pending, len(self._batches[0].F)):
                self._drop_dominated()

    @property
    def history(self) -> Archive:
        """The rows that are kept. Afterwards `X` is empty, or one table with their points."""
        if self._pending:
            self._drop_dominated()
        return self._batches[0]

    def _drop_dominated(self) -> None:
        evaluations, F = map(np.concatenate, zip(*self._batches, strict=True))
        kept = were_non_dominated(F[:, : self._n_obj])
        self._batches, self._pending = [Archive(evaluations[kept], F[kept])], 0
        if self.X:
            self.X = [np.concatenate(self.X)[kept]]


def non_dominated(F: np.ndarray) -> np.ndarray:
    """A new table of the distinct rows that no other dominates."""
    return F[moocore.is_nondominated(F)] if len(F) else F.copy()


def were_non_dominated(F: np.ndarray) -> np.ndarray:
    """Whether each row is neither dominated nor equalled by an earlier one.

    That is non-dominance with the time as a further objective.
    """
    if not len(F):
        return np.zeros(0, dtype=bool)
    return moocore.is_nondominated(np.column_stack([F, np.arange(len(F))]))
