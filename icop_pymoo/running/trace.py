"""How a run's best value fell."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

HUGE = 1e150  # From here on a value stands for infinity, and arithmetic on it may overflow.


class Trace(NamedTuple):
    """The evaluations, from 1, at which the best value improved, and those values."""

    evaluations: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, improvements: Sequence[tuple[int, float]]) -> Self:
        """From pairs of an evaluation and a value."""
        evaluations = np.array([evaluation for evaluation, _ in improvements], dtype=np.int64)
        return cls(evaluations, np.array([f for _, f in improvements], dtype=float))

    @classmethod
    def falling(cls, evaluations: np.ndarray, values: np.ndarray) -> Self:
        """From the values at some evaluations, of which those count that are below all before."""
        lower = values < np.minimum.accumulate(np.append(np.inf, values))[:-1]
        return cls(evaluations[lower], values[lower])

    def until(self, evaluation: int) -> "Trace":
        """That of the run's first so many evaluations."""
        kept = np.searchsorted(self.evaluations, evaluation, side="right")
        return Trace(self.evaluations[:kept], self.values[:kept])

    def hit_evaluation(self, target: float | None) -> int | None:
        """The first evaluation that reaches the target."""
        if target is None:
            return None
        hits = self.evaluations[self.values <= target]
        return int(hits[0]) if len(hits) else None
