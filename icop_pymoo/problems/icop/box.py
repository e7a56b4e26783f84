"""What the ICOPs over real vectors share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel, in_chunks
from ..._util import checks
from ...spaces.box import checked_bounds
from ..base import BenchmarkProblem, PointFunction, inherits
from ..targets import N_TARGETS, easiest_target, evenly_by_rank, geometric
from .seeds import HasSeeds, Seeded, check_inside, checked_weights
from .shape import Shape

Kernel = tuple[Callable[..., None], tuple[Any, ...]]  # with its arguments between X and the output


class BoxICOP(HasSeeds, BenchmarkProblem):
    """An ICOP over real vectors, with any number of objectives: its shape and its weights."""

    # A plain ICOP leaves these to the class, so a subclass's fingerprint does not show them.
    _shape = Shape(fade=0.0)
    _seed_weights: np.ndarray | None = None

    @property
    def shape(self) -> Shape:
        """Its `Shape`, with the `fade` and the `rotation` that it was given or drew."""
        return self._shape._with(rotation=None if self._shape.rotation is None else self.rotation)

    @property
    def condition(self) -> float:
        """The ratio of the greatest curvature at a seed to the least."""
        return self._shape.condition

    @property
    def ruggedness(self) -> float:
        """The strength of the ripples, from 0 to 1."""
        return self._shape.ruggedness

    @property
    def rotated(self) -> bool:
        """Whether any conditioning and ripples run along other axes than the variables."""
        return self._shape.rotated

    @property
    def rotation(self) -> np.ndarray:
        """The axes of the conditioning and ripples, one per row, from flattest to steepest."""
        matrix = self._shape.rotation
        return checks.read_only(np.eye(self.n_var) if matrix is None else matrix)

    @property
    def fade(self) -> float:
        """How fast the conditioning weakens away from the seeds; 0 if it holds everywhere."""
        return self._shape.fade or 0.0

    @property
    def weights(self) -> np.ndarray:
        """The factor on each seed's weight."""
        weights = self._seed_weights
        return checks.read_only(np.ones(len(self._values)) if weights is None else weights)

    def _labels(self) -> dict[str, Any]:
        flags = {"rotated": self.rotated, "weighted": bool((self.weights != 1).any())}
        return {"settings": super()._labels()["settings"] | flags}


class SingleObjectiveICOP(Seeded, BoxICOP):
    """The base of `ICOP` and `FittedICOP`. A subclass supplies `_kernel` and `settings`."""

    def __init__(
        self,
        positions: ArrayLike,
        values: ArrayLike,
        power: float,
        xl: ArrayLike,
        xu: ArrayLike,
        weights: ArrayLike | None,
    ) -> None:
        seeds = checks.finite_array("positions", positions, 2)
        n_var = checks.integer("n_var", seeds.shape[1], 1, checks.MAX_REAL_VARIABLES)
        lower, upper = checked_bounds(xl, xu, n_var)
        check_inside("positions", seeds, lower, upper)
        super().__init__(n_var=n_var, n_obj=1, xl=lower, xu=upper, vtype=float)
        self._set_seeds(seeds, values, power)
        if weights is not None and ((given := checked_weights(weights, len(seeds))) != 1).any():
            self._seed_weights = given

    def _kernel(self) -> Kernel:
        raise NotImplementedError

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = self._values_at(np.atleast_2d(self._points(X)))  # The kernel trusts the width.

    def _values_at(self, X: np.ndarray) -> np.ndarray:
        kernel, arguments = self._kernel()
        f = np.empty(len(X))

        def fill(start: int, stop: int) -> None:
            kernel(for_kernel(X[start:stop]), *arguments, f[start:stop])

        in_chunks(fill, len(X), self._positions.size)
        return f

    def _point_function(self) -> PointFunction | None:
        kernel, arguments = self._kernel()
        X, f = np.empty((1, self.n_var)), np.empty(1)
        arguments = (X, *arguments, f)

        def at(x: list[float]) -> float:
            X[0] = x
            kernel(*arguments)
            return f.item()

        return at

    def _targets(self, optimum: float, precision: float) -> np.ndarray | None:
        """Half lead down into the optimum's basin, and half tell the decoys apart."""
        if not inherits(self, SingleObjectiveICOP, ["_evaluate"]):
            return None
        levels, easiest = np.unique(self.values)[1:], easiest_target(self)
        n_decoys = N_TARGETS // 2
        height = np.min(levels, initial=easiest) - optimum
        basin = geometric(optimum, precision, height, N_TARGETS - n_decoys + 1)[:-1]
        decoys = evenly_by_rank(levels[levels < easiest], n_decoys) + precision
        return np.unique([*basin, optimum + precision, *decoys])
