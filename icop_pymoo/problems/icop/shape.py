"""The shape of an ICOP: a distance with conditioning and ripples, and a weight for each seed.

Equation (1) keeps its optimum under any distance that is zero only on the seed, and under any
positive weights. In plain numpy, on the unit cube:

>>> def f(x, icop):
...     n, rugged = icop.n_var, icop.ruggedness
...     a, k, c = rugged / 10 + 2 * rugged**8, 6 * 5**rugged, icop.fade / (n / 6)
...     z = (x - icop.positions) @ icop.rotation.T
...     h = z**2 + a * np.sin(np.pi * k * z) ** 2
...     r, e = h.sum(axis=1), h @ (icop.condition ** np.linspace(0, 1, n) - 1)
...     w = icop.weights / (r + e / (1 + c * e)) ** (icop.power / 2)
...     above = w @ icop.values + icop.background * icop.values.max()
...     return above / (w.sum() + icop.background)

The kernel in `_shaped.py` must give the same:

>>> from icop_pymoo import ICOP
>>> X = np.random.default_rng(1).random((100, 5))
>>> for more in ({}, {"rotated": False, "power": 3.7}, {"fade": 10, "background": 5}):
...     icop = ICOP.random(5, 30, condition=100, ruggedness=0.5, weighted=True, seed=1, **more)
...     print(np.allclose(icop.evaluate(X)[:, 0], [f(x, icop) for x in X], rtol=1e-12, atol=0))
True
True
True
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel, one_thread
from ..._util import checks
from ._shaped import Geometry

SHAPE_OPTIONS = ("condition", "ruggedness", "rotated", "fade", "weighted")
FRONT_OPTIONS = ("n_obj", "front", "n_pieces", "connected")
MAX_CONDITION = 1e12
MAX_FADE = 1e6
MAX_WEIGHT = 1e30  # and its inverse is the least
MAX_ROTATED_VARIABLES = 1000


@dataclass(frozen=True, eq=False)
class Shape:
    """The checked settings of the distance. `rotation` is None where there is none to apply."""

    condition: float = 1.0
    ruggedness: float = 0.0
    rotated: bool = True
    fade: float = 0.0
    rotation: np.ndarray | None = None

    @classmethod
    def checked(
        cls,
        n_var: int,
        condition: Any,
        ruggedness: Any,
        rotated: Any,
        fade: Any,
        rotation: ArrayLike | np.random.Generator,
    ) -> Self:
        """From a user's arguments. `rotation` is a matrix, or the generator to draw one from."""
        condition = checks.number("condition", condition, 1.0, MAX_CONDITION)
        ruggedness = checks.number("ruggedness", ruggedness, 0.0, 1.0)
        rotated, fade = checks.flag("rotated", rotated), checks.number("fade", fade, 0, MAX_FADE)
        if condition > 1 and n_var == 1:
            raise ValueError("with one variable the condition number is 1; leave condition out")
        matrix = None
        if not isinstance(rotation, np.random.Generator):
            if rotated:
                matrix = _checked_rotation(rotation, n_var)
            elif not np.array_equal(rotation, np.eye(n_var)):
                raise ValueError("rotated is false, yet a rotation is given; leave one of them out")
        if condition == 1 and not ruggedness:
            return cls(rotated=rotated)
        if rotated and isinstance(rotation, np.random.Generator):
            matrix = _random_rotation(n_var, rotation)
        return cls(condition, ruggedness, rotated, fade if condition > 1 else 0.0, matrix)

    @property
    def euclidean(self) -> bool:
        """Whether the distance is the plain one, which no rotation changes."""
        return self.condition == 1 and not self.ruggedness

    def settings(self) -> dict[str, Any]:
        """The arguments of `ICOP` that differ from their defaults, as plain data."""
        if self.euclidean:
            return {}
        numbers = {"condition": self.condition, "ruggedness": self.ruggedness, "fade": self.fade}
        settings = {name: value for name, value in numbers.items() if value != getattr(Shape, name)}
        if self.rotation is None:
            return {**settings, "rotated": False}
        return {**settings, "rotation": self.rotation.tolist()}

    def geometry(self, lower: np.ndarray, upper: np.ndarray) -> Geometry:
        """The distance in this box. The plain one keeps the box's proportions."""
        n_var, width = len(lower), upper - lower
        return Geometry(
            lower=for_kernel(lower),
            inverse_width=1 / np.full(n_var, width.max() if self.euclidean else width),
            rotation=np.empty((0, 0)) if self.rotation is None else for_kernel(self.rotation),
            stretch=self.condition ** (np.arange(n_var) / max(n_var - 1, 1)) - 1,
            # Local minima need a (pi k)**2 > 4.6, which is from 0.1 on. Near 0.7, a is Rastrigin's.
            amplitude=self.ruggedness / 10 + 2 * self.ruggedness**8,
            frequency=6 * 5**self.ruggedness,
            fade=self.fade / (n_var / 6),  # The mean square distance in the unit cube is n / 6.
        )


class HasShape:
    """A problem's shape, as its attributes."""

    n_var: int
    _shape: Shape
    _background: float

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
        """Those axes, one per row, from the flattest to the steepest."""
        matrix = self._shape.rotation
        return checks.read_only(np.eye(self.n_var) if matrix is None else matrix)

    @property
    def fade(self) -> float:
        """How soon the conditioning fades away from the seeds; 0 if it holds everywhere."""
        return self._shape.fade

    @property
    def background(self) -> float:
        """The weight that the highest value has everywhere."""
        return self._background


def drawn_options(
    n_var: int,
    n_seeds: int,
    condition: float,
    ruggedness: float,
    rotated: bool,
    fade: float,
    weighted: bool,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """The shape that `random` was asked for, as the arguments of a constructor."""
    weights = 10 ** rng.uniform(-1, 1, n_seeds)
    options = Shape.checked(n_var, condition, ruggedness, rotated, fade, rng).settings()
    if not rotated:
        options["rotated"] = False
    if checks.flag("weighted", weighted):
        options["weights"] = weights
    return options


def refuse_real_options(noun: str, given: Collection[str]) -> None:
    """Refuse those of the options that a problem over other than real vectors cannot have."""
    for what, names in (
        ("several objectives need", FRONT_OPTIONS),
        ("a shape needs", (*SHAPE_OPTIONS, "background", "shapes")),
    ):
        if found := [name for name in given if name in names]:
            raise ValueError(f"{what} real vectors, not {noun}; leave out {', '.join(found)}")


def checked_weights(weights: ArrayLike, n_seeds: int) -> np.ndarray:
    """A positive weight for each seed."""
    array = checks.finite_array("weights", weights, 1)
    if len(array) != n_seeds:
        raise ValueError(f"weights has {len(array)} entries for {n_seeds} seeds; give one for each")
    for extreme in (array.min(), array.max()):
        checks.number("each of weights", extreme, 1 / MAX_WEIGHT, MAX_WEIGHT)
    return array


def with_background(
    values: np.ndarray, weights: np.ndarray, background: float
) -> tuple[np.ndarray, np.ndarray]:
    """The values and weights as the kernels take them: the background's come last."""
    if not background:
        return for_kernel(values), for_kernel(weights)
    return np.append(values, values.max()), np.append(weights, background)


def _random_rotation(n_var: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform over the orthogonal matrices."""
    if n_var > MAX_ROTATED_VARIABLES:
        raise ValueError(
            f"a rotated shape has at most {MAX_ROTATED_VARIABLES:,} variables, not {n_var:,}; "
            "give rotated=False"
        )
    with one_thread():
        Q, R = np.linalg.qr(rng.standard_normal((n_var, n_var)))
    return np.ascontiguousarray(Q * np.sign(np.diag(R)))


def _checked_rotation(rotation: ArrayLike, n_var: int) -> np.ndarray:
    checks.integer("the variables of a rotated shape", n_var, 1, MAX_ROTATED_VARIABLES)
    matrix = checks.finite_array("rotation", rotation, 2)
    if matrix.shape != (n_var, n_var) or abs(matrix @ matrix.T - np.eye(n_var)).max() > 1e-9:
        raise ValueError(
            f"rotation must be an orthogonal matrix of {n_var} by {n_var}, to nine digits; "
            "numpy.linalg.qr makes one"
        )
    return matrix
