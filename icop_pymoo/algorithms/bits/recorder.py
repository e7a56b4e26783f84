"""A callback that follows the frequencies of a cGA or UMDA."""

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.callback import Callback

from ..._util import checks

_MAX_NUMBERS = 10_000_000  # in all records together, which is 80 MB


class FrequencyRecorder(Callback):
    """Record the frequency vector after every `stride` iterations, and after the last.

    Pass it to `minimize` as `callback=`. Unlike other callbacks, it lets the run stay in compiled
    code. When the records are full, every second record is dropped and `stride` doubles.

    Args:
        stride: The iterations from one record to the next, at first.
        max_records: The most records to keep; fewer if they would pass 10 million numbers.

    Examples:
        >>> from pymoo.optimize import minimize
        >>> from icop_pymoo import CompactGA, OneMax
        >>> recorder = FrequencyRecorder(10)
        >>> _ = minimize(OneMax(50), CompactGA(), ("n_gen", 35), seed=1, callback=recorder)
        >>> recorder.iterations.tolist(), recorder.frequencies.shape
        ([10, 20, 30, 35], (4, 50))
    """

    def __init__(self, stride: int = 1, *, max_records: int = 2000) -> None:
        super().__init__()
        self.stride = checks.integer("stride", stride)
        self.max_records = checks.integer("max_records", max_records, 2)
        self._records: dict[int, np.ndarray] = {}
        self._borders = (0.0, 1.0)
        self._seen = 0

    def notify(self, algorithm: Algorithm) -> None:
        if not hasattr(algorithm, "frequencies"):
            raise TypeError(
                f"{type(algorithm).__name__} has no frequencies to record; FrequencyRecorder "
                "follows CompactGA, SmartRestartCGA, UMDA and any algorithm with that attribute"
            )
        iteration = algorithm.n_gen
        if iteration <= self._seen:
            raise ValueError("this FrequencyRecorder holds another run; make one for each run")
        self._seen = iteration
        if iteration % self.stride and algorithm.has_next():
            return
        self._borders = getattr(algorithm, "border_values", self._borders)
        self._records[iteration] = np.array(algorithm.frequencies, dtype=float)
        room = min(self.max_records, max(2, _MAX_NUMBERS // algorithm.problem.n_var))
        if len(self._records) > room:
            self.stride *= 2
            last = None if algorithm.has_next() else iteration
            self._records = {
                t: f for t, f in self._records.items() if t % self.stride == 0 or t == last
            }

    @property
    def iterations(self) -> np.ndarray:
        """The iteration after which each record was taken."""
        return np.array(list(self._records), dtype=np.int64)

    @property
    def frequencies(self) -> np.ndarray:
        """One row per record."""
        return np.array(list(self._records.values())) if self._records else np.empty((0, 0))

    @property
    def distance(self) -> np.ndarray:
        """Doerr's D = n - sum of the frequencies, for each record."""
        return (1 - self.frequencies).sum(axis=1)

    @property
    def at_lower(self) -> np.ndarray:
        """The number of frequencies at the lower border, for each record."""
        return (self.frequencies <= self._borders[0]).sum(axis=1)

    @property
    def at_upper(self) -> np.ndarray:
        """The number of frequencies at the upper border, for each record."""
        return (self.frequencies >= self._borders[1]).sum(axis=1)
