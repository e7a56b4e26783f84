"""The points of a multi-objective run that were non-dominated when they were evaluated."""

from typing import NamedTuple, Self

import moocore
import numpy as np


class Archive(NamedTuple):
    """Their evaluations, from 1 and rising, and a row of F for each.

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
