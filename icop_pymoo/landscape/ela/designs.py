"""The samples on which ELA features are defined: Latin hypercubes of 250 points per variable."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from ..._util import checks
from ...spaces.box import Vectors
from .models import MAX_VARIABLES, Model

POINTS_PER_VARIABLE = 250
_LEAST_FOR_ERRORS = 3  # designs from which a standard error is taken
_MOST = 32  # designs in one sample
_NEIGHBOURS = 128  # that the smooth features look at


class Design:
    """Points, and what the features need of them whatever their values."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self._models: dict[tuple[bool, bool], Model] = {}

    def model(self, squares: bool, products: bool) -> Model:
        """One of the four regression models."""
        if (squares, products) not in self._models:
            self._models[squares, products] = Model(self.X, squares, products)
        return self._models[squares, products]

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each point's nearest others, from the nearest on, and the distances."""
        rows, distances, count = [], [], min(_NEIGHBOURS, len(self.X) - 1)
        for part in np.array_split(self.X, max(len(self.X) // POINTS_PER_VARIABLE, 1)):
            table = cdist(part, self.X)
            near = np.argpartition(table, count, axis=1)[:, : count + 1]
            order = np.take_along_axis(table, near, axis=1).argsort(axis=1)[:, 1:]  # not itself
            rows.append(np.take_along_axis(near, order, axis=1))
            distances.append(np.take_along_axis(table, rows[-1], axis=1))
        return np.vstack(rows), np.vstack(distances)


class Designs(Vectors):
    """Independent designs, one below the other. Together they are a uniform sample."""

    @classmethod
    def draw(cls, n_var: int, size: int, seed: int, least: int = 1) -> Self:
        """As many designs as come nearest to `size` points, but at `least` so many."""
        check_dimension(n_var)
        rng, m = np.random.default_rng(seed), POINTS_PER_VARIABLE * n_var
        most = min(_MOST, checks.MAX_ARRAY // (2 * n_var**2) ** 2)  # Each keeps its models.
        count = max(min(round(size / m), most), least)
        strata = rng.permuted(np.broadcast_to(np.arange(m)[:, None], (count, m, n_var)), axis=1)
        return cls(((strata + rng.random(strata.shape)) / m).reshape(-1, n_var).copy())

    @classmethod
    def draw_in_parts(cls, n_var: int, size: int, seed: int) -> Self:
        return cls.draw(n_var, size, seed, _LEAST_FOR_ERRORS)

    @cached_property
    def designs(self) -> list[Design]:
        """The sample, split into its designs."""
        count = len(self.X) // (POINTS_PER_VARIABLE * self.X.shape[1])
        return [Design(X) for X in np.split(self.X, count)]


def check_dimension(n_var: int) -> None:
    """Refuse more variables than the largest model can have."""
    checks.integer("the number of variables, for ELA features,", n_var, 1, MAX_VARIABLES)
