"""pymoo's own problems, by name."""

import inspect
from functools import cache
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.problems import get_problem

from ..._util import checks
from ..base import LABELS, defined_by_code
from ..optimum.known import known_optimum
from ..optimum.stated_front import stated_front

SCALABLE = ("ackley", "griewank", "rastrigin", "rosenbrock", "schwefel", "sphere", "zakharov")
_CONSTRAINED = ("cantilevered_beam", "pressure_vessel", *(f"g{i}" for i in range(1, 25)))
ZDT = ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6")  # ZDT5 takes bits.
DTLZ = tuple(f"dtlz{i}" for i in range(1, 8))
_NAMES = (*SCALABLE, "himmelblau", *_CONSTRAINED, *ZDT, *DTLZ)


def build(name: str, **settings: Any) -> Problem:
    """`get_problem`, with an optimum or a front that is correct, and needs no download."""
    name = checks.choice("pymoo problem", name, _NAMES)
    if "n_var" in settings:
        checks.integer("n_var", settings["n_var"], 1, checks.MAX_REAL_VARIABLES)
    if "n_obj" in settings:
        checks.integer("n_obj", settings["n_obj"], 2, checks.MAX_OBJECTIVES)
    problem = get_problem(name, **settings)
    if problem.n_obj > 1:
        if problem.n_var < problem.n_obj:
            raise ValueError(
                f"{name} needs at least {problem.n_obj} variables for {problem.n_obj} objectives, "
                f"not {problem.n_var}; raise n_var"
            )
        problem.cache = {"pareto_front": stated_front(problem).points}
        return problem
    optimum = known_optimum(problem)
    if optimum.value is not None:
        problem.cache = {"pareto_front": np.array([[optimum.value]]), "pareto_set": optimum.points}
    return problem


def settings_of(problem: Problem) -> dict[str, Any]:
    """The arguments with which `build` makes this very problem. ValueError if there are none."""
    name = _names_by_class().get(type(problem))
    if name is None:
        raise defined_by_code(problem)
    parameters = {"n_var"} if name in ZDT else inspect.signature(type(problem)).parameters.keys()
    settings = {
        key: np.asarray(vars(problem)[key]).tolist() for key in parameters & vars(problem).keys()
    }
    rebuilt, state = vars(build(name, **settings)), vars(problem)
    notes = {"cache", "origin", "features", "elementwise_runner", *LABELS}
    notes |= {"func"}  # ZDT4's own _evaluate, which nothing calls
    for key in (state.keys() | rebuilt.keys()) - notes:
        if not np.array_equal(state.get(key), rebuilt.get(key)):  # type: ignore[arg-type]
            raise defined_by_code(problem)
    return {"name": name, **dict(sorted(settings.items()))}


@cache
def _names_by_class() -> dict[type, str]:
    return {type(get_problem(name)): name for name in _NAMES}
