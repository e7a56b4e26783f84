"""Samples of a space."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from .._util import checks


class Points(ABC):
    """Points, one per row of `X`, with their space's distance on the unit scale."""

    distance_label: ClassVar[str]  # for the axis of a plot

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    @classmethod
    def draw(cls, n_var: int, size: int, seed: int) -> Self:
        """Uniform points, spread as evenly as the space allows."""
        checks.array_size("n_samples * n_var", size * n_var)
        return cls(cls._uniform(n_var, size, seed))

    @classmethod
    def draw_in_parts(cls, n_var: int, size: int, seed: int) -> Self:
        """Uniform points whose `parts` are independent of each other."""
        return cls.draw(n_var, size, seed)

    def for_the_space(self) -> Self:
        """These uniform points, with the whole space's `dispersion` if their own is costly."""
        return self

    def take(self, rows: Any) -> Self:
        """Some of the points."""
        return type(self)(self.X[rows])

    @cached_property
    def dispersion(self) -> float:
        """The mean distance between two of the points."""
        m = len(self.X)
        return self._mean_distance(n_pairs=m * (m - 1) / 2)

    @abstractmethod
    def distance_to(self, optima: np.ndarray) -> np.ndarray:
        """From each point to the nearest row of `optima`."""

    @staticmethod
    @abstractmethod
    def _uniform(n_var: int, size: int, seed: int) -> np.ndarray: ...

    @abstractmethod
    def _mean_distance(self, n_pairs: float) -> float: ...


def parts(size: int) -> list[slice]:
    """The 4 to 16 equal parts, of 100 points or more if possible, that give standard errors."""
    count = min(max(size // 100, 4), 16)
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]
