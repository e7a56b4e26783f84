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
_ROUNDED_VIOLATION = 1e-9  # by which a stated point may break the constraints


def violation(out: Mapping[str, np.ndarray], row: int) -> float:
    """How far a point breaks the constraints, with pymoo's tolerance of 1e-4 for equalities."""
    G, H = (out[name][row] if name in out else None for name in "GH")
    return float(calc_cv(G, H))


def probe(problem: Problem, X: np.ndarray) -> np.ndarray:
    """F at each point, or infinity where it is NaN or infeasible.

    Where it can be, a copy is evaluated, so that the problem's own log never holds its optimum.
    """
    options = {"return_values_of": VALUES, "return_as_dictionary": True}
    with isolated(1):
        try:
            with Packer().pack(problem).opened() as (copy,):
                copy.callback = None
                out = copy.evaluate(X.copy(), **options)
        except Exception:  # It cannot be copied, or a copy lacks something.
            out = problem.evaluate(X.copy(), **options)
    feasible = [violation(out, row) <= _ROUNDED_VIOLATION for row in range(len(X))]
    return np.where(feasible & ~np.isnan(out["F"][:, 0]), out["F"][:, 0], math.inf)
