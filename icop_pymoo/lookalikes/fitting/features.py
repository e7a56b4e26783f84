"""Giving a copy the features of exploratory landscape analysis (ELA) that the original has."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ...landscape.ela.designs import Design
from ...landscape.ela.distance import scales
from ...landscape.ela.features import MODELS, NAMES, Sample
from ...landscape.ela.models import terms_of
from ...landscape.ela.smooth import SMOOTH_FEATURES
from ...problems.icop._fitted import ValueMap
from .descent import Free, descend
from .model import Arrays, Model, ModelAt, folded
from .ranks import rank_correlation
from .ripples import Ripples
from .training import Trend, TrendLoss
from .values import basis, slope_bounds

_MOST_TERMS = 1500  # of a feature's regression model. Each term also needs two points.
_SOFTNESS = 0.3  # of the smooth features
_JITTERED_POINTS, _MOST_DESIGNS = 2500, 4  # Jittered designs are added up to either limit.
_FEATURE_WEIGHT, _VALUE_WEIGHT = 100.0, 10.0  # beside a weight of 1 for the trend's ranks
_FREQUENCIES = (2.5, 5, 10, 20)  # of the ripples that are tried, in periods across the box
_FACTORS = 2.0 ** np.arange(-9, 9)  # on their amplitudes
_LEAST_GAIN_OF_RIPPLES = 0.03  # in ELA distance
_MOST_HIDDEN = 2  # Ripples may hide this many times as much of the trend as the original does.


class Parts(NamedTuple):
    """All parts of a copy, on the unit cube."""

    model: Model
    ripples: Ripples
    value_map: ValueMap


class FeatureLoss:
    """The ELA distance from the original's features on its points to a copy's.

    A copy that follows the original closely is measured on the same points, so that chance affects
    both alike. A `loose` copy would only learn those points, so it is measured on designs in which
    each point is jittered by about the distance to its second nearest neighbour. `X` holds the
    copy's designs below each other, and `f` the original's values once for each design.
    """

    def __init__(self, X: np.ndarray, f: np.ndarray, loose: bool, rng: np.random.Generator) -> None:
        n_var, most = X.shape[1], min(len(f) // 2, _MOST_TERMS)
        large = {name for name in MODELS if len(terms_of(n_var, *MODELS[name]).first) > most}
        kept = [name not in large for name in NAMES]
        self._names, self._scales = list(compress(NAMES, kept)), scales(n_var)[kept]
        design = Design(X)
        self._exact, self._smooth = self._features(design, f), self._smooth_features(design, f)[0]
        self._designs = [design]
        if loose:
            jitter = design.neighbours[1][:, 1, None] / np.sqrt(n_var)
            count = np.clip(_JITTERED_POINTS // len(f), 1, _MOST_DESIGNS)
            self._designs = [Design(folded(rng.normal(X, jitter))) for _ in range(count)]
        self.X = np.vstack([design.X for design in self._designs])
        self.f = np.tile(f, len(self._designs))

    def distance(self, heights: np.ndarray) -> float:
        """The exact distance, once the heights are replaced by the values of the same ranks."""
        values = np.empty(len(heights))
        values[np.argsort(heights)] = np.sort(self.f)
        found = [*map(self._features, self._designs, np.split(values, len(self._designs)))]
        return float(np.linalg.norm(np.nan_to_num(np.mean(found, axis=0) - self._exact)))

    def __call__(self, values: np.ndarray) -> tuple[float, np.ndarray]:
        """The square of the smooth distance, and its gradient."""
        count = len(self._designs)
        found = [*map(self._smooth_features, self._designs, np.split(values, count))]
        gaps = sum(features for features, _ in found) / count - self._smooth
        return gaps @ gaps, 2 * gaps @ np.hstack([gradients for _, gradients in found]) / count

    def _features(self, design: Design, f: np.ndarray) -> np.ndarray:
        return np.array([*Sample(design, f).features(self._names).values()]) / self._scales

    def _smooth_features(self, design: Design, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        span = np.ptp(f)
        z = (f - f.mean()) / span
        found = [SMOOTH_FEATURES[name](design, z, _SOFTNESS) for name in self._names]
        values, gradients = map(np.array, zip(*found, strict=True))
        return values / self._scales, gradients / (span * self._scales[:, None])


def ripples_from_features(
    model: Model, smooth: Ripples, axes: np.ndarray, loss: FeatureLoss, explained: float
) -> Ripples:
    """The ripples that bring the features nearest, or none if they gain little."""
    trend = smooth.heights(model, loss.X)
    best, least = smooth, loss.distance(trend) - _LEAST_GAIN_OF_RIPPLES
    if least <= 0:
        return smooth
    for frequency in _FREQUENCIES:
        ripples = smooth.along(model, axes, frequency, None)
        for scaled, heights in ripples.scaled(model, loss.X, _FACTORS):
            if 1 - rank_correlation(heights, trend) > _MOST_HIDDEN * (1 - explained):
                break
            if (distance := loss.distance(heights)) < least:
                best, least = scaled, distance
    return best


def match_features(
    trend: Trend, parts: Parts, features: FeatureLoss, trend_loss: TrendLoss, values_only: bool
) -> Parts:
    """Lower the sum of three losses: of the features, of f's quantiles, and of the trend's ranks.

    The seeds stay where they are, and with `values_only` so does all but the map of the values.
    """
    model, ripples, value_map = parts
    floor, table = ripples.tables(model, features.X)
    quantiles = np.log(np.sort(features.f) - value_map.least)

    def loss(arrays: Arrays) -> tuple[float, Arrays]:
        changed, added = model.updated(arrays), np.exp(arrays.get("log_factor", 0)) * table
        at, slopes = ModelAt(changed, features.X, floor + added), arrays["slopes"]
        rise, slope = basis(np.log(at.heights), value_map.knots)
        g = arrays["intercept"] + rise @ slopes
        values = np.exp(g - g.max())  # No feature depends on the scale.
        square, by_values = features(values)
        errors = g - quantiles[np.argsort(np.argsort(g))]
        total = _FEATURE_WEIGHT * square + _VALUE_WEIGHT * np.mean(errors**2)
        by_g = _FEATURE_WEIGHT * by_values * values + _VALUE_WEIGHT * 2 * errors / len(g)
        gradient = at.gradient(by_g * (slope @ slopes) / at.heights)
        gradient["log_factor"] = np.sum(gradient["added"] * added)
        gradient["intercept"], gradient["slopes"] = by_g.sum(), by_g @ rise
        if not values_only:
            of_ranks, more = trend_loss(changed, arrays["scoring"])
            gradient |= {name: more[name] + gradient.get(name, 0) for name in free if name in more}
            total += of_ranks
        return total, gradient

    least, most = slope_bounds(len(value_map.knots))
    least[0] = most[0] = value_map.slopes[0]
    free = {
        "intercept": Free(value_map.intercept, step=0.3),
        "slopes": Free(value_map.slopes, step=0.5, least=least, most=most),
    }
    if not values_only:
        free |= trend_loss.free_parameters(trend)
        free["log_factor"] = Free(0.0, step=1, least=-3, most=3)  # on the ripples' amplitudes
        del free["seeds"]
    found, _ = descend(loss, free, calls=100)
    value_map = value_map._replace(intercept=float(found["intercept"]), slopes=found["slopes"])
    factor = float(np.exp(found.get("log_factor", 0)))
    return Parts(model.updated(found), ripples.times(factor), value_map)
