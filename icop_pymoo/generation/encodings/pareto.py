"""ICOPs with several objectives. The landscape that is measured is their excess over the front."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from ..._util import checks
from ...landscape.base import Landscape
from ...problems.icop.pareto import _pieces
from ...problems.icop.pareto.fronts import EXPONENTS
from ...problems.icop.pareto.multi_objective import MultiObjectiveICOP
from ...problems.icop.pareto.pieces import ON_A_PIECE, Layout, Pieces
from ...problems.icop.seeds import with_background
from ...spaces.points import Points
from .base import Seeds
from .shaped import ShapedEncoding

_KEPT = 6  # samples whose `_Seen` is remembered, since a search goes back and forth between a few


class _Seen(NamedTuple):
    """Where the points X lie relative to the Pareto set, and the set's weight there."""

    X: np.ndarray
    offsets: np.ndarray
    distance: np.ndarray
    log_weight: np.ndarray


class ParetoEncoding(ShapedEncoding):
    """Genes for a `MultiObjectiveICOP`.

    The first seed stands for the whole Pareto set: its position places the `layout`, and is always
    drawn. A decoy's value is its excess. How that is shared among the objectives is drawn too.
    """

    def __init__(
        self, n_var: int, n_decoys: int, layout: Layout, front: str, rng: Generator, **rest: Any
    ) -> None:
        super().__init__(n_var, n_decoys + 1, **{**rest, "off_faces": True})
        self._layout, self._front = layout, checks.choice("front", front, EXPONENTS)
        self._directions = rng.dirichlet(np.ones(layout.values.shape[1]), n_decoys)
        self._placed: tuple[bytes, Pieces] | None = None
        self._seen: list[_Seen] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_placed": None, "_seen": []}

    @cached_property
    def scale(self) -> np.ndarray:
        return np.ones(self.n_var)

    def from_optimum(self, X: np.ndarray, optimum: np.ndarray) -> np.ndarray:
        return self._look(X, optimum).offsets

    def values(self, scaled: np.ndarray, seeds: Seeds) -> np.ndarray:
        mean, share = self._decoys(scaled, seeds)
        return share * mean

    def gradient(self, scaled: np.ndarray, seeds: Seeds, f: np.ndarray, by_f: np.ndarray) -> Seeds:
        # A decoy's share of all weights is its share of the decoys', times their share of all.
        _, share = self._decoys(scaled, seeds)
        decoys = super().gradient(scaled, Seeds(*(part[1:] for part in seeds)), f, by_f * share)
        by_weight = [-(by_f * (1 - share)) @ f] if self.weighted else []
        return Seeds(
            np.vstack([np.zeros(self.n_var), decoys.positions]),
            np.append(0.0, decoys.values),
            np.append(by_weight, decoys.log_weights),
        )

    def _decoys(self, X: np.ndarray, seeds: Seeds) -> tuple[np.ndarray, np.ndarray]:
        """The decoys' mean excess at each point, and their share of the weight there."""
        values, weights = with_background(seeds.values[1:], *self._relative_weights(seeds))
        means, log_weight = _pieces.decoy_means(
            X, seeds.positions[1:], values[:, None].copy(), weights, self.power, self._geometry
        )
        return means[:, 0], expit(log_weight - self._look(X, seeds.positions[0]).log_weight)

    def _relative_weights(self, seeds: Seeds) -> tuple[np.ndarray, float]:
        """The weights of the decoys and the background, where a piece has 1."""
        weights, background = self._weights(seeds)
        return weights[1:] / weights[0], background / weights[0]

    def _look(self, X: np.ndarray, optimum: np.ndarray) -> _Seen:
        pieces = self._pieces_at(optimum)
        found = next((seen for seen in self._seen if seen.X is X), None)
        if found is None:
            offsets = pieces.offsets(X)
            _, log_weight = _pieces.piece_means(
                X, pieces.simplices, self._layout.values, self.power, self._geometry, ON_A_PIECE
            )
            found = _Seen(X, offsets, np.linalg.norm(offsets, axis=1), log_weight)
        self._seen = [found, *(seen for seen in self._seen if seen is not found)][:_KEPT]
        return found

    def _pieces_at(self, optimum: np.ndarray) -> Pieces:
        """The set stays in its place while the decoys move, so it and what was seen are kept."""
        if self._placed is None or self._placed[0] != optimum.tobytes():
            vertices = self._layout.placed((optimum - self.margin) / (1 - 2 * self.margin))
            self._placed, self._seen = (optimum.tobytes(), Pieces(vertices)), []
        return self._placed[1]

    def _normalised(self, x: np.ndarray) -> Seeds:
        seeds = super()._normalised(x)
        pieces = self._pieces_at(seeds.positions[0])
        decoys = pieces.cleared(seeds.positions[1:], np.random.default_rng(0))
        return seeds._replace(positions=np.vstack([seeds.positions[0], decoys]))

    def _landscape(self, seeds: Seeds, points: Points) -> Landscape:
        optimum = seeds.positions[0]
        landscape = Landscape(points, self.values(points.X, seeds), self._pieces_at(optimum))
        landscape.distance = self._look(points.X, optimum).distance
        return landscape

    def _problem(self, seeds: Seeds) -> MultiObjectiveICOP:  # type: ignore[override]
        xl, xu, (weights, background) = self.xl, self.xu, self._relative_weights(seeds)
        return MultiObjectiveICOP(
            xl + self._pieces_at(seeds.positions[0]).vertices * (xu - xl),
            self._layout.values,
            self._in_box(seeds.positions[1:]),
            self._directions * (1 + seeds.values[1:, None]),
            front=self._front,
            power=self.power,
            xl=xl,
            xu=xu,
            weights=weights,
            background=background,
            shape=self.shape,
        )
