"""The points that a problem allows: its bounds, and the kind of its variables."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from pymoo.core import variable
from pymoo.core.individual import calc_cv
from pymoo.core.problem import Problem

from ..problems.base import is_binary, is_integer

# pymoo's wrappers raise KeyError unless all three are asked for.
VALUES = ["F", "G", "H"]

# Whatever bounds they declare. They go by name, since importing them is slow.
_ON_PERMUTATIONS = {
    "pymoo.problems.single.flowshop_scheduling.FlowshopScheduling",
    "pymoo.problems.single.traveling_salesman.TravelingSalesman",
}


class Domain:
    """A problem's search space, as it is now. Constraints are not part of it."""

    def __init__(self, problem: Problem) -> None:
        self._n_var, self._binary = problem.n_var, is_binary(problem)
        self._whole = self._binary or is_integer(problem)
        self._variables = getattr(problem, "vars", None)
        self._lower, self._upper = _bound(problem.xl, -math.inf), _bound(problem.xu, math.inf)
        if self._binary:
            self._lower, self._upper = np.maximum(self._lower, 0), np.minimum(self._upper, 1)
        self._permutation = self._whole and any(
            f"{cls.__module__}.{cls.__name__}" in _ON_PERMUTATIONS for cls in type(problem).__mro__
        )
        if self._permutation:
            self._lower, self._upper = np.array(0.0), np.array(problem.n_var - 1.0)

    @property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper bounds, infinite where there are none."""
        return self._lower, self._upper

    def snapped(self, X: np.ndarray) -> np.ndarray:
        """X, with what rounding has carried just past a bound put back on it.

        Scaling a point of the unit cube to the box can overshoot in the last digit.
        """
        if X.dtype != float or not ((self._lower > X) | (self._upper < X)).any():
            return X
        inside = X.clip(self._lower, self._upper)
        with np.errstate(invalid="ignore", over="ignore"):
            rounding = 1e-12 * np.minimum(abs(inside), self._upper - self._lower)
            return np.where(abs(X - inside) <= rounding, inside, X)

    def contains(self, x: Any) -> bool:
        """Whether the point is within the bounds, and whole or a permutation if it must be."""
        if isinstance(x, Mapping) and isinstance(self._variables, Mapping):
            return all(_allowed(kind, x.get(name)) for name, kind in self._variables.items())
        if not isinstance(x, np.ndarray):
            return True
        if x.dtype == object and all(isinstance(entry, Real | np.bool_) for entry in x.flat):
            x = x.astype(float)
        if x.dtype.kind not in "biuf":
            return True
        if not (np.isfinite(x) & (x >= self._lower) & (x <= self._upper)).all():
            return False
        if self._whole and x.dtype.kind == "f" and (x != x.round()).any():
            return False
        return not self._permutation or len(np.unique(x)) == self._n_var

    def typed(self, X: np.ndarray) -> np.ndarray:
        """Points of the domain in the type that the problem expects."""
        return X.astype(bool if self._binary else int if self._whole else float)

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform points. A missing bound is taken to lie two units from the other, or at ±1."""
        if isinstance(self._variables, Mapping):
            columns = {k: v.sample(size, random_state=rng) for k, v in self._variables.items()}
            return np.array([{k: v[row] for k, v in columns.items()} for row in range(size)])
        if self._permutation:
            return np.array([rng.permutation(self._n_var) for _ in range(size)])
        lower = np.where(np.isfinite(self._upper), self._upper - 2, -1)
        lower = np.where(np.isfinite(self._lower), self._lower, lower)
        upper = np.where(np.isfinite(self._upper), self._upper, lower + 2)
        if self._whole:
            lower, upper = np.ceil(lower), np.floor(upper) + 1
        X = rng.uniform(lower, upper, (size, self._n_var))
        return self.typed(np.floor(X) if self._whole else X)


def violation(out: Mapping[str, np.ndarray], row: int) -> float:
    """How far a point breaks the constraints, with pymoo's tolerance of 1e-4 for equalities."""
    G, H = (out[name][row] if name in out else None for name in "GH")
    return float(calc_cv(G, H))


def _bound(bound: Any, missing: float) -> np.ndarray:
    if bound is None or isinstance(bound, Mapping):
        return np.array(missing)
    values = np.array(bound, dtype=float)
    return np.where(np.isnan(values), missing, values)


def _allowed(kind: variable.Variable, value: Any) -> bool:
    """Whether a variable of a mixed problem may take this value."""
    if isinstance(kind, variable.Binary):
        return value in (0, 1)
    if isinstance(kind, variable.Choice):
        return any(np.array_equal(value, option) for option in kind.options)
    if not isinstance(kind, variable.BoundedVariable):
        return True
    if not isinstance(value, Real) or (isinstance(kind, variable.Integer) and value % 1):
        return False
    return bool(_bound(kind.lb, -math.inf) <= value <= _bound(kind.ub, math.inf))
