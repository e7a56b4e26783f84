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
from ..problems.icop.pareto.pieces import DEFAULT_PIECES, MAX_ICOP_OBJECTIVES, Layout
from ..problems.icop.real_only import FRONT_OPTIONS, SHAPE_OPTIONS, refuse_real_options
from ..problems.icop.shape import Shape, completed, given_shape
from ..spaces.points import Points
from .encodings.box import BoxEncoding
from .encodings.pareto import ParetoEncoding
from .encodings.registry import encoding_for
from .encodings.shaped import ShapedEncoding
from .targets import TargetMap, Targets, Tolerance

# The keywords that say which kind of ICOP to evolve. Every way to evolve an ICOP takes them all.
PROBLEM_OPTIONS = ("space", "power", "xl", "xu", "gap", "shape", *SHAPE_OPTIONS, *FRONT_OPTIONS)
DEFAULT_GAP = 0.25
SEARCH_SAMPLES = 2048
# With 0, a high condition leaves f too few directions to meet all targets. Near 1 the optimum is a
# needle in a plateau.
EVOLVED_FADE = 10.0
MIN_SPREAD = 0.01  # f's standard deviation, as a share of the value range
SAFE_SPREAD = 1.15 * MIN_SPREAD  # what the search demands, so that fresh points agree
_UNSOUND = 1e9  # above the score of any sound landscape


def problem_options(arguments: Mapping[str, Any], *further: str) -> dict[str, Any]:
    """The `PROBLEM_OPTIONS` and `further` ones from a function's `locals()`, to pass them on."""
    return {name: arguments[name] for name in (*PROBLEM_OPTIONS, *further)}


class SeedEvolution(Problem):
    """A pymoo problem whose solutions are ICOPs, and whose objective is to meet `targets`.

    A solution lies in the unit cube: the position of each seed, then the value of each but the
    first. The first seed is the optimum, with value 0; the others lie from `gap` to 1. F is the
    distance to the numeric targets in units of `tolerance`, or, for "min" and "max", to the end of
    the measure's range. A landscape that is nearly flat scores worse than any other.

    On real vectors, if any target is a number, the optimum is drawn uniformly from the inner 90% of
    each variable's range and its genes are ignored. The other seeds keep to that range too. A
    bit is set where its gene is above one half, and a permutation sorts the items by their genes.

    The arguments are those of `evolve_icop`.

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
        shape: Shape | None = None,
        condition: float | None = None,
        ruggedness: float | None = None,
        rotated: bool | None = None,
        fade: float | None = None,
        weighted: bool | None = None,
        n_obj: int = 1,
        front: str = "linear",
        n_pieces: int = DEFAULT_PIECES,
        connected: bool = True,
        n_samples: int = SEARCH_SAMPLES,
        tolerance: Tolerance = None,
    ) -> None:
        self.targets = Targets(targets, tolerance)
        self.seed = checks.random_seed(seed)
        common: dict[str, Any] = {"power": power, "xl": xl, "xu": xu, "gap": gap}
        common["off_faces"] = bool(self.targets.numbers)
        self.encoding = plain = encoding_for(space)(n_var, n_seeds, **common)
        shape = given_shape(shape, condition, ruggedness, rotated, fade)
        several = checks.integer("n_obj", n_obj, 1, MAX_ICOP_OBJECTIVES) > 1
        if not several and (front, n_pieces, connected) != ("linear", DEFAULT_PIECES, True):
            raise ValueError("front, n_pieces and connected need n_obj above 1; give n_obj too")
        if weighted is not None:
            weighted = checks.flag("weighted", weighted)
        if not isinstance(plain, BoxEncoding):
            asked = dict.fromkeys(shape.settings(), True) | {"n_obj": several}
            asked |= {"fade": shape.fade not in (None, EVOLVED_FADE), "weighted": bool(weighted)}
            refuse_real_options(plain.space.noun, [name for name in asked if asked[name]])
        elif weighted is None:
            weighted = several or not shape.euclidean
        rng = checks.problem_generator(self.stream("rotation"))
        common |= {"shape": completed(shape, plain.n_var, rng, EVOLVED_FADE), "weighted": weighted}
        if several:
            rng = checks.problem_generator(self.stream("pareto set"))
            layout = Layout.drawn(plain.n_var, n_obj, n_pieces, connected, rng)
            self.encoding = ParetoEncoding(plain.n_var, plain.n_seeds, layout, front, rng, **common)
        elif weighted or not shape.euclidean:
            self.encoding = ShapedEncoding(n_var, n_seeds, **common)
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
