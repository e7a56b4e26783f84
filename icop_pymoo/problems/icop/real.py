"""Interpolated continuous optimisation problems: Lacroix, Christie and McCall (GECCO 2017).

Equation (1) of the paper, in plain numpy:

>>> def f(x, seeds, values, power):
...     distances = np.linalg.norm(seeds - x, axis=1)
...     if distances.min() == 0:
...         return values[distances.argmin()]
...     weights = 1 / distances**power
...     return weights @ values / weights.sum()

The kernel in `_idw.py` is faster, and safe at any scale. It must give the same:

>>> for power in (1, 2, 3.7):
...     icop = ICOP.random(n_var=5, n_seeds=30, power=power, seed=1)
...     X = np.vstack([np.random.default_rng(1).random((100, 5)), icop.positions])
...     plain = [f(x, icop.positions, icop.values, power) for x in X]
...     print(np.allclose(icop.evaluate(X)[:, 0], plain, rtol=1e-13, atol=0))
True
True
True

`shape.py` has the form with conditioning, ripples and weights.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel, in_chunks
from ..._util import checks
from ...spaces._vectors import METRICS
from ...spaces.box import checked_bounds
from ..base import BenchmarkProblem, PointFunction, inherits
from ..targets import N_TARGETS, easiest_target, evenly_by_rank, geometric
from . import _idw, _shaped
from .seeds import Seeded, check_inside, checked_counts
from .shape import MAX_WEIGHT, HasShape, Shape, checked_weights, drawn_options, with_background

Metric = str | Callable[[np.ndarray, np.ndarray], float]


class ICOP(Seeded, HasShape, BenchmarkProblem):
    """A landscape interpolated from seed solutions, to be minimised.

    This is equation (1) of Lacroix, Christie and McCall (GECCO 2017): f(x) is the mean of the
    seeds' values, weighted by `1 / d(x, seed)**power`. On a seed it is that seed's value, so the
    global optima are exactly the seeds of least value. A point costs O(n_seeds * n_var).

    Args:
        positions: The seeds, one per row. They must be distinct and inside the box.
        values: The value of each seed.
        power: Any positive number. Higher powers give flatter terraces around the seeds.
        xl: The lower bounds: one number, or one per variable.
        xu: The upper bounds.
        metric: "euclidean", "manhattan", "chebyshev", or a function of two points that
            returns their distance. A problem with such a function cannot be saved.
        condition: At least 1. At power 2 it is the condition number of f's Hessian at the
            optimum, with the box scaled to the unit cube.
        ruggedness: From 0 (smooth), through about 0.7 (like Rastrigin's), to 1 (hardly a trend).
        rotated: False aligns the conditioning and the ripples with the variables.
        rotation: The orthogonal matrix whose rows are their axes; by default a fixed one.
        fade: Above 0, the conditioning fades away from the seeds: it adds at most 1 / fade of the
            mean square distance in the unit cube.
        weights: A positive factor on each seed's weight. A heavier seed has a wider basin.
        background: A weight for the highest value that is the same everywhere, like that of a
            seed at infinity. It makes f rise with the distance from all seeds.

    Examples:
        >>> problem = ICOP([[0.0], [1.0]], [0.0, 10.0])
        >>> problem.evaluate([[0.0], [0.25], [0.5]]).ravel().round(12).tolist()
        [0.0, 1.0, 5.0]
    """

    # A plain ICOP has none of these of its own, so a subclass's fingerprint does not show them.
    _shape = Shape()
    _seed_weights: np.ndarray | None = None
    _background = 0.0

    def __init__(
        self,
        positions: ArrayLike,
        values: ArrayLike,
        *,
        power: float = 2.0,
        xl: ArrayLike = 0.0,
        xu: ArrayLike = 1.0,
        metric: Metric = "euclidean",
        condition: float = 1.0,
        ruggedness: float = 0.0,
        rotated: bool = True,
        rotation: ArrayLike | None = None,
        fade: float = 0.0,
        weights: ArrayLike | None = None,
        background: float = 0.0,
    ) -> None:
        seeds = checks.finite_array("positions", positions, 2)
        n_var = checks.integer("n_var", seeds.shape[1], 1, checks.MAX_REAL_VARIABLES)
        lower, upper = checked_bounds(xl, xu, n_var)
        check_inside("positions", seeds, lower, upper)
        super().__init__(n_var=n_var, n_obj=1, xl=lower, xu=upper, vtype=float)
        self._set_seeds(seeds, values, power)
        self._metric = metric if callable(metric) else checks.choice("metric", metric, METRICS)
        axes = checks.problem_generator(0) if rotation is None else rotation
        shape = Shape.checked(n_var, condition, ruggedness, rotated, fade, axes)
        if not (shape.euclidean and shape.rotated):
            self._shape = shape
        if weights is not None and ((given := checked_weights(weights, len(seeds))) != 1).any():
            self._seed_weights = given
        if checks.number("background", background, 0.0, MAX_WEIGHT):
            self._background = float(background)
        if self._is_shaped and self._metric != "euclidean":
            raise ValueError(
                "condition, ruggedness, weights and background build on Euclidean distance; leave "
                "out either them or metric"
            )
        if callable(metric):
            for row in range(len(seeds)):
                if np.flatnonzero(self._distances(seeds[row]) == 0).tolist() != [row]:
                    raise ValueError(
                        "metric must be zero from a seed to itself and to no other seed, but is "
                        f"not for row {row} of positions"
                    )

    @classmethod
    def random(
        cls,
        n_var: int,
        n_seeds: int,
        *,
        seed: int | None = None,
        power: float = 2.0,
        xl: ArrayLike = 0.0,
        xu: ArrayLike = 1.0,
        metric: Metric = "euclidean",
        condition: float = 1.0,
        ruggedness: float = 0.0,
        rotated: bool = True,
        fade: float = 0.0,
        weighted: bool = False,
        background: float = 0.0,
    ) -> Self:
        """An ICOP whose seeds are uniform in the box, with values uniform in [0, 1].

        The rotation is uniform too, and with `weighted` the weights are log-uniform from 0.1 to
        10. One `seed` gives the same seeds and values under every shape.
        """
        n_var, n_seeds = checked_counts(n_var, n_seeds)
        rng = checks.problem_generator(seed)
        positions = rng.uniform(*checked_bounds(xl, xu, n_var), size=(n_seeds, n_var))
        values = rng.random(n_seeds)
        options = drawn_options(n_var, n_seeds, condition, ruggedness, rotated, fade, weighted, rng)
        if background != 0:
            options["background"] = background
        return cls(positions, values, power=power, xl=xl, xu=xu, metric=metric, **options)

    @property
    def metric(self) -> Metric:
        """The distance d."""
        return self._metric

    @property
    def weights(self) -> np.ndarray:
        """The factor on each seed's weight."""
        weights = self._seed_weights
        return checks.read_only(np.ones(len(self._values)) if weights is None else weights)

    @property
    def _is_shaped(self) -> bool:
        return not self._shape.euclidean or self._seed_weights is not None or self._background > 0

    def settings(self) -> dict[str, Any]:
        settings = {
            **super().settings(),
            "xl": self.xl.tolist(),
            "xu": self.xu.tolist(),
            "metric": self._metric,
            **self._shape.settings(),
        }
        if self._seed_weights is not None:
            settings["weights"] = self._seed_weights.tolist()
        if self._background:
            settings["background"] = self._background
        return settings

    def definition(self) -> dict[str, Any]:
        if callable(self._metric):
            raise ValueError(
                "an ICOP with a callable metric cannot be saved, because files hold data only; "
                "store its positions and values yourself, or use a named metric"
            )
        return super().definition()

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        X = np.atleast_2d(self._points(X))  # The kernel trusts the width.
        out["F"] = f = np.full(len(X), np.nan)
        if callable(self._metric):
            values = for_kernel(self._values)
            for i in np.flatnonzero(np.isfinite(X).all(axis=1)):
                _idw.from_distances(self._distances(X[i])[None], values, self._power, f[i : i + 1])
            return
        kernel, arguments = self._kernel()

        def fill(start: int, stop: int) -> None:
            kernel(for_kernel(X[start:stop]), *arguments, f[start:stop])

        in_chunks(fill, len(X), self._positions.size)

    def _targets(self, optimum: float, precision: float) -> np.ndarray | None:
        """Half lead down into the optimum's basin, and half tell the decoys apart."""
        if not inherits(self, ICOP, ["_evaluate"]):
            return None
        levels, easiest = np.unique(self.values)[1:], easiest_target(self)
        n_decoys = N_TARGETS // 2
        height = np.min(levels, initial=easiest) - optimum
        basin = geometric(optimum, precision, height, N_TARGETS - n_decoys + 1)[:-1]
        decoys = evenly_by_rank(levels[levels < easiest], n_decoys) + precision
        return np.unique([*basin, optimum + precision, *decoys])

    def _point_function(self) -> PointFunction | None:
        if callable(self._metric):
            return None
        kernel, arguments = self._kernel()
        X, f = np.empty((1, self.n_var)), np.empty(1)
        arguments = (X, *arguments, f)

        def at(x: list[float]) -> float:
            X[0] = x
            kernel(*arguments)
            return f.item()

        return at

    def _kernel(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """The kernel, and its arguments between the points and the output."""
        seeds = for_kernel(self._positions)
        if not self._is_shaped:
            metric = METRICS.index(self._metric)
            return _idw.evaluate, (seeds, for_kernel(self._values), self._power, metric)
        values, weights = with_background(self._values, self.weights, self._background)
        bounds = (np.full(self.n_var, bound, float) for bound in (self.xl, self.xu))
        return _shaped.evaluate, (
            seeds,
            values,
            weights,
            self._power,
            self._shape.geometry(*bounds),
        )

    def _distances(self, x: np.ndarray) -> np.ndarray:
        assert callable(self._metric)
        point = checks.read_only(x)
        distances = np.array([float(self._metric(point, seed)) for seed in self.positions])
        valid = (distances >= 0) & np.isfinite(distances)
        if not valid.all():
            raise ValueError(
                f"metric must return a finite distance of at least 0, but gave "
                f"{distances[~valid][0]} from a point to seed {np.argmin(valid)}"
            )
        return distances
