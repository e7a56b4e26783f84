"""The smooth loss that polishing descends, with its analytic gradient."""

import math

import numpy as np

from .._simd import WIDTH
from ..problems import _idw
from ..spaces.points import Points
from ._gradient import pull_back
from .relaxed import Relaxed
from .seed_evolution import SAFE_SPREAD, SeedEvolution

# Weights, beside a loss of 1 for a numeric target that is missed by one tolerance.
_EXTREME = 0.3  # for each tolerance gained towards "min" or "max"
_FLAT = 100.0
_NEEDLE, _ANCHOR = 0.3, 10.0
_NEEDLE_AT_EXTREME, _ANCHOR_AT_EXTREME = 0.001, 0.01  # There they must cost next to nothing.
_WIDE = 0.4  # the radius of a basin that is wide enough, as a share of the typical distance


class Loss:
    """Missed targets, plus penalties for a flat landscape, a needle and a wandering optimum.

    Attributes:
        softness: Of the stand-ins for IL and DM.
        offsets: What to add to each stand-in to get the true measure, as last seen.
        anchor: Where the optimum should stay if the targets allow. Without it, the widest
            basin would always be in a corner.
        to_corners: The weight that drives seeds towards bit strings.
        values: The stand-ins, with their offsets, at the last call.
    """

    def __init__(self, space: SeedEvolution, points: Points) -> None:
        self._space = space
        self._X = points.X.astype(float)
        self._stretched = self._X * space.shape
        self._relaxed = Relaxed(self._X)
        # Between bit strings the Hamming distance is the square of the Euclidean one.
        self._order = 2.0 if space.binary else 1.0
        self._power = space.power * self._order
        self.softness = 0.5
        self.offsets = dict.fromkeys(space.targets.measures, 0.0)
        self.anchor = np.full(space.dimension, 0.5)
        self.to_corners = 0.0
        self.values: dict[str, float] = {}

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        space = self._space
        unit, u = space.split(x)
        S, f = unit * space.shape, np.empty(len(self._X))
        _idw.evaluate(self._stretched, S, u, self._power, _idw.EUCLIDEAN, f)
        away = unit[0] - self._X
        squares = np.einsum("ij,ij->i", away, away) + 1e-30
        distance = squares if space.binary else np.sqrt(squares)
        (z, spread), (r, distance_spread) = _standardise(f), _standardise(distance)

        loss, by_z, by_r = self._targets(z, r)
        by_f = _through_standardising(by_z, z, spread)
        if (flatness := math.log(1.1 * SAFE_SPREAD / spread)) > 0:
            loss += _FLAT * flatness**2
            by_f -= 2 * _FLAT * flatness * z / (len(z) * spread)
        lanes = pull_back(self._stretched, S, u, self._power, f, by_f)
        by_S, by_u = (part.reshape(-1, WIDTH).sum(axis=1) for part in lanes)
        by_unit = by_S.reshape(S.shape) * space.shape
        by_distance = _through_standardising(by_r, r, distance_spread)
        by_unit[0] += (by_distance * self._order * distance / squares) @ away

        extreme = bool(space.targets.signs)
        needle, anchor = (_NEEDLE_AT_EXTREME, _ANCHOR_AT_EXTREME) if extreme else (_NEEDLE, _ANCHOR)
        narrowness, by_S, by_others = self._narrowness(S, u)
        drift = unit[0] - self.anchor
        loss += needle * narrowness + anchor * np.mean(drift**2)
        by_unit += needle * by_S * space.shape
        by_unit[0] += anchor * 2 * drift / len(drift)
        loss += self.to_corners * (unit * (1 - unit)).sum()
        by_unit += self.to_corners * (1 - 2 * unit)
        by_genes = (by_u[1:] + needle * by_others) * (1 - space.gap)
        return float(loss), np.concatenate([by_unit.ravel(), by_genes])

    def _targets(self, z: np.ndarray, r: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        targets = self._space.targets
        loss, by_z, by_r = 0.0, np.zeros(len(z)), np.zeros(len(z))
        for name, measure in targets.measures.items():
            value, in_z, in_r = getattr(self._relaxed, name)(z, r, self.softness)
            self.values[name] = value = value + self.offsets[name]
            if name in targets.signs:
                slope = _EXTREME * targets.signs[name] / measure.tolerance
                loss += slope * value
            else:
                error = (value - targets.numbers[name]) / targets.tolerance[name]
                # Against the pull of an extreme, a number must hold like a constraint.
                stiffness = 10.0 if targets.signs else 1.0
                loss += stiffness * error**2
                slope = stiffness * 2 * error / targets.tolerance[name]
            by_z += slope * in_z
            by_r += slope * in_r
        return loss, by_z, by_r

    def _narrowness(self, S: np.ndarray, u: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """How far the optimum's basin falls short of wide, with gradients in S and in u[1:].

        At a small distance d from the optimum, f is d**p * sum(u_j / d_j**p). The basin's radius
        is the d at which that reaches the next best seed's value, taken as a soft minimum.
        """
        p, away = self._power, S[1:] - S[0]
        squares = (away**2).sum(axis=1) + 1e-12
        log_u = np.log(u[1:])
        steep, low = log_u - p / 2 * np.log(squares), -8 * log_u
        log_steep, log_low = np.logaddexp.reduce(steep), np.logaddexp.reduce(low)
        typical = math.sqrt((self._space.shape**2).sum() / (2 if self._space.binary else 6))
        short = math.log(_WIDE * typical) + (log_steep + log_low / 8) / p
        if short <= 0:
            return 0.0, np.zeros_like(S), np.zeros(len(away))
        blame, lowest = np.exp(steep - log_steep), np.exp(low - log_low)
        by_S = -(blame / squares)[:, None] * away
        by_S = np.vstack([-by_S.sum(axis=0), by_S])
        return short**2, 2 * short * by_S, 2 * short * (blame - lowest) / (p * u[1:])


def _standardise(values: np.ndarray) -> tuple[np.ndarray, float]:
    centred = values - values.mean()
    spread = math.sqrt(centred @ centred / len(values)) + 1e-100
    return centred / spread, spread


def _through_standardising(slope: np.ndarray, z: np.ndarray, spread: float) -> np.ndarray:
    return (slope - slope.mean() - z * (slope @ z / len(z))) / spread
