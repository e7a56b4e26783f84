"""The compact genetic algorithm.

One iteration of Algorithm 1 of Doerr (FOGA 2019), in plain numpy. It maximises `fitness`.

>>> def sample(f, rng):  # lines 4 and 5
...     return rng.random(len(f)) < f
>>> def update(f, x1, x2, fitness, mu):
...     y1, y2 = (x1, x2) if fitness(x1) >= fitness(x2) else (x2, x1)  # line 6
...     f = f + (y1.astype(int) - y2) / mu  # line 7
...     return f.clip(1 / len(f), 1 - 1 / len(f))  # line 8

The kernels in `_cga.py` have random numbers of their own. Given the strings that they sample, the
frequencies must be the same in every iteration, and so at the end of a compiled run:

>>> from pymoo.optimize import minimize
>>> from icop_pymoo import Jump
>>> jump, f = Jump(n_var=20, k=3), np.full(20, 0.5)
>>> cga = CompactGA(mu=13).setup(jump, termination=("n_gen", 300), seed=1)
>>> while cga.has_next():
...     cga.next()
...     x1, x2 = cga.pop.get("X")
...     f = update(f, x1, x2, jump.fitness, mu=13)
...     assert np.allclose(cga.frequencies, f, rtol=0, atol=1e-12)
>>> compiled = minimize(jump, CompactGA(mu=13), ("n_gen", 300), seed=1).algorithm
>>> np.allclose(compiled.frequencies, f, rtol=0, atol=1e-12)
True

And they must sample each bit as often as `sample` does:

>>> rng, cga = np.random.default_rng(1), CompactGA(initial_frequencies=f).setup(jump, seed=1)
>>> plain = np.mean([sample(f, rng) for _ in range(10_000)], axis=0)
>>> kernel = np.mean([cga.ask().get("X") for _ in range(5_000)], axis=(0, 1))
>>> np.allclose(kernel, plain, rtol=0, atol=0.025)
True
"""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._util import checks
from ...problems.bits._bits import Objective
from ...spaces._hamming import unpack
from . import _cga
from ._sampling import to_fixed
from .base import PymooOptions
from .model import Borders, FrequencyAlgorithm

DEFAULT_MU_FACTOR = 4.0  # The default mu is about this times sqrt(n) ln n.
MAX_MU = 1e12  # beyond which rounding would distort a step of 1/mu


def well_behaved_mu(n_var: int, at_least: float) -> float:
    """The least mu >= `at_least` for which steps of 1/mu lead from 1/2 exactly to 1/n.

    That is Doerr's well-behaved frequency assumption: mu (1/2 - 1/n) is an integer.

    Examples:
        >>> well_behaved_mu(50, 190)
        191.66666666666666
    """
    n = checks.integer("n_var", n_var, 3)
    least = checks.number("at_least", at_least, 0.0, MAX_MU)
    steps = max(1, math.floor(least * (n - 2) / (2 * n)))
    while 2 * n * steps / (n - 2) < least:
        steps += 1
    return 2 * n * steps / (n - 2)


class CompactGA(FrequencyAlgorithm):
    """The compact genetic algorithm (cGA), exactly as in Algorithm 1 of Doerr (FOGA 2019).

    Each iteration samples two strings and moves the frequencies by 1/mu towards the better one.
    A tie goes to the first, and equal samples are not redrawn. The result is the best point ever
    sampled. `res.data["hit_evaluation"]` and `["hit_iteration"]` say when the known optimum, or
    the target of a `TargetTermination`, was first sampled; they count from 1.

    Without a termination it stops at the known optimum, or else after 1e9 evaluations on this
    library's problems and 1e5 on others. `res.success` and `res.message` say why it stopped.

    Args:
        mu: The hypothetical population size, at least 1, never rounded. The default is
            `well_behaved_mu(n, 4 * sqrt(n) * log(n))`, where n is the number of bits.
        borders: True keeps the frequencies within [1/n, 1 - 1/n], and a number b within
            [b, 1 - b]. False or None sets no borders (Droste 2006); all frequencies can then reach
            0 or 1, which ends the run.
        initial_frequencies: The first frequency of each bit. The default is 1/2 for all.
        **options: pymoo's own, such as `termination`, `callback` and `seed`.

    Examples:
        >>> from pymoo.optimize import minimize
        >>> from icop_pymoo import Jump
        >>> res = minimize(Jump(50, 5), CompactGA(mu=200), seed=1)
        >>> res.success, float(res.F[0])
        (True, -55.0)
    """

    _parameters: tuple[str, ...] = ("mu", "borders", "initial_frequencies")

    def __init__(
        self,
        mu: float | None = None,
        *,
        borders: Borders = True,
        initial_frequencies: ArrayLike | None = None,
        **options: Unpack[PymooOptions],
    ) -> None:
        super().__init__(borders, initial_frequencies, **options)
        self.mu = None if mu is None else checks.number("mu", mu, 1.0, MAX_MU)

    def mu_for(self, n_var: int) -> float:
        """The mu that is used on a problem of this size."""
        if self.mu is not None:
            return self.mu
        least = max(1.0, DEFAULT_MU_FACTOR * math.sqrt(n_var) * math.log(n_var))
        room = 0.5 - self.border_for(n_var)
        if self.borders is True:
            return well_behaved_mu(n_var, least)
        return math.ceil(least * room) / room

    def _start(self, n_var: int) -> None:
        self._start_model(n_var, batch=2)
        self.mu = self.mu_for(n_var)
        lower, upper, step = to_fixed(np.array([*self.border_values, 1 / self.mu]))
        self._limits = np.array([lower, upper, min(step, upper - lower)])

    def _sample(self) -> np.ndarray:
        _cga.sample(self._state, self._f, self._samples, self._limits)
        return unpack(self._samples, self.problem.n_var)

    def _update(self, X: np.ndarray, F: np.ndarray) -> None:
        ranks = np.arange(2.0)
        _cga.update(self._f, self._packed(X, least=2), ranks, self._limits)

    def _iterate(self, objective: Objective, limit: int, best: float, F: np.ndarray) -> int:
        return _cga.iterate(
            objective, limit, best, F, self._state, self._f, self._samples, self._limits
        )
