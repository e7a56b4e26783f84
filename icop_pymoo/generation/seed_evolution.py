"""The search space of ICOPs, as a pymoo problem."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .. import _checks
from ..landscape.features import MIN_SAMPLES
from ..landscape.own import Landscape
from ..problems import _bits, _idw
from ..problems.binary_icop import BinaryICOP
from ..problems.icop import ICOP
from ..problems.seeds import box
from ..spaces.points import Points
from .targets import TargetMap, Targets, Tolerance

DEFAULT_GAP = 0.25
DEFAULT_SAMPLES = 2048
MIN_SPREAD = 0.01  # f's standard deviation, as a share of the value range
SAFE_SPREAD = 1.15 * MIN_SPREAD  # what the search demands, so that fresh points agree
MAX_GENES = 200_000
_UNSOUND = 1e9  # above the score of any sound landscape


class SeedEvolution(Problem):
    """A pymoo problem whose solutions are ICOPs, and whose objective is to meet `targets`.

    A solution lies in the unit cube: the position of each seed, then the value of each but the
    first. The first seed is the optimum, with value 0; the others lie from `gap` to 1. F is the
    distance to the numeric targets in tolerances, or, for "min" and "max", the distance to the end
    of the measure's range. A landscape that is nearly flat scores worse than any other.

    Args:
        n_var: The dimension of the ICOPs.
        n_seeds: Their number of seeds, at least 2.
        targets: Maps "fdc", "il", "dm" or a `Measure` to "min", "max" or a number. In a mix the
            numbers are constraints, and the extremes are sought within them.
        seed: The random seed of the sample on which candidates are measured.
        space: "real" or "binary".
        power: The power of the ICOPs.
        xl: The lower bounds of the ICOPs.
        xu: Their upper bounds.
        gap: The optimum's least lead over the next seed, as a share of the value range.
        n_samples: The size of the sample.
        tolerance: How near a numeric target counts as met: one number, or one per measure.
            By default 0.03 for FDC, 0.02 for IL and DM, and 2% of the range for your own.

    Examples:
        >>> from pymoo.algorithms.soo.nonconvex.de import DE
        >>> from pymoo.optimize import minimize
        >>> search = SeedEvolution(2, 5, {"fdc": "max"}, seed=1)
        >>> search.decode(minimize(search, DE(), ("n_gen", 3), seed=1).X).positions.shape
        (5, 2)
    """

    def __init__(
        self,
        n_var: int,
        n_seeds: int,
        targets: TargetMap,
        *,
        seed: int | None = None,
        space: str = "real",
        power: float = 2.0,
        xl: ArrayLike = 0.0,
        xu: ArrayLike = 1.0,
        gap: float = DEFAULT_GAP,
        n_samples: int = DEFAULT_SAMPLES,
        tolerance: Tolerance = None,
    ) -> None:
        self.dimension = _checks.integer("n_var", n_var, 1, _checks.MAX_REAL_VARIABLES)
        self.n_seeds = _checks.integer("n_seeds", n_seeds, 2, _checks.MAX_SEEDS)
        _checks.integer("n_seeds * n_var", self.n_seeds * self.dimension, 1, MAX_GENES)
        self.targets = Targets(targets, tolerance)
        self.binary = _checks.choice("space", space, ["real", "binary"]) == "binary"
        self.power = _checks.positive("power", power)
        self.box = box(xl, xu, self.dimension)
        self.gap = _checks.number("gap", gap, 0.01, 1.0)
        self.n_samples = _checks.integer("n_samples", n_samples, MIN_SAMPLES, _checks.MAX_SAMPLES)
        self.seed = _checks.random_seed(seed)
        if self.binary:
            self._check_binary()
        n_genes = self.n_seeds * (self.dimension + 1) - 1
        super().__init__(n_var=n_genes, n_obj=1, xl=0.0, xu=1.0, vtype=float)
        width = self.box[1] - self.box[0]
        self.shape = width / width.max()  # f sees the box's proportions, the measures do not
        self.sample = self.draw("fit", self.n_samples)

    def _check_binary(self) -> None:
        if "dm" in self.targets.measures:
            raise ValueError("DM hardly moves on bit strings; target fdc or il there")
        if self.n_seeds > 2**self.dimension:
            raise ValueError(f"{self.dimension} bits cannot hold {self.n_seeds} distinct seeds")
        if self.box[0].any() or (self.box[1] != 1).any():
            raise ValueError("xl and xu do not apply to space='binary'; leave them out")

    def stream(self, purpose: str) -> int:
        """An independent random seed for each purpose."""
        words = np.random.SeedSequence([self.seed, *purpose.encode()]).generate_state(1, np.uint64)
        return int(words[0])

    def draw(self, purpose: str, size: int) -> Points:
        """A sample that is independent of those for other purposes."""
        if self.binary:
            return Points.uniform(self.dimension, size, self.stream(purpose), self.binary)
        return Points.even(self.dimension, size, self.stream(purpose))

    def split(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The seeds' positions in the unit cube, and their values, the highest not yet made 1."""
        if x.shape != (self.n_var,):
            raise ValueError(f"a solution has {self.n_var} numbers, not the shape {x.shape}")
        cut = self.n_seeds * self.dimension
        values = np.concatenate([[0.0], self.gap + (1 - self.gap) * x[cut:]])
        return x[:cut].reshape(self.n_seeds, self.dimension), values

    def decode(self, x: ArrayLike) -> ICOP | BinaryICOP:
        """The ICOP that a solution stands for. Its values run from 0 to 1."""
        genes = np.asarray(x, dtype=float)
        if genes.shape not in ((self.n_var,), (1, self.n_var)) or not np.isfinite(genes).all():
            raise ValueError(
                f"decode takes one solution of {self.n_var} finite numbers, such as res.X, not "
                f"an array of shape {genes.shape}"
            )
        unit, values = self.split(genes.ravel().clip(0, 1))
        values /= values.max()
        if self.binary:
            return BinaryICOP(_distinct_bits(unit > 0.5), values, power=self.power)
        xl, xu = self.box
        positions = _distinct_points((xl + unit * (xu - xl)).clip(xl, xu), xl, xu)
        return ICOP(positions, values, power=self.power, xl=xl, xu=xu)

    def landscape(self, x: np.ndarray, points: Points) -> Landscape:
        """A solution's values on a sample, without the cost of building its problem."""
        unit, values = self.split(x.clip(0, 1))
        values /= values.max()
        if self.binary:
            seeds = _distinct_bits(unit > 0.5)
            objective = _bits.objective(_bits.INTERPOLATED, values, seeds, power=self.power)
            return Landscape(points, _bits.evaluate(objective, points.packed), seeds[:1])
        f = np.empty(len(points.X))
        X = points.X if self.shape.min() == 1 else points.X * self.shape
        _idw.evaluate(X, unit * self.shape, values, self.power, _idw.EUCLIDEAN, f)
        return Landscape(points, f, unit[:1])

    def judge(self, x: np.ndarray, points: Points) -> tuple[float, Mapping[str, float]]:
        """A solution's score on a sample, and its targeted measures (none if it is too flat)."""
        if not np.isfinite(x).all():
            return math.inf, {}
        landscape = self.landscape(x, points)
        if (spread := float(landscape.f.std())) < SAFE_SPREAD:
            return _UNSOUND * (2 - spread / SAFE_SPREAD), {}
        values = {name: m.of(landscape) for name, m in self.targets.measures.items()}
        score = self.targets.score(values)
        return (score if score < _UNSOUND else _UNSOUND), values

    def _evaluate(self, X: Any, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.array([self.judge(x, self.sample)[0] for x in np.asarray(X, dtype=float)])


def _distinct_points(positions: np.ndarray, xl: np.ndarray, xu: np.ndarray) -> np.ndarray:
    """Move seeds that coincide apart, by about a billionth of the box."""
    seen: set[bytes] = set()
    rng = np.random.default_rng(0)
    for position in positions:
        reach = 1e-9
        while (key := (position + 0).tobytes()) in seen:
            if reach > 1e6:
                raise ValueError("the box holds too few distinct floats for the seeds; widen it")
            position[:] = (position + reach * (xu - xl) * rng.uniform(-1, 1, len(xl))).clip(xl, xu)
            reach *= 2
        seen.add(key)
    return positions


def _distinct_bits(positions: np.ndarray) -> np.ndarray:
    """Move each repeated seed to a free string nearby."""
    seen: set[bytes] = set()
    for position in positions:
        step = 0
        while (key := position.tobytes()) in seen:
            step += 1  # A Gray code, which visits every string.
            position[(step & -step).bit_length() - 1] ^= True
        seen.add(key)
    return positions
