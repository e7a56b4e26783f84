"""ICOPs with several objectives, whose Pareto set, front and hypervolume are exact.

All objectives share the weights of equation (1). Beside the decoys, the seeds are pieces, on which
the values run over the unit simplex. For two objectives, where those are segments, in plain numpy:

>>> def F(x, icop):
...     (a, b), (at_a, at_b) = icop.pieces.swapaxes(0, 1), icop.piece_values.swapaxes(0, 1)
...     t = (((x - a) * (b - a)).sum(axis=1) / ((b - a) ** 2).sum(axis=1)).clip(0, 1)[:, None]
...     seeds = np.vstack([a + t * (b - a), icop.positions])
...     values = np.vstack([at_a + t * (at_b - at_a), icop.values])
...     weights = 1 / np.linalg.norm(seeds - x, axis=1) ** icop.power
...     return (weights @ values / weights.sum()) ** EXPONENTS[icop.front]

Each decoy's values sum to more than 1. So before the exponent, F sums to 1 on the pieces and to
more everywhere else. The kernels in `_pieces.py` must give the same:

>>> X = np.random.default_rng(1).random((100, 5))
>>> for front, power in (("linear", 2), ("convex", 1), ("concave", 3.7)):
...     icop = MultiObjectiveICOP.random(5, 20, front=front, power=power, seed=1)
...     print(np.allclose(icop.evaluate(X), [F(x, icop) for x in X], rtol=1e-12, atol=0))
True
True
True
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ...._numba.compiling import for_kernel, in_chunks
from ...._util import checks
from ....spaces.box import checked_bounds
from .. import seeds
from ..box import BoxICOP
from ..shape import Shape, completed, geometry, given_shape, stored_settings
from . import _pieces
from .fronts import EXPONENTS, FRONT_POINTS, REFERENCE, exact_hypervolume, simplex_points
from .pieces import DEFAULT_PIECES, ON_A_PIECE, ROUNDING, Layout, Pieces, check_pieces, check_sizes

MAX_FRONT_POINTS = 1_000_000
_PYMOO_KEYWORDS = ("use_cache", "set_cache", "flatten")  # of no effect here
_PIECE_COST = 50  # the work of projecting on a piece, in that of a decoy, for each coordinate


class MultiObjectiveICOP(BoxICOP):
    """An ICOP with 2 to 5 objectives, whose Pareto set is exactly its `pieces`.

    The front runs from 0 to 1 in each objective. Distances are taken with the box scaled to the
    unit cube. Most users want `random`, or `evolve_icop(..., n_obj=2)`.

    Args:
        pieces: The Pareto set. For each piece, a table of `n_obj` vertices: a segment for two
            objectives, a triangle for three. Pieces may share vertices, but may not cross.
        piece_values: The values at each vertex, which sum to 1. They run linearly over a piece, and
            together they must cover the unit simplex once.
        positions: The decoys (the seed solutions outside the Pareto set), one per row.
        values: A row of `n_obj` values for each decoy, at least 0 and with a sum above 1.
        front: "linear"; "convex", which squares the objectives; or "concave", their square roots.
        shape: See `ICOP`, also for `power`, `xl`, `xu` and the shape's keywords. The shape applies
            to the distance to each decoy, and to the nearest point of each piece.
        weights: A factor on each decoy's weight. A piece has 1.
        background: The constant weight of one more decoy, which has no position. That decoy has the
            same value in each objective, and the sum of these is the greatest of any decoy's.

    Examples:
        >>> problem = MultiObjectiveICOP([[[0.0], [0.5]]], [[[0, 1], [1, 0]]], [[1.0]], [[1, 1]])
        >>> problem.evaluate([[0.125], [0.75]]).tolist()
        [[0.25, 0.75], [1.0, 0.5]]
    """

    def __init__(
        self,
        pieces: ArrayLike,
        piece_values: ArrayLike,
        positions: ArrayLike,
        values: ArrayLike,
        *,
        front: str = "linear",
        power: float = 2.0,
        xl: ArrayLike = 0.0,
        xu: ArrayLike = 1.0,
        shape: Shape | None = None,
        condition: float | None = None,
        ruggedness: float | None = None,
        rotated: bool | None = None,
        rotation: ArrayLike | None = None,
        fade: float | None = None,
        weights: ArrayLike | None = None,
        background: float = 0.0,
    ) -> None:
        self._vertices = checks.finite_array("pieces", pieces, 3)
        n_pieces, n_obj, n_var = self._vertices.shape
        checks.integer("n_var", n_var, 1, checks.MAX_REAL_VARIABLES)
        checks.integer("the vertices of a piece, one per objective,", n_obj, 2)
        check_sizes(n_var, n_obj, n_pieces)
        self._positions = checks.finite_array("positions", positions, 2)
        n_seeds = checks.integer("the number of decoys", len(self._positions), 1, checks.MAX_SEEDS)
        checks.shaped_array("positions", self._positions, n_seeds, n_var)
        self._piece_values = checks.shaped_array(
            "piece_values", piece_values, n_pieces, n_obj, n_obj
        )
        self._values = checks.shaped_array("values", values, n_seeds, n_obj)
        self._lower, self._upper = checked_bounds(xl, xu, n_var)
        super().__init__(n_var=n_var, n_obj=n_obj, xl=self._lower, xu=self._upper, vtype=float)
        self._front = checks.choice("front", front, EXPONENTS)
        self._power = checks.positive("power", power)
        shape = given_shape(shape, condition, ruggedness, rotated, fade, rotation)
        self._shape = completed(shape, n_var, checks.problem_generator(0))
        weights = np.ones(n_seeds) if weights is None else weights
        self._weights = seeds.checked_weights(weights, n_seeds)
        self._background = checks.number("background", background, 0.0, seeds.MAX_WEIGHT)
        seeds.check_inside("pieces", self._vertices, self._lower, self._upper)
        seeds.check_inside("positions", self._positions, self._lower, self._upper)
        check_pieces(self._unit(self._vertices), self._piece_values)
        self._unit_pieces = Pieces(self._unit(self._vertices))
        self._check_decoys()

    def _check_decoys(self) -> None:
        seeds.check_distinct(self._positions)
        checks.number("each of values", self._values.min(), 0)
        checks.number("each of values", self._values.max(), 0, checks.MAX_MAGNITUDE)
        totals = self._values.sum(axis=1)
        if totals.min() <= 1 + ROUNDING:
            raise ValueError(
                f"row {totals.argmin()} of values sums to {totals.min():g}, so that decoy would be "
                "on the front or beyond it; let each row sum to more than 1"
            )
        distances = self._unit_pieces.distance(self._unit(self._positions))
        if distances.min() < ROUNDING:
            raise ValueError(
                f"row {distances.argmin()} of positions lies on the Pareto set; move that decoy"
            )

    @classmethod
    def random(
        cls,
        n_var: int,
        n_seeds: int,
        *,
        n_obj: int = 2,
        front: str = "linear",
        seed: int | None = None,
        n_pieces: int = DEFAULT_PIECES,
        connected: bool = True,
        power: float = 2.0,
        xl: ArrayLike = 0.0,
        xu: ArrayLike = 1.0,
        shape: Shape | None = None,
        condition: float | None = None,
        ruggedness: float | None = None,
        rotated: bool | None = None,
        fade: float | None = None,
        weighted: bool | None = None,
        background: float = 0.0,
    ) -> Self:
        """A problem with a random Pareto set of `n_pieces` pieces, and `n_seeds` uniform decoys.

        The pieces join at an angle, or lie apart if `connected` is false. The set spans 60% of its
        widest variable, within the inner 90% of the box. A decoy's values are uniform on the unit
        simplex, times a number from 1.1 to 2. The other options are as for `ICOP.random`.
        """
        n_var, n_seeds = seeds.checked_counts(n_var, n_seeds)
        rng, (lower, upper) = checks.problem_generator(seed), checked_bounds(xl, xu, n_var)
        layout = Layout.drawn(n_var, n_obj, n_pieces, connected, rng)
        vertices = layout.placed(rng.random(n_var))
        positions = Pieces(vertices).cleared(rng.random((n_seeds, n_var)), rng)
        values = rng.dirichlet(np.ones(int(n_obj)), n_seeds) * rng.uniform(1.1, 2, (n_seeds, 1))
        weights = seeds.drawn_weights(weighted, n_seeds, rng)
        shape = given_shape(shape, condition, ruggedness, rotated, fade)
        return cls(
            lower + vertices * (upper - lower),
            layout.values,
            (lower + positions * (upper - lower)).clip(lower, upper),
            values,
            front=front,
            power=power,
            xl=xl,
            xu=xu,
            shape=completed(shape, n_var, rng),
            weights=weights,
            background=background,
        )

    @property
    def pieces(self) -> np.ndarray:
        """The vertices of the Pareto set: a table for each piece."""
        return checks.read_only(self._vertices)

    @property
    def piece_values(self) -> np.ndarray:
        """The objective values at each vertex of `pieces`, as if `front` were linear."""
        return checks.read_only(self._piece_values)

    @property
    def front(self) -> str:
        """The front's shape: "linear", "convex" or "concave"."""
        return self._front

    @property
    def weights(self) -> np.ndarray:
        """The factor on each decoy's weight."""
        return checks.read_only(self._weights)

    @property
    def background(self) -> float:
        """The weight that a decoy at infinity has everywhere."""
        return self._background

    def settings(self) -> dict[str, Any]:
        return {
            "pieces": self._vertices.tolist(),
            "piece_values": self._piece_values.tolist(),
            "positions": self._positions.tolist(),
            "values": self._values.tolist(),
            "front": self._front,
            "power": self._power,
            "xl": self._lower.tolist(),
            "xu": self._upper.tolist(),
            **stored_settings(self._shape, self._weights, self._background),
        }

    def pareto_front(self, n_points: int = FRONT_POINTS, **keywords: Any) -> np.ndarray:
        """Exactly `n_points` of the front, evenly spread. Its corners are among them."""
        return self._on_simplex(n_points, keywords) ** EXPONENTS[self._front]

    def pareto_set(self, n_points: int = FRONT_POINTS, **keywords: Any) -> np.ndarray:
        """The points that give `pareto_front(n_points)`, row for row."""
        wanted = self._on_simplex(n_points, keywords)
        checks.array_size("n_points * n_var", len(wanted) * self.n_var)
        X, depth = np.empty((len(wanted), self.n_var)), np.full(len(wanted), -np.inf)
        for vertices, values in zip(self._vertices, self._piece_values, strict=True):
            shares = np.linalg.solve(values.T, wanted.T).T
            deeper = shares.min(axis=1) > depth
            X[deeper] = vertices[0] + shares[deeper, 1:] @ (vertices[1:] - vertices[0])
            depth[deeper] = shares[deeper].min(axis=1)
        return X.clip(self._lower, self._upper)

    def hypervolume(self, reference: float = REFERENCE) -> float:
        """The front's exact hypervolume, for a point with `reference` in every objective."""
        reference = checks.number("reference", reference, 1.0, 1e30)
        return exact_hypervolume(self.n_obj, self._front, reference)

    def excess(self, X: ArrayLike) -> np.ndarray:
        """At each point, by how much the objectives sum to more than 1, as if `front` were linear.

        The excess is 0 on the Pareto set and positive elsewhere. `measure` takes it as f.
        """
        F = self.evaluate(X, return_values_of=["F"])
        return np.maximum((F ** (1 / EXPONENTS[self._front])).sum(axis=-1) - 1, 0.0)

    def _on_simplex(self, n_points: int, keywords: dict[str, Any]) -> np.ndarray:
        given = keywords.keys() - _PYMOO_KEYWORDS
        checks.keywords("the front of a MultiObjectiveICOP", given, ["n_points"])
        n_points = checks.integer("n_points", n_points, 1, MAX_FRONT_POINTS)
        return simplex_points(self._values.shape[1], self._front, n_points)

    def _unit(self, X: np.ndarray) -> np.ndarray:
        return for_kernel((X - self._lower) / (self._upper - self._lower))

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        X = np.atleast_2d(self._points(X))  # The kernels trust the width.
        out["F"] = F = np.empty((len(X), self.n_obj))
        distance = geometry(self._shape, np.zeros(self.n_var), np.ones(self.n_var))
        pieces = self._unit_pieces.simplices, for_kernel(self._piece_values)
        values, weights = for_kernel(self._values), for_kernel(self._weights)
        if self._background:
            level = values.sum(axis=1).max() / self.n_obj
            values = np.vstack([values, np.full(self.n_obj, level)])
            weights = np.append(weights, self._background)
        decoys = self._unit(self._positions), values, weights
        # A box far from the origin has few of a float's 15 digits left for the points in it.
        rounding = ON_A_PIECE + 1e-15 * np.max(abs(self._lower) / (self._upper - self._lower))

        def fill(start: int, stop: int) -> None:
            unit = self._unit(X[start:stop])
            on_set, log_set = _pieces.piece_means(unit, *pieces, self._power, distance, rounding)
            off_set, log_decoys = _pieces.decoy_means(unit, *decoys, self._power, distance)
            lead = (log_set - log_decoys)[:, None]
            mean = expit(lead) * on_set + expit(-lead) * off_set
            F[start:stop] = mean ** EXPONENTS[self._front]

        in_chunks(fill, len(X), self._positions.size + _PIECE_COST * self._vertices.size)
