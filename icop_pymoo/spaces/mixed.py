"""pymoo's mixed variables: a point is a mapping of names to values."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from pymoo.core import variable
from pymoo.core.problem import Problem

from .base import Space, as_bound


class Mixed(Space):
    """The variables that a problem declares one by one, with `vars=`."""

    name = "mixed"
    noun = "mixed variables"
    optimiser = "MixedVariableGA"
    several_optimiser = "MixedVariableGA(survival=RankAndCrowding())"
    family = "real"
    _variables: Mapping[str, variable.Variable]

    @classmethod
    def of(cls, problem: Problem) -> Self:
        if not cls.recognises(problem):
            raise ValueError(f"{problem.name()} declares mixed variables, so it needs vars=")
        space = super().of(problem)
        space._variables = problem.vars
        return space

    @classmethod
    def recognises(cls, problem: Problem) -> bool:
        variables = getattr(problem, "vars", None)
        return isinstance(variables, Mapping) and any(
            isinstance(each, variable.Variable) for each in variables.values()
        )

    def contains(self, x: Any) -> bool:
        if not isinstance(x, Mapping):
            return super().contains(x)
        return all(_allowed(kind, x.get(name)) for name, kind in self._variables.items())

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        columns = {k: kind.sample(size, random_state=rng) for k, kind in self._variables.items()}
        return np.array([{k: column[row] for k, column in columns.items()} for row in range(size)])

    def check_measurable(self, name: str) -> None:
        raise ValueError(
            f"{name} has mixed variables (vars=), and the measures need one distance between "
            "points; measure a problem over real or integer vectors, bit strings or permutations"
        )


def _allowed(kind: variable.Variable, value: Any) -> bool:
    """Whether a variable may take this value."""
    if isinstance(kind, variable.Binary):
        return value in (0, 1)
    if isinstance(kind, variable.Choice):
        return any(np.array_equal(value, option) for option in kind.options)
    if not isinstance(kind, variable.BoundedVariable):
        return True
    if not isinstance(value, Real) or (isinstance(kind, variable.Integer) and value % 1):
        return False
    return bool(as_bound(kind.lb, -math.inf) <= value <= as_bound(kind.ub, math.inf))
