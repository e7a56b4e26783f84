"""The compact GA for those who do not know mu."""

import math
from typing import Unpack

import numpy as np

from ..._util import checks
from ...problems.bits._bits import Objective
from .base import PymooOptions
from .cga import MAX_MU, CompactGA

_FIRST_MU = 2.0
_LEAST_FACTOR = 1.01  # With a factor of 1, mu would never grow.


class SmartRestartCGA(CompactGA):
    """The smart-restart cGA of Doerr and Zheng (GECCO 2020): `CompactGA` with no mu to choose.

    It runs the cGA with mu = 2, 4, 8, ..., each time afresh, for `b * mu**2` iterations: about the
    time after which genetic drift would take over. `.mu` is that of the current try. The counts of
    evaluations and iterations, and the best point, cover all tries.

    Args:
        b: The budget factor, in iterations of two evaluations each. An implementation that
            counts evaluations has twice our b.
        factor: By how much mu grows from one try to the next.
        **options: pymoo's own, such as `termination`, `callback` and `seed`.
    """

    _parameters = ("b", "factor")

    def __init__(
        self, b: float = 8.0, factor: float = 2.0, **options: Unpack[PymooOptions]
    ) -> None:
        self._check_options(options)
        super().__init__(_FIRST_MU, **options)
        self.b = checks.positive("b", b)
        self.factor = checks.number("factor", factor, _LEAST_FACTOR)

    def _start(self, n_var: int) -> None:
        super()._start(n_var)
        self._try_ends = math.ceil(self.b * _FIRST_MU**2)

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
