"""The ripples of a copy, and the floor under its distance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .model import Evaluation, Model

_FLOOR = 1e-7  # as a share of a typical squared distance. It makes the optimum unique.
_OCTAVE = 3.3  # the ratio of successive frequencies; not whole, so that their minima differ


@dataclass(frozen=True, eq=False)
class Ripples:
    """What is added to the squared distance at an offset z from a seed:

    floor |z|**2 + sum(amplitudes * sin(pi * waves @ z)**2).
    """

    floor: float
    waves: np.ndarray
    amplitudes: np.ndarray

    @classmethod
    def none(cls, model: Model, X: np.ndarray) -> Self:
        """The floor alone, on the scale of the model's distances to the points X."""
        typical, n_var = np.median(Evaluation(model, X).squares[0]), X.shape[1]
        return cls(float(_FLOOR * typical / (n_var / 6)), np.empty((0, n_var)), np.empty(0))

    def along(self, model: Model, axes: np.ndarray, frequency: float, decay: float | None) -> Self:
        """Ripples on each axis, as high as the distance grows along it in a quarter of the box.

        With a `decay` there are five higher frequencies too, whose amplitudes fall by that power.
        """
        ends = model.seeds[0] + 0.25 * np.vstack([axes, -axes])
        growth = Evaluation(model, ends).squares[0].reshape(2, -1).mean(axis=0)
        ratios = _OCTAVE ** np.arange(1 if decay is None else 6)
        waves = np.vstack([frequency * ratio * axes for ratio in ratios])
        amplitudes = np.outer(ratios ** -(decay or 0.0), growth).ravel()
        return replace(self, waves=waves, amplitudes=amplitudes)

    def times(self, factor: float) -> Self:
        """With all amplitudes multiplied."""
        return replace(self, amplitudes=self.amplitudes * factor)

    def tables(self, model: Model, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The floor's part and the ripples', from each seed to each point."""
        floor, ripples = np.empty((2, len(model.seeds), len(X)))
        for row, seed in enumerate(model.seeds):
            z = X - seed
            floor[row] = self.floor * (z * z).sum(axis=1)
            ripples[row] = np.sin(np.pi * z @ self.waves.T) ** 2 @ self.amplitudes
        return floor, ripples

    def heights(self, model: Model, X: np.ndarray) -> np.ndarray:
        """Those of the model with these ripples."""
        return Evaluation(model, X, np.add(*self.tables(model, X))).heights


def ripple_axes(model: Model, aligned: bool, rng: np.random.Generator) -> np.ndarray:
    """The variables; or else the trend's principal axes, or random ones if it is aligned."""
    n_var = len(model.linear)
    if aligned:
        return np.eye(n_var)
    axes = np.linalg.svd(model.linear)[2]
    if abs(axes).max(axis=1).mean() > 0.95:
        axes = np.linalg.qr(rng.standard_normal((n_var, n_var)))[0]
    return axes
