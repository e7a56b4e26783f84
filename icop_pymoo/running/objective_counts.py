"""Whether one of pymoo's algorithms suits a problem's number of objectives."""

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA, FitnessSurvival, comp_by_cv_and_fitness
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from ..problems.base import for_one_objective

_REFUSE_CONSTRAINTS = {"MOEAD._setup", "DNSGA2.setup", "KGB.setup"}


def objectives_fault(algorithm: Algorithm, problem: Problem) -> str | None:
    """Why it does not, in words. Unchecked, most would go by the first objective, or crash."""
    n_obj, names = problem.n_obj, _pymoo_classes(algorithm)
    has = f"the problem has {n_obj} objective{'s' if n_obj > 1 else ''}"
    if n_obj > 1 and _is_for_one(algorithm, names):
        return f"it {for_one_objective(problem)}"
    for holder in (algorithm, getattr(algorithm, "survival", None)) if names else ():
        for name in ("ref_dirs", "ref_points"):
            table = getattr(holder, name, None)
            if isinstance(table, np.ndarray) and table.ndim == 2 and table.shape[1] != n_obj:
                return (
                    f"its {name} have {table.shape[1]} columns, and {has}; make them for each "
                    "problem with a function, as baselines('nsga3', 'moead') does"
                )
    setups = {type(algorithm).setup.__qualname__, type(algorithm)._setup.__qualname__}
    if names and problem.has_constraints() and (refusing := setups & _REFUSE_CONSTRAINTS):
        name = min(refusing).partition(".")[0]
        return f"pymoo's {name} takes no constraints; leave it out, or use NSGA2, NSGA3 or CTAEA"
    return None


def _pymoo_classes(algorithm: Algorithm) -> list[str]:
    """Its classes by name, since importing some of pymoo's would import pyplot."""
    home, classes = "pymoo.algorithms.", type(algorithm).__mro__
    names = (f"{cls.__module__}.{cls.__name__}" for cls in classes)
    return [name.removeprefix(home) for name in names if name.startswith(home)]


def _is_for_one(algorithm: Algorithm, names: list[str]) -> bool:
    if any(name.startswith("moo.") for name in names) or isinstance(algorithm, RandomSearch):
        return False
    if isinstance(getattr(algorithm, "survival", None), FitnessSurvival):
        return True
    if isinstance(algorithm, GA):  # With another survival and selection, it takes any number.
        return getattr(algorithm.mating.selection, "func_comp", None) is comp_by_cv_and_fitness
    return any(name.startswith("soo.") for name in names)
