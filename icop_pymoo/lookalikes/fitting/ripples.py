"""A copy's floor, and its ripples, which are as rough as the original's but lie elsewhere."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from .model import Model, ModelAt

_FLOOR = 1e-7  # as a share of a typical squared distance. It makes the optimum unique.
_OCTAVE = 3.3  # the ratio of successive frequencies; not whole, so that their minima differ
_OCTAVES = 6  # the number of frequencies, if there are several
_REACH = 0.25  # the step along an axis over which the distance grows by a ripple's amplitude
_ALIGNED = 0.95  # Axes follow the variables if their largest entries exceed this on average.


class Ripples(NamedTuple):
    """floor |z|**2 + amplitudes @ sin(pi waves @ z)**2 joins the squared distance at offset z."""

    floor: float
    waves: np.ndarray
    amplitudes: np.ndarray

    @classmethod
    def none(cls, model: Model, X: np.ndarray) -> Self:
        """The floor alone, on the scale of the model's distances to the points X."""
        typical, n_var = np.median(ModelAt(model, X).squares[0]), X.shape[1]
        return cls(float(_FLOOR * typical / (n_var / 6)), np.empty((0, n_var)), np.empty(0))

    def along(self, model: Model, axes: np.ndarray, frequency: float, decay: float | None) -> Self:
        """Ripples on each axis. A `decay` adds octaves, whose amplitudes fall by that power."""
        ends = model.seeds[0] + _REACH * np.vstack([axes, -axes])
        growth = ModelAt(model, ends).squares[0].reshape(2, -1).mean(axis=0)
        ratios = _OCTAVE ** np.arange(1 if decay is None else _OCTAVES)
        waves = np.vstack([frequency * ratio * axes for ratio in ratios])
        amplitudes = np.outer(ratios ** -(decay or 0.0), growth).ravel()
        return self._replace(waves=waves, amplitudes=amplitudes)

    def times(self, factor: float) -> Self:
        return self._replace(amplitudes=self.amplitudes * factor)

    def tables(self, model: Model, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the floor and the ripples add to the squared distances from seeds to points."""
        floor, ripples = np.empty((2, len(model.seeds), len(X)))
        for row, seed in enumerate(model.seeds):
            z = X - seed
            floor[row] = self.floor * (z * z).sum(axis=1)
            ripples[row] = np.sin(np.pi * z @ self.waves.T) ** 2 @ self.amplitudes
        return floor, ripples

    def heights(self, model: Model, X: np.ndarray) -> np.ndarray:
        """The heights of the model with these ripples."""
        return ModelAt(model, X, np.add(*self.tables(model, X))).heights

    def scaled(self, model: Model, X: np.ndarray, factors: np.ndarray) -> Iterator[tuple]:
        """For each factor: the ripples times that factor, and the model's heights with them."""
        floor, table = self.tables(model, X)
        for factor in factors:
            yield self.times(factor), ModelAt(model, X, floor + factor * table).heights


def ripple_axes(model: Model, aligned: bool, rng: np.random.Generator) -> np.ndarray:
    """The variables if `aligned`. Else the principal axes if they are rotated, or random axes."""
    n_var = len(model.linear)
    if aligned:
        return np.eye(n_var)
    axes = np.linalg.svd(model.linear)[2]
    if abs(axes).max(axis=1).mean() > _ALIGNED:
        axes = np.linalg.qr(rng.standard_normal((n_var, n_var)))[0]
    return axes
