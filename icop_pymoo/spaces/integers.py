"""Whole numbers in a box."""

from typing import Any, ClassVar

import numpy as np
from pymoo.core.problem import Problem

from .base import vtype_kind
from .box import Box, Vectors
from .points import Points


class GridPoints(Vectors):
    """Points of a grid. Equal distances tie, though scaling has rounded them apart."""

    def distance_to(self, optima: np.ndarray) -> np.ndarray:
        return super().distance_to(optima).round(11)  # Rounding errors lie some digits further.


class Integers(Box):
    """Variables with an integer `vtype`."""

    name = "integer"
    noun = "integer vectors"
    optimiser = "GA(repair=RoundingRepair())"
    several_optimiser = "NSGA2(repair=RoundingRepair())"
    dtype: ClassVar[type] = int
    discrete = True

    def __init__(self, n_var: int, lower: Any = None, upper: Any = None) -> None:
        super().__init__(n_var, lower, upper)
        self.lower, self.upper = np.ceil(self.lower), np.floor(self.upper)

    @classmethod
    def recognises(cls, problem: Problem) -> bool:
        return vtype_kind(problem) in "iu"

    def holds(self, X: np.ndarray) -> np.ndarray:
        return super().holds(X) & is_whole(X)

    def checked(self, name: str, table: np.ndarray) -> np.ndarray:
        if not (whole := is_whole(table)).all():
            raise ValueError(f"{name} must hold whole numbers, but row {whole.argmin()} does not")
        return self.typed(table)

    def unsuitable(self, X: np.ndarray) -> str | None:
        return None if is_whole(X).all() else "is real-valued, and has no repair that rounds"

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        lower, upper = self._finite_bounds()
        return self.typed(np.floor(rng.uniform(lower, upper + 1, (size, self.n_var))))

    def place(self, sample: Points) -> tuple[np.ndarray, Points]:
        X = self.typed(self.lower + np.floor(sample.X * (self.upper - self.lower + 1)))
        return X, GridPoints(self.to_unit(X))


def is_whole(X: np.ndarray) -> np.ndarray:
    """Whether each row holds only whole numbers."""
    if X.dtype.kind != "f":
        return np.ones(X.shape[:-1], dtype=bool)
    return (X.round() == X).all(axis=-1)
