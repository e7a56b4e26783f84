"""The smooth loss that polishing descends, with its analytic gradient.

`by_a` is the gradient of the loss in a.
"""

import math
from typing import NamedTuple

import numpy as np

from ..landscape.base import Smooth
from ..spaces.points import Points
from .encodings.base import Seeds
from .encodings.smooth import SmoothEncoding
from .seed_evolution import SAFE_SPREAD
from .targets import Targets

# Weights, beside a loss of 1 for a numeric target that is missed by one tolerance.
_EXTREME = 0.3  # for each tolerance gained towards "min" or "max"
_NUMBER_AT_EXTREME = 10.0  # Against the pull of an extreme, a number must hold like a constraint.
_FLAT = 100.0  # for a landscape whose standard deviation is below `_LEAST_SPREAD`
_NARROW = 0.3  # for a narrow basin around the optimum
_NARROW_AT_EXTREME, _DRIFT = 0.001, 0.01  # Beside an extreme they must cost next to nothing.
_BY_A_FACE = 1.0  # for good decoys near a face of the box

_LEAST_SPREAD = 1.1 * SAFE_SPREAD  # A penalty is soft, so it starts a little above the limit.
_WIDE = 0.4  # the radius of a basin that is wide enough, as a share of the typical distance
_CLEAR = 0.15  # the distance from a face at which a decoy is clear of it
_SOFT_MINIMUM = 8  # min(u) is taken as sum(u**-8)**(-1/8)


class _Distances(NamedTuple):
    """From the points to the optimum. Their gradients in it are `slopes` times `to_optimum`."""

    optimum: bytes
    r: np.ndarray  # standardised
    spread: float
    to_optimum: np.ndarray
    slopes: np.ndarray


class Loss:
    """Missed targets, plus the penalties whose weights are above.

    Attributes:
        anchor: Where the optimum should stay if the targets allow. Without it, the widest
            basin would always be in a corner.
        offsets: What to add to each stand-in to get the true measure, as last seen.
        values: The stand-ins, with their offsets, at the last call.
    """

    def __init__(self, encoding: SmoothEncoding, targets: Targets, points: Points) -> None:
        self.encoding, self._targets = encoding, targets
        self._X = points.X.astype(float)
        self._scaled = self._X * encoding.scale
        self._stand_ins = {name: m.smooth_on(points) for name, m in targets.measures.items()}
        self.anchor = np.full(encoding.n_var, 0.5)
        self.offsets = dict.fromkeys(targets.measures, 0.0)
        self.values: dict[str, float] = {}
        self._distances: _Distances | None = None

    def __call__(
        self, x: np.ndarray, softness: float, corner_weight: float = 0.0
    ) -> tuple[float, np.ndarray]:
        """The loss and its gradient. `corner_weight` drives the seeds towards bit strings."""
        encoding = self.encoding
        seeds = encoding.split(x)
        positions, optimum = seeds.positions, seeds.positions[0]
        f = encoding.values(self._scaled, seeds)
        z, f_spread = _standardise(f)
        distances = self._distances_to(optimum)
        loss, by_z, by_r = self._missed_targets(z, distances.r, softness)
        by_f = _through_standardising(by_z, z, f_spread)
        flatness = math.log(_LEAST_SPREAD / f_spread)
        if flatness > 0:
            loss += _FLAT * flatness**2
            by_f -= 2 * _FLAT * flatness * z / (len(z) * f_spread)
        by_positions, by_values, by_weights = encoding.gradient(self._scaled, seeds, f, by_f)
        if not encoding.margin:  # With one, the optimum stays where it was drawn.
            by_distance = _through_standardising(by_r, distances.r, distances.spread)
            by_positions[0] += (by_distance * distances.slopes) @ distances.to_optimum
            drift = optimum - self.anchor
            loss += _DRIFT * np.mean(drift**2)
            by_positions[0] += _DRIFT * 2 * drift / len(drift)

        narrow_weight = _NARROW_AT_EXTREME if self._targets.signs else _NARROW
        narrowness, by_S, by_u, by_w = self._narrowness(seeds)
        loss += narrow_weight * narrowness
        by_positions += narrow_weight * by_S * encoding.scale
        by_values[1:] += narrow_weight * by_u
        by_weights = by_weights + narrow_weight * by_w

        if encoding.margin:
            nearness, by_decoys, by_u = _nearness_to_faces(positions[1:], seeds.values[1:])
            loss += _BY_A_FACE * nearness
            by_positions[1:] += _BY_A_FACE * by_decoys
            by_values[1:] += _BY_A_FACE * by_u

        if corner_weight:
            loss += corner_weight * (positions * (1 - positions)).sum()
            by_positions += corner_weight * (1 - 2 * positions)
        return float(loss), encoding.to_genes(Seeds(by_positions, by_values, by_weights))

    def _distances_to(self, optimum: np.ndarray) -> _Distances:
        if self._distances is None or self._distances.optimum != optimum.tobytes():
            to_optimum = -self.encoding.from_optimum(self._X, optimum)
            squares = np.einsum("ij,ij->i", to_optimum, to_optimum) + 1e-30  # never 0
            distance = squares ** (self.encoding.exponent / 2)
            slopes = self.encoding.exponent * distance / squares
            r, spread = _standardise(distance)
            self._distances = _Distances(optimum.tobytes(), r, spread, to_optimum, slopes)
        return self._distances

    def _missed_targets(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        targets = self._targets
        loss, by_z, by_r = 0.0, np.zeros(len(z)), np.zeros(len(z))
        for name, measure in targets.measures.items():
            smooth = self._stand_ins[name](z, r, softness)
            self.values[name] = value = smooth.value + self.offsets[name]
            if name in targets.signs:
                by_value = _EXTREME * targets.signs[name] / measure.tolerance
                loss += by_value * value
            else:
                error = (value - targets.numbers[name]) / targets.tolerance[name]
                weight = _NUMBER_AT_EXTREME if targets.signs else 1.0
                loss += weight * error**2
                by_value = weight * 2 * error / targets.tolerance[name]
            by_z += by_value * smooth.by_z
            by_r += by_value * smooth.by_r
        return Smooth(loss, by_z, by_r)

    def _narrowness(self, seeds: Seeds) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """How far the optimum's basin falls short of wide, and the gradients of that.

        They are in the scaled positions S, the values u of the other seeds, and the log weights.
        Those seeds lie at distances d_j from the optimum S[0], with weights w_j. At a small
        distance d from it, f is A d**p. The basin's radius R is where that reaches min(u):

            A = sum_j w_j u_j / d_j**p / w_0,    B = sum_j u_j**-8,    R = (A B**(1/8))**(-1/p).

        The narrowness is max(0, log(wide / R))**2. The background counts as a seed of value 1 at
        the typical distance. Under a shape, each distance is the one that f sees.
        """
        encoding, log_w = self.encoding, seeds.log_weights
        S, u = seeds.positions * encoding.scale, seeds.values[1:]
        p, offsets = encoding.euclidean_power, encoding.from_optimum(S[1:], S[0])
        squares, over_slope = encoding.shaped_squares((offsets**2).sum(axis=1) + 1e-12)
        lengths = np.array([1, _WIDE]) * encoding.typical_distance
        typical, wide = np.sqrt(encoding.shaped_squares(lengths**2)[0])
        log_terms_of_A = np.log(u) - p / 2 * np.log(squares)
        if len(log_w):
            background = -p * math.log(typical)
            log_terms_of_A = np.append(log_terms_of_A, background) + log_w[1:] - log_w[0]
        log_terms_of_B = -_SOFT_MINIMUM * np.log(u)
        log_A, log_B = np.logaddexp.reduce(log_terms_of_A), np.logaddexp.reduce(log_terms_of_B)
        log_R = -(log_A + log_B / _SOFT_MINIMUM) / p
        shortfall = math.log(wide) - log_R
        if shortfall <= 0:
            return 0.0, np.zeros_like(S), np.zeros(len(u)), np.zeros(len(log_w))
        share_of_A, share_of_B = np.exp(log_terms_of_A - log_A), np.exp(log_terms_of_B - log_B)
        by_w = 2 * shortfall / p * np.append(-1, share_of_A)[: len(log_w)]
        share_of_A = share_of_A[: len(u)]
        by_others = -(share_of_A / over_slope)[:, None] * offsets
        by_S = np.vstack([-by_others.sum(axis=0), by_others])
        by_u = 2 * shortfall * (share_of_A - share_of_B) / (p * u)
        return shortfall**2, 2 * shortfall * by_S, by_u, by_w


def _nearness_to_faces(S: np.ndarray, u: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """How near the best decoys are to the faces, with gradients in their positions and values.

    A coordinate at the distance g from a face counts max(0, 1 - g / clear)**2. The decoys weigh
    in by u**-8. Without this, they would gather on the bounds that the margin sets.
    """
    intrusion = np.maximum(1 - np.minimum(S, 1 - S) / _CLEAR, 0)
    each = (intrusion**2).sum(axis=1) / S.shape[1]
    share = (u / u.min()) ** -_SOFT_MINIMUM
    share /= share.sum()
    nearness = float(share @ each)
    by_S = share[:, None] * 2 * intrusion * np.sign(S - 0.5) / (_CLEAR * S.shape[1])
    return nearness, by_S, -_SOFT_MINIMUM * share * (each - nearness) / u


def _standardise(values: np.ndarray) -> tuple[np.ndarray, float]:
    centred = values - values.sum() / len(values)
    spread = math.sqrt(centred @ centred / len(values)) + 1e-100  # never 0
    return centred * (1 / spread), spread


def _through_standardising(by_z: np.ndarray, z: np.ndarray, spread: float) -> np.ndarray:
    return (by_z - by_z.sum() / len(z) - z * (by_z @ z / len(z))) * (1 / spread)
