"""Polishing: L-BFGS-B on the seeds, and the pymoo algorithm that callbacks see meanwhile."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.termination import NoTermination
from scipy.optimize import Bounds, minimize

from .seed_evolution import SeedEvolution

_FIRST_STEP = 0.02  # of the box, at most
_TOLERANCES = {"ftol": 1e-13, "gtol": 1e-9}  # So tight that the count of steps ends most descents.
_LEAST_GAIN = 1e-6  # in the loss, for which L-BFGS-B is started again


class _Stop(Exception):
    pass


class Polishing(Algorithm):
    """What a callback is given while polishing: `opt` and `pop` hold the current candidate."""

    def __init__(self, problem: SeedEvolution) -> None:
        super().__init__(termination=NoTermination())
        self.problem, self.start_time, self.is_initialized = problem, time.time(), True

    def show(self, x: np.ndarray) -> "Polishing":
        """Take `x` as the candidate, with the F that `SeedEvolution` gives it."""
        point = Individual(X=x.copy(), F=self.problem.evaluate(x))
        self.opt = self.pop = self.off = Population(point)
        return self


def lower_loss(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    x: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    steps: int,
    after: Callable[[np.ndarray], bool],
) -> np.ndarray:
    """Lower the loss within the bounds, in at most `steps` calls of it.

    After each call, `after` gets the best solution so far, and may stop the descent with True.
    """
    free = bounds[0] < bounds[1]
    best, lowest, calls, scale = x, math.inf, 0, 0.0

    def objective(genes: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal best, lowest, calls, scale
        candidate = x.copy()
        candidate[free] = genes
        value, gradient = loss(candidate)
        if value < lowest:
            best, lowest = candidate, value
        calls += 1
        if after(best) or calls == steps:
            raise _Stop
        # L-BFGS-B's first step is the whole gradient, which would throw the seeds across the box.
        scale = scale or _FIRST_STEP / (np.abs(gradient[free]).max() + 1e-12)
        return scale * value, scale * gradient[free]

    box, gain = Bounds(bounds[0][free], bounds[1][free]), math.inf
    with suppress(_Stop):
        while gain > _LEAST_GAIN:  # After a failed line search, a fresh start often goes on.
            before, scale, start = lowest, 0.0, best[free]
            minimize(objective, start, jac=True, method="L-BFGS-B", bounds=box, options=_TOLERANCES)
            gain = before - lowest
    return best
