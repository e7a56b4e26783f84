"""Whether one of pymoo's algorithms suits a problem's number of objectives and its constraints."""

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA, FitnessSurvival, comp_by_cv_and_fitness
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from ..algorithms.one_objective import one_objective_fault
from .adapters.pymoo_quirks import pymoo_classes

_REFUSE_CONSTRAINTS = {"MOEAD._setup", "DNSGA2.setup", "KGB.setup"}  # methods that assert so


def objectives_fault(algorithm: Algorithm, problem: Problem) -> str | None:
    """Why the algorithm does not suit, or None. Most would use only one objective, or crash."""
    families = {cls.__module__.split(".")[2] for cls in pymoo_classes(algorithm)}  # soo, moo
    if (fault := one_objective_fault("it", problem)) and _is_for_one(algorithm, families):
        return fault
    if not families:
        return None
    n_obj = problem.n_obj
    for holder in (algorithm, getattr(algorithm, "survival", None)):
        for name in ("ref_dirs", "ref_points"):
            table = getattr(holder, name, None)
            if isinstance(table, np.ndarray) and table.ndim == 2 and table.shape[1] != n_obj:
                return (
                    f"its {name} have {table.shape[1]} columns, and the problem has {n_obj} "
                    "objective(s); make them with a function of the problem, as baselines does"
                )
    setups = {type(algorithm).setup.__qualname__, type(algorithm)._setup.__qualname__}
    if problem.has_constraints() and (refusing := setups & _REFUSE_CONSTRAINTS):
        name = min(refusing).partition(".")[0]
        return f"pymoo's {name} takes no constraints; leave it out, or use NSGA2, NSGA3 or CTAEA"
    return None


def _is_for_one(algorithm: Algorithm, families: set[str]) -> bool:
    if "moo" in families or isinstance(algorithm, RandomSearch):
        return False
    if isinstance(getattr(algorithm, "survival", None), FitnessSurvival):
        return True
    if isinstance(algorithm, GA):  # With another survival and selection, it takes any number.
        return getattr(algorithm.mating.selection, "func_comp", None) is comp_by_cv_and_fitness
    return "soo" in families
