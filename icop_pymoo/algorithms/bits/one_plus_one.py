"""The (1+1) evolutionary algorithm."""

from typing import Unpack

import numpy as np

from ..._util import checks
from ...problems.bits import _bits
from ...spaces._hamming import pack, unpack
from . import _one_plus_one
from .base import PymooOptions
from .compiled import CompiledAlgorithm

_WORK_PER_FLIP = 50  # a rough cost of drawing one position, in the units of `_work`


class OnePlusOneEA(CompiledAlgorithm):
    """The (1+1) evolutionary algorithm (EA). It stops and reports as `CompactGA` does.

    Each iteration flips each bit of the parent independently, and keeps the offspring unless it is
    worse. As in runtime theory, the random first point costs an evaluation, and so does an
    offspring with no bit flipped. So iterations and evaluations are the same number.

    Args:
        mutation_rate: The chance of each flip; by default 1/n.
        beta: Makes the rate heavy-tailed instead (Doerr, Le, Makhmara and Nguyen 2017): each
            iteration uses a/n, with a drawn from 1..n/2 in proportion to `a**-beta`. Those authors
            suggest 1.5.
        **options: pymoo's own, such as `termination`, `callback` and `seed`.
    """

    _parameters = ("mutation_rate", "beta")

    def __init__(
        self,
        mutation_rate: float | None = None,
        *,
        beta: float | None = None,
        **options: Unpack[PymooOptions],
    ) -> None:
        super().__init__(**options)
        if mutation_rate is not None:
            mutation_rate = checks.positive("mutation_rate", mutation_rate)
            checks.number("mutation_rate", mutation_rate, 0.0, 1.0)
            if beta is not None:
                raise ValueError("beta makes the mutation rate random; leave out mutation_rate")
        self.mutation_rate = mutation_rate
        self.beta = None if beta is None else checks.number("beta", beta, 1.0)

    def rates_for(self, n_var: int) -> tuple[np.ndarray, np.ndarray]:
        """The mutation rates on a problem of this size, and the probability of each."""
        if self.beta is None:
            return np.array([self.mutation_rate or 1 / n_var]), np.ones(1)
        strengths = np.arange(1.0, max(1, n_var // 2) + 1)
        weights = strengths**-self.beta
        return strengths / n_var, weights / weights.sum()

    def _start(self, n_var: int) -> None:
        rates, chances = self.rates_for(n_var)
        with np.errstate(divide="ignore"):
            self._rates = np.column_stack([chances.cumsum(), -np.log1p(-rates)])
        self._mean_flips = float(rates @ chances) * n_var
        self._flips = np.zeros(n_var, dtype=np.int64)
        self._parent = pack(self.random_state.random((1, n_var)) < 0.5)
        self._samples = self._parent.copy()

    def _sample(self) -> np.ndarray:
        self._samples = self._parent.copy()
        if self._run_log.iterations:
            _one_plus_one.mutate(self.random_state, self._rates, self._flips, self._samples)
        return unpack(self._samples, self.problem.n_var)

    def _update(self, X: np.ndarray, F: np.ndarray) -> None:
        if self._run_log.matched_best:  # The parent is always as good as the best.
            self._parent = self._packed(X[:1], least=1)

    def _iterate(self, objective: _bits.Objective, limit: int, best: float, F: np.ndarray) -> int:
        state = self.random_state, self._rates, self._flips, self._parent, self._samples
        return _one_plus_one.iterate(objective, limit, best, F, *state)

    def _work(self, objective: _bits.Objective) -> int:
        evaluation = 0 if objective.kind == _bits.UNITATION else super()._work(objective)
        return int(_WORK_PER_FLIP * (1 + self._mean_flips)) + evaluation
