"""pymoo's best-known algorithms for several objectives, made for each problem.

They have pymoo's defaults, except where those depend on units. `normalised.py` frees MOEA/D and
NSGA-III from the units of the objectives. Both get as many directions as fit in `pop_size`.
"""

import copy
import math
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.crossover import Crossover
from pymoo.core.duplicate import DefaultDuplicateElimination
from pymoo.core.problem import Problem

from .._util import checks
from ..problems.icop.pareto.fronts import lattice
from ..spaces.box import Box
from ..spaces.registry import space_of, what_suits

MULTI_OBJECTIVE = {
    "nsga2": "pymoo.algorithms.moo.nsga2.NSGA2",
    "nsga3": "icop_pymoo.algorithms.normalised.NormalisedNSGA3",
    "sms-emoa": "pymoo.algorithms.moo.sms.SMSEMOA",
    "moead": "icop_pymoo.algorithms.normalised.NormalisedMOEAD",
}
_WITH_DIRECTIONS = ("nsga3", "moead")
POP_SIZE = 100  # as pymoo's NSGA2 and SMSEMOA have
MAX_DIRECTIONS = 10_000  # MOEA/D keeps the distance between each pair.
_SMALL = 1e-4  # In a narrower box, 1e-14 is a share of the width that a run could resolve.


def reference_directions(n_obj: int, most: int) -> np.ndarray:
    """Das and Dennis's finest lattice of at most so many directions.

    If no direction lies inside the simplex, an inner lattice of half the size is added, as in Deb
    and Jain (2014).

    Examples:
        >>> [len(reference_directions(n_obj, 100)) for n_obj in (2, 3, 4, 5, 10)]
        [100, 91, 84, 85, 65]
    """
    outer = lattice(n_obj, most)
    has_inner_point = len(outer) >= math.comb(2 * n_obj - 1, n_obj)  # with n_obj divisions
    if has_inner_point or most - len(outer) < n_obj:
        return outer
    return np.vstack([outer, (lattice(n_obj, most - len(outer)) + 1 / n_obj) / 2])


def made_for(name: str, problem: Problem, /, **settings: Any) -> Algorithm:
    """The algorithm of this short name. `settings` are keywords of pymoo's class."""
    arguments = []
    if name in _WITH_DIRECTIONS:
        if problem.n_obj == 1:
            has = f"{problem.name()} has one"
            raise ValueError(f"{name} needs several objectives, and {has}; {what_suits(problem)}")
        size = settings.pop("pop_size", POP_SIZE)
        size = checks.integer(f"the pop_size of {name}", size, problem.n_obj, MAX_DIRECTIONS)
        if name == "nsga3":  # MOEA/D has one member for each direction.
            settings["pop_size"] = size
        arguments = [reference_directions(problem.n_obj, size)]
    algorithm = resolve_name(MULTI_OBJECTIVE[name])(*arguments, **settings)
    return _suited_to_small_boxes(algorithm, problem)


def _suited_to_small_boxes(algorithm: Algorithm, problem: Problem) -> Algorithm:
    """Keep the search going in a box of very small numbers, such as femtofarads.

    pymoo's crossover skips parents within 1e-14, and points within 1e-16 count as duplicates.
    """
    space = space_of(problem)
    widths = space.upper - space.lower
    if type(space) is Box and ((widths > 0) & (widths < _SMALL)).any():
        algorithm = copy.deepcopy(algorithm)  # All of pymoo's GAs share its default operators.
        algorithm.mating.crossover = _InUnitWidths(algorithm.mating.crossover)
        if isinstance(algorithm.eliminate_duplicates, DefaultDuplicateElimination):
            algorithm.eliminate_duplicates.epsilon = 0.0
    return algorithm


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
