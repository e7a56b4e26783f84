"""The search space of ICOPs, as a pymoo problem."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks
from .._workers.isolation import random_stream
from ..landscape.ela.designs import Designs
from ..landscape.features import MIN_SAMPLES
from ..problems.base import BenchmarkProblem
from ..problems.icop.pareto.pieces import DEFAULT_PIECES
from ..spaces.points import Points
from .encodings.base import DEFAULT_GAP
from .encodings.registry import DEFAULT_FADE, make_encoding
from .targets import TargetMap, Targets, Tolerance

DEFAULT_SAMPLES = 2048
MIN_SPREAD = 0.01  # f's standard deviation, as a share of the value range
SAFE_SPREAD = 1.15 * MIN_SPREAD  # what the search demands, so that fresh points agree
_UNSOUND = 1e9  # above the score of any sound landscape


class SeedEvolution(Problem):
    """A pymoo problem whose solutions are ICOPs, and whose objective is to meet `targets`.

    A solution lies in the unit cube: the position of each seed, then the value of each but the
    first. The first seed is the optimum, with value 0; the others lie from `gap` to 1. F is the
    distance to the numeric targets in tolerances, or, for "min" and "max", the distance to the end
    of the measure's range. A landscape that is nearly flat scores worse than any other.

    On real vectors, if any target is a number, the optimum is drawn uniformly from the inner 90% of
    each variable's range and its genes are ignored. The other seeds keep to that range too.

    Args:
        n_var: The dimension of the ICOPs.
        n_seeds: Their number of seeds, at least 2.
        targets: Maps "fdc", "il", "dm" or a `Measure` to "min", "max" or a number. In a mix the
            numbers are constraints, and the extremes are sought within them. An ELA feature's name
            maps to a number.
        seed: The random seed of the sample on which candidates are measured.
        space: "real", "binary" or "permutation". A bit is set where its number is above one half,
            and a permutation lists the items in the order of their numbers.
        power: The power of the ICOPs.
        xl: The lower bounds of the ICOPs.
        xu: Their upper bounds.
        gap: The optimum's least lead over the next seed, as a share of the value range.
        condition: As for `ICOP`. A shape needs real vectors.
        ruggedness: As for `ICOP`.
        rotated: As for `ICOP`. `seed` decides the rotation.
        fade: As for `ICOP`. With 0 the conditioning holds everywhere, and fewer targets can be met.
        weighted: Whether further genes hold a weight for each seed, and the background. By default
            they do if there is conditioning, ruggedness or more than one objective.
        n_obj: From 2 to 5, the solutions are `MultiObjectiveICOP`s with `n_seeds` decoys, and the
            targets are for their `excess`. The Pareto set is drawn, and takes the optimum's part.
        front: As for `MultiObjectiveICOP.random`.
        n_pieces: As for `MultiObjectiveICOP.random`.
        connected: As for `MultiObjectiveICOP.random`.
        n_samples: The size of the sample.
        tolerance: How near a numeric target counts as met: one number, or one per measure.
            By default 0.03 for FDC, 0.02 for IL and DM, and 2% of the range for your own. The
            manual lists those of the ELA features.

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
        condition: float = 1.0,
        ruggedness: float = 0.0,
        rotated: bool = True,
        fade: float = DEFAULT_FADE,
        weighted: bool | None = None,
        n_obj: int = 1,
        front: str = "linear",
        n_pieces: int = DEFAULT_PIECES,
        connected: bool = True,
        n_samples: int = DEFAULT_SAMPLES,
        tolerance: Tolerance = None,
    ) -> None:
        self.targets = Targets(targets, tolerance)
        self.seed = checks.random_seed(seed)
        self.encoding = make_encoding(
            n_var,
            n_seeds,
            self.seed,
            space=space,
            power=power,
            xl=xl,
            xu=xu,
            gap=gap,
            condition=condition,
            ruggedness=ruggedness,
            rotated=rotated,
            fade=fade,
            weighted=weighted,
            n_obj=n_obj,
            front=front,
            n_pieces=n_pieces,
            connected=connected,
            off_faces=bool(self.targets.numbers),
        )
        for measure in self.targets.measures.values():
            measure.check_target(self.encoding.space)
        self.n_samples = checks.integer("n_samples", n_samples, MIN_SAMPLES, checks.MAX_SAMPLES)
        super().__init__(n_var=self.encoding.n_genes, n_obj=1, xl=0.0, xu=1.0, vtype=float)
        self.sample = self.draw("fit", self.n_samples)
        self.draw_optimum(attempt=0)

    def draw_optimum(self, attempt: int) -> None:
        """Draw the genes that `with_optimum` puts in."""
        rng = np.random.default_rng(self.stream(f"optimum {attempt}"))
        self._optimum = rng.random(self.encoding.n_var)

    def with_optimum(self, x: np.ndarray) -> np.ndarray:
        """A solution as the encoding takes it: with the drawn optimum, where that applies."""
        genes = np.array(x, dtype=float)
        if self.encoding.margin:
            genes[self.encoding.optimum_genes] = self._optimum
        return genes

    def stream(self, purpose: str) -> int:
        """An independent random seed for each purpose."""
        return random_stream(self.seed, purpose)

    def draw(self, purpose: str, size: int) -> Points:
        """A sample that is independent of those for other purposes."""
        kind = Designs if self.targets.on_designs else self.encoding.space.points
        return kind.draw(self.encoding.n_var, size, self.stream(purpose)).for_the_space()

    def decode(self, x: ArrayLike) -> BenchmarkProblem:
        """The ICOP that a solution stands for. Its values run from 0 to 1."""
        genes = np.asarray(x, dtype=float)
        if genes.shape not in ((self.n_var,), (1, self.n_var)) or not np.isfinite(genes).all():
            raise ValueError(
                f"decode takes one solution of {self.n_var} finite numbers, such as res.X, not "
                f"an array of shape {genes.shape}"
            )
        return self.encoding.decode(self.with_optimum(genes.ravel()))

    def judge(self, x: np.ndarray, points: Points) -> tuple[float, Mapping[str, float]]:
        """The score of genes on a sample, and their targeted measures (none if f is too flat)."""
        if not np.isfinite(x).all():
            return math.inf, {}
        landscape = self.encoding.landscape(x, points)
        centred = landscape.f - landscape.f.sum() / len(landscape.f)  # quicker than `std`
        if (spread := math.sqrt(centred @ centred / len(centred))) < SAFE_SPREAD:
            return _UNSOUND * (2 - spread / SAFE_SPREAD), {}
        values = {name: m.of(landscape) for name, m in self.targets.measures.items()}
        score = self.targets.score(values)
        return (score if score < _UNSOUND else _UNSOUND), values

    def _evaluate(self, X: Any, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.array([self.judge(self.with_optimum(x), self.sample)[0] for x in X])
