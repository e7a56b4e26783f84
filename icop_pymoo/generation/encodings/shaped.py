"""Shaped ICOPs: the shape is given, and further genes may hold the weights."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ...problems.icop import _shaped
from ...problems.icop.real import ICOP
from ...problems.icop.seeds import with_background
from ...problems.icop.shape import Shape, geometry
from .._gradient import shaped_gradient
from .base import Seeds
from .box import BoxEncoding

_SPAN = math.log(1000)  # A weight lies from the root of 1 / 1000 to that of 1000.
_MAX_LOG_UNIT = 60  # It keeps the background within the 1e30 = exp(69) that `ICOP` allows.


class ShapedEncoding(BoxEncoding):
    """Genes for an `ICOP` with a shape.

    If it is `weighted`, the last genes are the logs of the seeds' weights and of the background.
    The background is in units of the weight that a seed has at a typical distance.
    """

    def __init__(
        self, n_var: int, n_seeds: int, shape: Shape, weighted: bool, **common: Any
    ) -> None:
        super().__init__(n_var, n_seeds, **common)
        self.shape, self.weighted = shape, weighted
        self.weight_genes = slice(self.n_genes, None)
        self.n_genes += self.n_seeds + 1 if weighted else 0
        self._geometry = geometry(shape, np.zeros(self.n_var), self.scale)
        (typical,), _ = self.shaped_squares(np.array([self.typical_distance**2]))
        log_unit = -self.power / 2 * math.log(typical)
        self._background_unit = math.exp(min(max(log_unit, -_MAX_LOG_UNIT), _MAX_LOG_UNIT))

    @cached_property
    def scale(self) -> np.ndarray:
        return super().scale if self.shape.euclidean else np.ones(self.n_var)

    def split(self, x: np.ndarray) -> Seeds:
        seeds = super().split(x)
        if not self.weighted:
            return seeds
        return seeds._replace(log_weights=_SPAN * (x[self.weight_genes] - 0.5))

    def to_genes(self, gradient: Seeds) -> np.ndarray:
        return np.concatenate([super().to_genes(gradient), _SPAN * gradient.log_weights])

    def shaped_squares(self, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        stretch = self._geometry.stretch.mean()
        r = squares + self.n_var * self._geometry.amplitude / 2
        kept = 1 / (1 + self._geometry.fade * stretch * r)
        shaped = r * (1 + stretch * kept)
        return shaped, shaped / (1 + stretch * kept**2)

    def values(self, scaled: np.ndarray, seeds: Seeds) -> np.ndarray:
        f = np.empty(len(scaled))
        _shaped.evaluate(scaled, *self._arguments(seeds), f)
        return f

    def gradient(self, scaled: np.ndarray, seeds: Seeds, f: np.ndarray, by_f: np.ndarray) -> Seeds:
        partial_sums = shaped_gradient(scaled, *self._arguments(seeds), f, by_f)
        by_t, by_values, by_weights = (part.sum(axis=1) for part in partial_sums)
        by_S = by_t.reshape(seeds.positions.shape)
        if self.shape.rotation is not None:
            by_S = by_S @ self.shape.rotation
        if not self.weighted:
            return Seeds(by_S * self.scale, by_values)
        by_values[seeds.values.argmax()] += by_values[-1]  # The background has the highest value.
        return Seeds(by_S * self.scale, by_values[:-1], by_weights)

    def _weights(self, seeds: Seeds) -> tuple[np.ndarray, float]:
        """The weights of the seeds, and the background."""
        if not self.weighted:
            return np.ones(len(seeds.values)), 0.0
        weights = np.exp(seeds.log_weights)
        return weights[:-1], weights[-1] * self._background_unit

    def _arguments(self, seeds: Seeds) -> tuple[Any, ...]:
        values, weights = with_background(seeds.values, *self._weights(seeds))
        return seeds.positions * self.scale, values, weights, self.power, self._geometry

    def _problem(self, seeds: Seeds, **shaped: Any) -> ICOP:
        weights, background = self._weights(seeds)
        return super()._problem(seeds, shape=self.shape, weights=weights, background=background)
