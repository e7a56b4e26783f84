"""What a run on a `Noisy` problem would hand back, after any number of evaluations."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import points
from ..fronts.archive import Archive, were_non_dominated

_RECENT = 16  # batches, in which a recommended point is looked for before it is evaluated
_PENDING = 10_000  # batches of several objectives, after which dominated points are dropped


class RecommendedPoint:
    """The point that the algorithm named last. Until it names one, the point that looked best.

    Attributes:
        point: That point, or None.
        value: Its true F. It is infinite for a point that does not count.
    """

    def __init__(self) -> None:
        self.point: Any = None
        self.value = self._least_seen = math.inf
        self._values: dict[int, float] = {}  # by the evaluation from which on each holds
        self._named: bytes | None = None  # the last named point; empty if it is no plain data
        self._recent: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_RECENT)

    def see(self, X: np.ndarray, seen: np.ndarray, true: np.ndarray, spent: int) -> None:
        """Take a batch that follows `spent` evaluations. `true` is as for `value`."""
        self._recent.append((X, true[:, 0]))
        if self._named is None:
            for row in np.flatnonzero((seen < self._least_seen) & (true < math.inf)).tolist():
                if seen[row, 0] < self._least_seen:
                    self._least_seen = seen[row, 0]
                    self._hold(X[row], true[row, 0], spent + row + 1)

    def keeps(self, x: Any) -> bool:
        """Whether the algorithm had named this point already."""
        return self._named is not None and self._named == points.encode(x)

    def name(self, x: Any, spent: int, true_value: Callable[[], float]) -> None:
        """Take the algorithm's own choice. `true_value` evaluates it."""
        key = points.encode(x)
        if key is None or key != points.encode(self.point):
            known = None if key is None else self._among_recent(x)
            self._hold(x, true_value() if known is None else known, spent)
        self._named = key or b""

    @property
    def history(self) -> Archive:
        """Each change of the point: the evaluations by then, and a row with its true F."""
        values = np.array(list(self._values.values()), dtype=float)
        return Archive(np.array(list(self._values), dtype=np.int64), values[:, None])

    def _hold(self, x: Any, value: float, evaluation: int) -> None:
        self.point = x
        self.value = self._values[evaluation] = float(value)

    def _among_recent(self, x: Any) -> float | None:
        for X, values in reversed(self._recent):
            if (same := (x == X).reshape(len(X), -1).all(axis=1)).any():
                return values[same.argmax()]
        return None


class RecommendedFront:
    """The points that looked non-dominated."""

    def __init__(self, n_obj: int) -> None:
        self._n_obj = n_obj
        self._batches = [Archive(np.empty(0, dtype=np.int64), np.empty((0, 2 * n_obj)))]

    def see(self, X: np.ndarray, seen: np.ndarray, true: np.ndarray, spent: int) -> None:
        """As `RecommendedPoint.see`."""
        rows = np.flatnonzero((true < math.inf).all(axis=1))
        self._batches.append(Archive(rows + (spent + 1), np.hstack([seen, true])[rows]))
        if len(self._batches) > _PENDING:
            self._batches = [self.history]

    @property
    def history(self) -> Archive:
        """Each point that looked so in its time. A row has the F that was seen, then the true F."""
        evaluations, both = map(np.concatenate, zip(*self._batches, strict=True))
        kept = were_non_dominated(both[:, : self._n_obj])
        return Archive(evaluations[kept], both[kept])


def history_width(n_obj: int) -> int:
    """The columns of a `history`."""
    return 1 if n_obj == 1 else 2 * n_obj
