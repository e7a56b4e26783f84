"""Real vectors in a box, with Euclidean distance in the unit cube."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any, ClassVar, Self

import numpy as np
from pymoo.core.problem import Problem

from .._numba.compiling import in_chunks
from .._util import checks
from ._vectors import euclidean_row_sums
from .base import Space
from .points import Points, parts


class Vectors(Points):
    """Real vectors. They are drawn as scrambled Sobol points; `dispersion` takes O(m**2) time."""

    distance_label = "in the unit cube"

    def __init__(self, X: np.ndarray) -> None:
        super().__init__(np.asarray(X, dtype=float))

    @classmethod
    def draw_in_parts(cls, n_var: int, size: int, seed: int) -> Self:
        checks.array_size("n_samples * n_var", size * n_var)
        sizes = [part.stop - part.start for part in parts(size)]
        seeds = np.random.SeedSequence(seed).generate_state(len(sizes), np.uint64).tolist()
        samples = [cls._uniform(n_var, m, s) for m, s in zip(sizes, seeds, strict=True)]
        return cls(np.vstack(samples))

    def for_the_space(self) -> Self:
        """The formula differs from the mean over 16,384 points by less than 1e-4."""
        self.dispersion = mean_distance_in_cube(self.X.shape[1])
        return self

    def distance_to(self, optima: np.ndarray) -> np.ndarray:
        from scipy import spatial  # slow to import

        if len(optima) == 1:
            return spatial.distance.cdist(optima, self.X)[0]
        return spatial.KDTree(optima).query(self.X)[0]

    @staticmethod
    def _uniform(n_var: int, size: int, seed: int) -> np.ndarray:
        from scipy.stats import qmc  # slow to import

        points = qmc.Sobol(n_var, rng=seed).random_base2((size - 1).bit_length())
        return np.ascontiguousarray(points[:size])

    def _mean_distance(self, n_pairs: float) -> float:
        sums = np.empty(len(self.X))
        in_chunks(partial(euclidean_row_sums, self.X, out=sums), len(sums), self.X.size)
        return float(sums.sum() / n_pairs)


@cache
def mean_distance_in_cube(n_var: int) -> float:
    """The mean distance between two uniform points of the unit cube.

    sqrt(s) is the integral of (1 - exp(-s t)) / (2 sqrt(pi) t**1.5) over t > 0, and the mean of
    exp(-s t) is a product over the variables. The trapezoid rule in log t gives twelve digits.

    Examples:
        >>> [round(mean_distance_in_cube(n_var), 10) for n_var in (1, 3)]  # 1/3, Robbins's constant
        [0.3333333333, 0.6617071823]
    """
    from scipy.special import erf  # slow to import

    step = 0.25
    t = np.exp(np.arange(-80, 60, step))
    closed = 1 - np.sqrt(np.pi / t) * erf(np.sqrt(t)) - np.expm1(-t) / t
    in_one = np.where(t > 1e-3, closed, t / 6 - t**2 / 30 + t**3 / 168)  # 1 - mean exp(-t u**2)
    in_all = -np.expm1(n_var * np.log1p(-in_one))
    return float(step * np.sum(in_all / np.sqrt(4 * np.pi * t)))


class Box(Space):
    """Real variables, each with the bounds that it has."""

    name = family = "real"
    noun = "real vectors"
    optimiser = "DE"
    several_optimiser = "NSGA2"
    points: ClassVar[type[Points]] = Vectors

    @classmethod
    def recognises(cls, problem: Problem) -> bool:
        return True

    @classmethod
    def may_be(cls, problem: Problem, found: Space) -> bool:
        return not isinstance(problem.xl, Mapping)  # With a repair, it suits any other vectors.

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(*self._finite_bounds(), (size, self.n_var))

    def check_measurable(self, name: str) -> None:
        if not (np.isfinite(self.lower).all() and np.isfinite(self.upper).all()):
            raise ValueError(
                f"measure samples a box, so {name} needs finite xl and xu; or else the attribute "
                'space = "binary" or "permutation"'
            )

    def place(self, sample: Points) -> tuple[np.ndarray, Points]:
        width = self.upper - self.lower
        X = self.lower + sample.X * width
        return X, sample if np.all(width > 0) else Vectors(self.to_unit(X))

    def to_unit(self, X: np.ndarray) -> np.ndarray:
        width = self.upper - self.lower
        return (X - self.lower) / np.where(width > 0, width, 1.0)

    def roughly_holds(self, X: np.ndarray) -> bool:
        margin = 1e-6 * (self.upper - self.lower) + 1e-12  # for a point published to six digits
        return bool(((self.lower - margin <= X) & (self.upper + margin >= X)).all())

    def _finite_bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """A missing bound is taken to lie two units from the other, or at ±1."""
        lower = np.where(np.isfinite(self.upper), self.upper - 2, -1)
        lower = np.where(np.isfinite(self.lower), self.lower, lower)
        return lower, np.where(np.isfinite(self.upper), self.upper, lower + 2)


def one_per_variable(name: str, bound: Any, n_var: int) -> np.ndarray:
    """A finite bound, given as one number or one for each variable."""
    array = checks.finite_array(name, np.atleast_1d(bound), 1)
    if len(array) not in (1, n_var):
        raise ValueError(f"{name} must be one number or {n_var}, not {len(array)}")
    return np.broadcast_to(array, n_var).copy()


def checked_bounds(xl: Any, xu: Any, n_var: int) -> tuple[np.ndarray, np.ndarray]:
    """Lower and upper bounds, one of each for every variable."""
    lower, upper = one_per_variable("xl", xl, n_var), one_per_variable("xu", xu, n_var)
    for name, bound in (("xl", lower), ("xu", upper)):
        if np.abs(bound).max() > checks.MAX_MAGNITUDE:
            raise ValueError(f"{name} must lie within ±{checks.MAX_MAGNITUDE:g}; rescale the box")
    if (lower >= upper).any():
        raise ValueError(f"xl must be below xu, but is not in variable {np.argmax(lower >= upper)}")
    return lower, upper
