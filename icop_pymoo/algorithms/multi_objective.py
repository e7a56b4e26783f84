"""pymoo's best-known algorithms for several objectives, made for each problem.

They have pymoo's defaults, except where those depend on units: see `normalised.py` and
`small_boxes.py`. NSGA-III and MOEA/D get as many reference directions as fit in `pop_size`.
"""

import math
from pkgutil import resolve_name
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from .._util import checks
from ..problems.icop.pareto.fronts import lattice
from ..spaces.registry import what_suits
from .small_boxes import suit_to_small_boxes

MULTI_OBJECTIVE = {
    "nsga2": "pymoo.algorithms.moo.nsga2.NSGA2",
    "nsga3": "icop_pymoo.algorithms.normalised.NormalisedNSGA3",
    "sms-emoa": "pymoo.algorithms.moo.sms.SMSEMOA",
    "moead": "icop_pymoo.algorithms.normalised.NormalisedMOEAD",
}
_WITH_DIRECTIONS = ("nsga3", "moead")
POP_SIZE = 100  # as pymoo's NSGA2 and SMSEMOA have
MAX_DIRECTIONS = 10_000  # MOEA/D keeps the distance between each pair.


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
    suit_to_small_boxes(algorithm, problem)
    return algorithm
