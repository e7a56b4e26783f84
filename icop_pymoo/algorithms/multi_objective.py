"""pymoo's best-known algorithms for several objectives, made for each problem."""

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

    If it has none inside the simplex, an inner one at half its size takes the rest, as in Deb and
    Jain (2014).

    Examples:
        >>> [len(reference_directions(n_obj, 100)) for n_obj in (2, 3, 4, 5, 10)]
        [100, 91, 84, 85, 65]
    """
    outer = lattice(n_obj, most)
    if len(outer) >= math.comb(2 * n_obj - 1, n_obj) or most - len(outer) < n_obj:
        return outer
    return np.vstack([outer, (lattice(n_obj, most - len(outer)) + 1 / n_obj) / 2])


def made_for(name: str, problem: Problem, /, **settings: Any) -> Algorithm:
    """The algorithm of this short name. NSGA-III and MOEA/D get up to `pop_size` directions."""
    if name in _WITH_DIRECTIONS:
        algorithm = _with_directions(name, problem, **settings)
    else:
        algorithm = resolve_name(MULTI_OBJECTIVE[name])(**settings)
    suit_to_small_boxes(algorithm, problem)
    return algorithm


def _with_directions(name: str, problem: Problem, /, **settings: Any) -> Algorithm:
    if problem.n_obj == 1:
        raise ValueError(
            f"{name} needs several objectives, and {problem.name()} has one; {what_suits(problem)}"
        )
    size = checks.integer(
        f"the pop_size of {name}", settings.pop("pop_size", POP_SIZE), problem.n_obj, MAX_DIRECTIONS
    )
    if name == "nsga3":  # MOEA/D has one member for each direction.
        settings["pop_size"] = size
    return resolve_name(MULTI_OBJECTIVE[name])(
        reference_directions(problem.n_obj, size), **settings
    )
