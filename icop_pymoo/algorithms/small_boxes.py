"""pymoo's crossover and its search for duplicates, in a box of very small numbers.

The crossover leaves a variable alone if the parents are within 1e-14 in it, and points within 1e-16
count as duplicates. That stops all search in a box of femtofarads, say.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.crossover import Crossover
from pymoo.core.duplicate import DefaultDuplicateElimination
from pymoo.core.problem import Problem

from ..spaces.box import Box
from ..spaces.registry import space_of

_SMALL = 1e-4  # In a narrower box, 1e-14 is a share of the width that a run could resolve.


def suit_to_small_boxes(algorithm: Algorithm, problem: Problem) -> None:
    """Replace those operators of a genetic algorithm, if the problem needs it."""
    space = space_of(problem)
    widths = space.upper - space.lower
    if type(space) is Box and ((widths > 0) & (widths < _SMALL)).any():
        algorithm.mating.crossover = _InUnitWidths(algorithm.mating.crossover)
        if isinstance(algorithm.eliminate_duplicates, DefaultDuplicateElimination):
            algorithm.eliminate_duplicates.epsilon = 0.0


class _InUnitWidths(Crossover):
    """A crossover, on variables that are divided by their widths."""

    def __init__(self, crossover: Crossover) -> None:
        super().__init__(crossover.n_parents, crossover.n_offsprings)
        self.crossover, self.prob = crossover, crossover.prob

    def _do(self, problem: Problem, X: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        _, exponents = np.frexp(problem.xu - problem.xl)
        units = 2.0**exponents  # so that nothing is rounded
        box = SimpleNamespace(xl=problem.xl / units, xu=problem.xu / units)
        return self.crossover._do(box, X / units, *args, **kwargs) * units
