"""The ELA features as measures, and a landscape's distance from others in their space."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...spaces.base import Space
from ...spaces.box import Box
from ..base import BaseMeasure, Landscape, Smooth, StandIn
from .designs import Designs
from .distance import scales
from .features import FITNESS_STD, MODELS, NAMES, NB_FITNESS, SD_RATIO, SKEWNESS, Sample
from .smooth import SmoothFeature


def check_space(space: type[Space]) -> None:
    """Refuse all but real vectors."""
    if space is not Box:
        raise ValueError(f"ELA features need real vectors, not {space.noun}; use fdc or il there")


class OnDesigns(BaseMeasure):
    """A measure that needs `Designs` as its sample."""

    has_gradient = True

    def stderr(self, landscape: Landscape) -> float:
        return math.nan

    def check_target(self, space: type[Space]) -> None:
        check_space(space)


class Feature(OnDesigns):
    """The median of one feature over the designs."""

    def __init__(self, name: str, bounds: tuple[float, float], tolerance: float) -> None:
        self.name, self.bounds, self.tolerance = name, bounds, tolerance

    def of(self, landscape: Landscape) -> float:
        return float(np.median(self._on_each_design(landscape)))

    def stderr(self, landscape: Landscape) -> float:
        """The standard error of the median, if the designs' values are normally distributed."""
        values = self._on_each_design(landscape)
        if len(values) < 2:
            return math.nan
        return float(values.std(ddof=1) * math.sqrt(math.pi / 2 / len(values)))

    def smooth_on(self, points: Any) -> StandIn:
        return SmoothFeature(points, self.name)

    def _on_each_design(self, landscape: Landscape) -> np.ndarray:
        if "ela" not in landscape.kept:  # The features share work on these samples.
            assert isinstance(landscape.points, Designs)
            designs = landscape.points.designs
            landscape.kept["ela"] = list(map(Sample, designs, np.split(landscape.f, len(designs))))
        return np.array([each.features([self.name])[self.name] for each in landscape.kept["ela"]])


# Each feature's bounds, and how near a target counts as reached by default.
ELA = {
    feature.name: feature
    for feature in (
        Feature(SKEWNESS, (-100.0, 100.0), 0.25),
        Feature(FITNESS_STD, (0.0, 0.5), 0.005),
        Feature(SD_RATIO, (0.0, 2.0), 0.04),
        Feature(NB_FITNESS, (-1.0, 1.0), 0.03),
        *(Feature(name, (-1.0, 1.0), 0.03) for name in MODELS),
    )
}


class Novelty(OnDesigns):
    """The ELA distance to the nearest of other landscapes, whose scaled features are given."""

    name, bounds = "ela_distance", (0.0, 100.0)

    def __init__(self, others: Sequence[np.ndarray], n_var: int) -> None:
        self.others, self.scales = np.array(others), scales(n_var)

    def of(self, landscape: Landscape) -> float:
        here = np.array([ELA[name].of(landscape) for name in NAMES]) / self.scales
        return float(np.linalg.norm(here - self.others, axis=1).min())

    def smooth_on(self, points: Any) -> StandIn:
        return _SmoothNovelty(points, self)


class _SmoothNovelty(StandIn):
    """The least distance becomes -w log(sum(exp(-d / w)))."""

    _WIDTH = 0.02  # w: a tenth of the usual distance between neighbours in BBOB

    def __init__(self, points: Designs, measure: Novelty) -> None:
        super().__init__(points.X)
        self._features, self._measure = [SmoothFeature(points, name) for name in NAMES], measure

    def __call__(self, z: np.ndarray, r: np.ndarray, softness: float) -> Smooth:
        found, unit = [feature(z, r, softness) for feature in self._features], self._measure.scales
        offsets = np.array([each.value for each in found]) / unit - self._measure.others
        distances = np.linalg.norm(offsets, axis=1) + 1e-12
        value = -self._WIDTH * np.logaddexp.reduce(-distances / self._WIDTH)
        by_features = (np.exp((value - distances) / self._WIDTH) / distances) @ offsets / unit
        return Smooth(value, by_features @ [each.by_z for each in found], np.zeros(len(z)))
