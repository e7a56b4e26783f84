"""The definitions of the eight features. They are pflacco's, on f scaled to [0, 1].

So quad_w_interact has all pair products of x and x**2. orivex's model of that name is smaller.
"""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import one_thread
from ..._util import checks
from .._correlation import pearson
from .._nearest_better import nearest_better
from ..base import landscape_of
from .designs import POINTS_PER_VARIABLE, Design, check_dimension
from .models import terms_of

SKEWNESS, FITNESS_STD = "ela_distr.skewness", "fitness_distance.fitness_std"
SD_RATIO, NB_FITNESS = "nbc.nn_nb.sd_ratio", "nbc.nb_fitness.cor"
# Whether each model has the squares of x, and the pair products.
MODELS = {
    "ela_meta.lin_simple.adj_r2": (False, False),
    "ela_meta.lin_w_interact.adj_r2": (False, True),
    "ela_meta.quad_simple.adj_r2": (True, False),
    "ela_meta.quad_w_interact.adj_r2": (True, True),
}
NAMES = (SKEWNESS, FITNESS_STD, SD_RATIO, NB_FITNESS, *MODELS)
_SHORT = ("skew", "best", "ratio", "cor", "lin", "linx", "quad", "quadx")
SHORT_NAMES = dict(zip(NAMES, _SHORT, strict=True))  # in the names of problems, and on a terminal
_LEAST_POINTS = 15  # Their best tenth rounds to two, which have a standard deviation.


def ela_features(X: ArrayLike, f: ArrayLike) -> dict[str, float]:
    """Eight features of exploratory landscape analysis (ELA), under the names that flacco uses.

    They are those of Prager et al. (FOGA 2023), and need no optimum. f is scaled to [0, 1], and a
    flat sample gives NaN for all. The features depend on the sample: published figures are for a
    Latin hypercube of 250 points per variable, which `measure(problem, measures="ela")` draws. The
    time is O(m**2 d + m d**4) for m points in d dimensions.

    Args:
        X: Real points, one per row, used as given. At least 2 d**2 + d + 2 are needed.
        f: Their values, to be minimised.

    Examples:
        >>> X = np.random.default_rng(1).random((500, 2))
        >>> features = ela_features(X, X[:, 0] * X[:, 1])
        >>> round(features["ela_meta.lin_w_interact.adj_r2"], 9)
        1.0
    """
    landscape = landscape_of(X, f, "real", least=1)
    n, n_var = landscape.points.X.shape
    check_dimension(n_var)
    checks.integer("the number of points", n, 1, checks.MAX_SAMPLES)
    n_terms = len(terms_of(n_var, squares=True, products=True).first)
    if n < (least := max(n_terms + 1, _LEAST_POINTS)):
        cause = "fitness_std needs two in the best tenth"
        if least > _LEAST_POINTS:
            cause = f"the model of quad_w_interact has {n_terms} terms"
        raise ValueError(
            f"the ELA features need at least {least} points in {n_var} dimensions, since {cause}; "
            f"there are {n}, and {POINTS_PER_VARIABLE * n_var} are usual"
        )
    return Sample(Design(landscape.points.X), landscape.f).features(NAMES)


def best_tenth(f: np.ndarray) -> np.ndarray:
    """The rows of the least tenth of the values."""
    count = round(0.1 * len(f))
    return np.argpartition(f, count - 1)[:count]


class Sample:
    """A design with its values."""

    def __init__(self, design: Design, f: np.ndarray) -> None:
        self.design, self._f = design, f
        low, high = f.min() / 2, f.max() / 2  # Halved, so that their difference is finite.
        self._scaled = (f / 2 - low) / (high - low) if low < high else None

    def features(self, names: Iterable[str]) -> dict[str, float]:
        with one_thread():  # The last digits would depend on the number of threads.
            return {name: self._feature(name) for name in names}

    def _feature(self, name: str) -> float:
        if (f := self._scaled) is None:
            return math.nan
        centred = f - f.mean()
        if name in MODELS:
            model = self.design.model(*MODELS[name])
            residuals = model.residuals(centred)
            return float(1 - model.adjustment * (residuals @ residuals) / (centred @ centred))
        if name == SKEWNESS:
            squares = centred * centred
            return float(np.mean(squares * centred) / (squares.sum() / (len(f) - 1)) ** 1.5)
        if name == FITNESS_STD:
            return float(f[best_tenth(f)].std(ddof=1))
        to_nearest, to_better, better = self._nearest_better
        if name == SD_RATIO:
            spread = np.where(better < 0, to_nearest, to_better).std()
            return float(to_nearest.std() / spread) if spread else math.nan
        return pearson(f.copy(), np.bincount(better[better >= 0], minlength=len(f)).astype(float))

    @cached_property
    def _nearest_better(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # Scaling by a power of two changes no digit, and keeps the squares within range.
        X = self.design.X
        return nearest_better(np.ldexp(X, -np.frexp(abs(X).max())[1]), self._f.copy())
