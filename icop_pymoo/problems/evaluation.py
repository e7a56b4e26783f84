"""Evaluating anyone's problem: all its values, and without leaving a trace in it."""

import math
from collections.abc import Mapping

import numpy as np
from pymoo.core.problem import Problem

from .._workers.isolation import isolated
from .._workers.pickling import Packer

# pymoo's wrappers raise KeyError unless all three are asked for.
VALUES = ["F", "G", "H"]
EQUALITY_TOLERANCE = 1e-4  # pymoo's
_ROUNDED_VIOLATION = 1e-9  # by which a stated point may break the constraints
# What a pymoo algorithm sees in each of several objectives where a point has no value. Infinity
# would turn into NaN in their weighted sums and normalisations.
FAILED_OBJECTIVE = 1e100


def violations(out: Mapping[str, np.ndarray]) -> np.ndarray:
    """By how much each point breaks the constraints in all, as in pymoo. NaN gives infinity."""
    total = np.zeros(len(out["F"]))
    with np.errstate(over="ignore"):
        if "G" in out:
            total += np.maximum(out["G"], 0).sum(axis=1)
        if "H" in out:
            total += np.maximum(abs(out["H"]) - EQUALITY_TOLERANCE, 0).sum(axis=1)
    return np.fmin(total, math.inf)


def feasible(out: Mapping[str, np.ndarray]) -> np.ndarray:
    """Whether each point meets the constraints."""
    return violations(out) == 0


def mark_failures(out: dict[str, np.ndarray]) -> bool:
    """Replace NaN by infinity, which an algorithm can compare, in F, G and H.

    A point that lacks one objective is the worst in all. If it meets the constraints it is made to
    break them, lest an algorithm prefer it to points that are nearly feasible. Returns whether
    an algorithm will see any other value than the problem gave.
    """
    if all(np.isfinite(out[name]).all() for name in VALUES if name in out and out[name].size):
        return False
    given, F = dict(out), out["F"]
    failed = ~(np.isfinite(F) if F.shape[1] > 1 else math.inf > F).all(axis=1, keepdims=True)
    misleading = failed & feasible(out)[:, None]
    out["F"] = np.where(failed, math.inf, F)
    for name in out.keys() & {"G", "H"}:
        out[name] = np.where(np.isnan(out[name]) | misleading, math.inf, out[name])
    return F.shape[1] > 1 or any((out[name] != given[name]).any() for name in VALUES if name in out)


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
    allowed = violations(out) <= _ROUNDED_VIOLATION
    return np.where(allowed & ~np.isnan(out["F"][:, 0]), out["F"][:, 0], math.inf)
