"""A run's recommendation: what it would hand back on a `Noisy` problem at any time."""

import copy
import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import points
from ..fronts.archive import Archive

_RECENT = 16  # batches, in which a recommended point is looked for before it is evaluated


class RecommendedPoint:
    """The point that the algorithm named last, or until then the point that looked best."""

    def __init__(self) -> None:
        self.point: Any = None
        self.value = math.inf  # its true F, or infinity if the point does not count
        self._least_seen = math.inf
        self._values: dict[int, float] = {}  # by the evaluation from which on each holds
        self._key: bytes | None = None  # the encoded point; None if it is no plain data
        self._was_named = False
        self._recent: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_RECENT)

    def see(self, X: np.ndarray, seen: np.ndarray, true: np.ndarray, spent: int) -> None:
        """Take a batch that follows `spent` evaluations. `true` is inf where a point is invalid."""
        self._recent.append((X, true))
        if not self._was_named:
            for row in np.flatnonzero((seen < self._least_seen) & (true < math.inf)).tolist():
                if seen[row] < self._least_seen:
                    self._least_seen = seen[row]
                    self._hold(X[row], true[row], spent + row + 1)

    def name(self, x: Any, spent: int, true_value: Callable[[], float]) -> None:
        """Take the algorithm's own choice. `true_value` evaluates it."""
        self._was_named = True
        key = points.encode(x)
        if key is None or key != self._key:
            known = None if key is None else self._among_recent(x)
            self._hold(copy.deepcopy(x), true_value() if known is None else known, spent)

    @property
    def history(self) -> Archive:
        """Each change of the point: the evaluations by then, and a row with its true F."""
        values = np.array(list(self._values.values()), dtype=float)
        return Archive(np.array(list(self._values), dtype=np.int64), values[:, None])

    def _hold(self, x: Any, value: float, evaluation: int) -> None:
        self.point, self._key = x, points.encode(x)
        self.value = self._values[evaluation] = float(value)

    def _among_recent(self, x: Any) -> float | None:
        for X, values in reversed(self._recent):
            if (same := (x == X).reshape(len(X), -1).all(axis=1)).any():
                return values[same.argmax()]
        return None


def history_width(n_obj: int) -> int:
    """The columns of a stored `history`: the true F, or with several the seen and the true F."""
    return 1 if n_obj == 1 else 2 * n_obj
