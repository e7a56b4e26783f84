"""Evaluating anyone's problem: all its values, and without leaving a trace in it."""

import math
from collections.abc import Mapping

import numpy as np
from pymoo.core.individual import calc_cv
from pymoo.core.problem import Problem

from .._isolation import isolated
from .._pickling import Packer

# pymoo's wrappers raise KeyError unless all three are asked for.
VALUES = ["F", "G", "H"]
EQUALITY_TOLERANCE = 1e-4  # pymoo's
_ROUNDED_VIOLATION = 1e-9  # by which a stated point may break the constraints


def violation(out: Mapping[str, np.ndarray], row: int) -> float:
    """How far a point breaks the constraints, with pymoo's tolerance of 1e-4 for equalities."""
    G, H = (out[name][row] if name in out else None for name in "GH")
    return float(calc_cv(G, H))


def feasible(out: Mapping[str, np.ndarray]) -> np.ndarray:
    """Whether each point has a `violation` of 0."""
    found = np.ones(len(out["F"]), dtype=bool)
    if "G" in out:
        found &= (out["G"] <= 0).all(axis=1)
    if "H" in out:
        found &= (abs(out["H"]) <= EQUALITY_TOLERANCE).all(axis=1)
    return found


def evaluated_aside(problem: Problem, X: np.ndarray) -> dict[str, np.ndarray]:
    """F, G and H. If it can be, a copy is evaluated, lest the problem's log hold its optimum."""
    options = {"return_values_of": VALUES, "return_as_dictionary": True}
    with isolated(1):
        try:
            with Packer().pack(problem).opened() as (copy,):
                copy.callback = None
                return copy.evaluate(X.copy(), **options)
        except Exception:  # It cannot be copied, or a copy lacks something.
            return problem.evaluate(X.copy(), **options)


def probe(problem: Problem, X: np.ndarray) -> np.ndarray:
    """F at each point, evaluated aside; or infinity where it is NaN or infeasible."""
    out = evaluated_aside(problem, X)
    allowed = [violation(out, row) <= _ROUNDED_VIOLATION for row in range(len(X))]
    return np.where(allowed & ~np.isnan(out["F"][:, 0]), out["F"][:, 0], math.inf)
