"""The univariate marginal distribution algorithm."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._util import checks
from ...problems.bits._bits import Objective
from ...spaces._hamming import unpack
from . import _umda
from ._sampling import to_fixed
from .base import PymooOptions
from .model import Borders, FrequencyAlgorithm


class UMDA(FrequencyAlgorithm):
    """The univariate marginal distribution algorithm (Mühlenbein and Paaß 1996), with borders.

    Each iteration samples `pop_size` strings, and sets each frequency to the share of ones among
    the `mu` best strings. It stops and reports as `CompactGA` does.

    Args:
        mu: How many strings are selected. By default half of `pop_size` if that is given, and
            otherwise sqrt(n) ln n rounded up.
        pop_size: How many are sampled, the theory's lambda. By default 2 mu.
        borders: As for `CompactGA`.
        initial_frequencies: As for `CompactGA`.
        **options: pymoo's own, such as `termination`, `callback` and `seed`.
    """

    _parameters = ("mu", "pop_size", "borders", "initial_frequencies")

    def __init__(
        self,
        mu: int | None = None,
        pop_size: int | None = None,
        *,
        borders: Borders = True,
        initial_frequencies: ArrayLike | None = None,
        **options: Unpack[PymooOptions],
    ) -> None:
        super().__init__(borders, initial_frequencies, **options)
        if pop_size is not None:
            pop_size = checks.integer("pop_size", pop_size, 1, checks.MAX_POPULATION)
        if mu is not None:
            mu = checks.integer("mu", mu, 1, pop_size or checks.MAX_POPULATION)
        self.pop_size, self.mu = pop_size, mu

    def _start(self, n_var: int) -> None:
        natural = self.pop_size // 2 if self.pop_size else math.ceil(n_var**0.5 * math.log(n_var))
        self.mu = self.mu or max(1, natural)
        self.pop_size = self.pop_size or 2 * self.mu
        self._start_model(n_var, batch=self.pop_size)
        self._levels = to_fixed((np.arange(self.mu + 1) / self.mu).clip(*self.border_values))

    def _sample(self) -> np.ndarray:
        _umda.sample(self._state, self._f, self._samples, self._levels)
        return unpack(self._samples, self.problem.n_var)

    def _update(self, X: np.ndarray, F: np.ndarray) -> None:
        strings = self._packed(X, least=len(self._levels) - 1)
        ranks = np.arange(len(X), dtype=float)
        _umda.update(self._f, strings, ranks, self._levels, self.problem.n_var)

    def _iterate(self, objective: Objective, limit: int, best: float, F: np.ndarray) -> int:
        model = self._state, self._f, self._samples, self._levels, self.problem.n_var
        return _umda.iterate(objective, limit, best, F, *model)
