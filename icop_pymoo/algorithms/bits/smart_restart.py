"""The compact GA for those who do not know mu."""

import math
from typing import Any

import numpy as np

from ..._util import checks
from ...problems.bits._bits import Objective
from .cga import MAX_MU, CompactGA


class SmartRestartCGA(CompactGA):
    """The smart-restart cGA of Doerr and Zheng (GECCO 2020), with `CompactGA`'s conventions.

    It runs the cGA with mu = 2, 4, 8, ..., each time afresh, for `b * mu**2` iterations: about the
    time after which genetic drift would take over. `.mu` is that of the current try. Counts and
    the best point run across all tries.

    Args:
        b: The budget factor, in iterations of two evaluations each. The default of 8 is thus
            16 mu**2 evaluations.
        factor: By how much mu grows from one try to the next.
        **options: pymoo's own, such as `termination`, `callback` and `seed`.
    """

    _parameters = ("b", "factor")

    def __init__(self, b: float = 8.0, factor: float = 2.0, **options: Any) -> None:
        self._check_options(options)
        super().__init__(2.0, **options)
        self.b = checks.positive("b", b)
        self.factor = checks.number("factor", factor, 1.01)

    def _start(self, n_var: int) -> None:
        super()._start(n_var)
        self._try_ends = math.ceil(4 * self.b)

    def _iterations_left(self) -> int:
        """In the current try, after starting the next if that is due."""
        if self._run_log.iterations == self._try_ends:
            self.mu = min(self.mu_for(self.problem.n_var) * self.factor, MAX_MU)
            super()._start(self.problem.n_var)
            self._try_ends += math.ceil(self.b * self.mu**2)
        return self._try_ends - self._run_log.iterations

    def _sample(self) -> np.ndarray:
        self._iterations_left()
        return super()._sample()

    def _iterate(self, objective: Objective, limit: int, best: float, F: np.ndarray) -> int:
        return super()._iterate(objective, min(limit, self._iterations_left()), best, F)
