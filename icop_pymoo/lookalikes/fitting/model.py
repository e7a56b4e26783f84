"""The heights of a `FittedICOP` on the unit cube, with their gradient in every parameter.

A height is the value of equation (1) before the map to the user's scale. `problems/icop/fitted.py`
has the formula and its symbols.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist

Arrays = dict[str, np.ndarray]
_TINY = 1e-40  # keeps logarithms and quotients finite on a seed


class Model(NamedTuple):
    """The parameters. The first seed is the optimum, whose weight is 1 and whose level is 0."""

    seeds: np.ndarray
    log_weights: np.ndarray
    log_levels: np.ndarray
    linear: np.ndarray
    bend: np.ndarray
    bend_axes: np.ndarray
    exponents: np.ndarray
    skews: np.ndarray

    @classmethod
    def sphere(cls, centre: np.ndarray) -> Self:
        """A lone seed, whose height is the squared distance over its mean in the unit cube."""
        n = len(centre)
        return cls(
            seeds=centre[None],
            log_weights=np.empty(0),
            log_levels=np.empty(0),
            linear=np.eye(n) * np.sqrt(6 / n),  # That mean is 1/6 in each variable.
            bend=np.zeros((n, n)),
            bend_axes=np.eye(n),
            exponents=np.ones(n),
            skews=np.zeros(n),
        )

    @property
    def weights(self) -> np.ndarray:
        return np.concatenate([[1.0], np.exp(self.log_weights)])

    @property
    def levels(self) -> np.ndarray:
        """The height at each seed."""
        return np.concatenate([[0.0], np.exp(self.log_levels)])

    @property
    def warped(self) -> bool:
        """Whether the distance has a bend, skews or exponents."""
        return bool(self.bend.any() or self.skews.any() or (self.exponents != 1).any())

    def updated(self, arrays: Arrays) -> Self:
        """The model with those of the arrays that are its fields."""
        return self._replace(**{name: arrays[name] for name in self._fields if name in arrays})


class ModelAt:
    """A model's `heights` at the points X, and the terms that their gradient needs.

    `squares` has a row of squared distances for each seed. They include `added`, from `Ripples`.
    """

    def __init__(self, model: Model, X: np.ndarray, added: np.ndarray | float = 0.0) -> None:
        self._model, self._levels, n_seeds = model, model.levels, len(model.seeds)
        # Points are columns here. The seeds are mapped along with them, and come first.
        self._z = z = np.concatenate([model.seeds.T, X.T], axis=1) - model.seeds[0][:, None]
        self._along, warped = model.bend_axes @ z, model.warped
        y = model.linear @ z + model.bend @ self._along**2 if warped else model.linear @ z
        self._sign, self._log = np.sign(y), np.log(np.abs(y) + _TINY)
        exponents, skews = model.exponents[:, None], model.skews[:, None]
        self._gain = np.exp((exponents - 1) * self._log + skews * self._sign) if warped else 1.0
        self._v = y * self._gain
        self.squares = cdist(self._v.T[:n_seeds], self._v.T[n_seeds:], "sqeuclidean")
        self.squares += added + _TINY
        self._w = model.weights[:, None] / self.squares
        self._total = self._w.sum(axis=0)
        self.heights = (1 + self._levels @ self._w) / self._total

    def gradient(self, by_heights: np.ndarray) -> Arrays:
        """A loss's gradient in the model's fields and in `added`. Below, `by_x` means dloss/dx."""
        model, z, n_seeds = self._model, self._z, len(self._w)
        shares = self._w * (by_heights / self._total)
        by_log_w = shares * (self._levels[:, None] - self.heights)
        by_squares = -by_log_w / self.squares
        seeds, points = self._v[:, :n_seeds], self._v[:, n_seeds:]
        by_seeds = seeds * by_squares.sum(axis=1) - points @ by_squares.T
        by_v = 2 * np.hstack([by_seeds, points * by_squares.sum(axis=0) - seeds @ by_squares])
        by_v[:, 0] = 0.0  # The optimum is mapped to the origin, wherever it lies.
        by_log_gain, by_y = by_v * self._v, by_v * self._gain * model.exponents[:, None]
        by_along = 2 * self._along * (model.bend.T @ by_y)
        by_z = model.linear.T @ by_y + model.bend_axes.T @ by_along
        return {
            "seeds": np.concatenate([[-by_z.sum(axis=1)], by_z[:, 1:n_seeds].T]),
            "log_weights": by_log_w.sum(axis=1)[1:],
            "log_levels": (shares.sum(axis=1) * self._levels)[1:],
            "linear": by_y @ z.T,
            "bend": by_y @ (self._along**2).T,
            "bend_axes": by_along @ z.T,
            "exponents": np.einsum("ij,ij->i", by_log_gain, self._log),
            "skews": np.einsum("ij,ij->i", by_log_gain, self._sign),
            "added": by_squares,
        }


def folded(X: np.ndarray) -> np.ndarray:
    """The points, reflected into the unit cube at its faces."""
    return 1 - abs(1 - X % 2)
