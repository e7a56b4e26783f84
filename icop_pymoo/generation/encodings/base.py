"""The layout of the genes, which all spaces share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..._util import checks
from ...landscape.base import Landscape
from ...problems.base import BenchmarkProblem
from ...spaces.base import Space
from ...spaces.box import checked_bounds
from ...spaces.points import Points

MAX_GENES = 200_000  # of positions. DE holds 50 solutions and their offspring in memory.


class Seeds(NamedTuple):
    """A row of genes and a value for each seed; or the gradient of a loss in those."""

    positions: np.ndarray
    values: np.ndarray
    log_weights: np.ndarray = np.empty(0)  # if they have genes: the seeds', then the background's


class Encoding(ABC):
    """ICOPs of one size as points of the unit cube.

    The genes are `n_var` for the position of each seed, and then one for the value of each seed but
    the first. The first is the optimum, with value 0. The others lie from `gap` to 1. With
    `off_faces`, all seeds keep a `margin` from the cube's faces.
    """

    space: ClassVar[type[Space]]
    default_seeds: ClassVar[int] = 30  # where the user gives no number
    de_variant: ClassVar[str] = "DE/rand/1/bin"  # with `de_crossover`, what searched it best
    de_crossover: ClassVar[float] = 0.9
    max_variables: ClassVar[int] = checks.MAX_REAL_VARIABLES
    face_margin: ClassVar[float] = 0.0  # Only a box has faces.

    def __init__(
        self, n_var: int, n_seeds: int, power: float, xl: Any, xu: Any, gap: float, off_faces: bool
    ) -> None:
        self.n_var = checks.integer("n_var", n_var, 1, self.max_variables)
        self.n_seeds = checks.integer("n_seeds", n_seeds, 2, checks.MAX_SEEDS)
        n_positions = checks.integer("n_seeds * n_var", self.n_seeds * self.n_var, 1, MAX_GENES)
        self.power = checks.positive("power", power)
        self.xl, self.xu = checked_bounds(xl, xu, self.n_var)
        self.gap = checks.number("gap", gap, 0.01, 1.0)
        self.margin = self.face_margin if off_faces else 0.0
        self.n_genes = n_positions + self.n_seeds - 1
        self.optimum_genes = slice(0, self.n_var)
        self.position_genes = slice(0, n_positions)
        self.value_genes = slice(n_positions, self.n_genes)
        self._check()
        if self.space.discrete and (self.xl.any() or (self.xu != 1).any()):
            raise ValueError(f"xl and xu do not apply to space={self.space.name!r}; leave them out")

    @classmethod
    def seeds_for(cls, n_var: int) -> int:
        """The number of seeds with which a suite is extended: fewer in a small space."""
        return cls.default_seeds

    def split(self, x: np.ndarray) -> Seeds:
        """The positions in the unit cube, and the values. The highest is not yet made 1."""
        if x.shape != (self.n_genes,):
            raise ValueError(f"a solution has {self.n_genes} numbers, not the shape {x.shape}")
        genes = x[self.position_genes].reshape(self.n_seeds, self.n_var)
        positions = self.margin + (1 - 2 * self.margin) * genes
        others = self.gap + (1 - self.gap) * x[self.value_genes]
        return Seeds(positions, np.concatenate([[0.0], others]))

    def to_genes(self, gradient: Seeds) -> np.ndarray:
        """The gradient in the genes, from that in what `split` gives."""
        by_positions = gradient.positions.ravel() * (1 - 2 * self.margin)
        return np.concatenate([by_positions, gradient.values[1:] * (1 - self.gap)])

    def decode(self, x: np.ndarray) -> BenchmarkProblem:
        """The ICOP that the genes stand for. Its values run from 0 to 1."""
        return self._problem(self._normalised(x))

    def landscape(self, x: np.ndarray, points: Points) -> Landscape:
        """The ICOP's values on a sample, without the cost of building the problem."""
        return self._landscape(self._normalised(x), points)

    def _normalised(self, x: np.ndarray) -> Seeds:
        seeds = self.split(x.clip(0, 1))
        return seeds._replace(values=seeds.values / seeds.values.max())

    def _check(self) -> None:  # noqa: B027 (a box has room for any)
        """Refuse more seeds than this space has points."""

    @abstractmethod
    def _problem(self, seeds: Seeds) -> BenchmarkProblem: ...

    @abstractmethod
    def _landscape(self, seeds: Seeds, points: Points) -> Landscape: ...
