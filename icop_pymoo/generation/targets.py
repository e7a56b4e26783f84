"""What a landscape is asked to be, and how far a candidate is from it."""

import math
from collections.abc import Mapping
from typing import Any

from .._util import checks
from ..landscape.base import BaseMeasure
from ..landscape.ela.measures import OnDesigns
from ..landscape.registry import BUILT_IN, NAMED, as_measure

TargetMap = Mapping[Any, float | str]
Tolerance = float | Mapping[Any, float] | None

# The search aims for this share of a tolerance, leaving the rest to the noise of fresh points.
AIM = 0.3


class Targets:
    """Checked targets. Everything is keyed by the name of the measure."""

    def __init__(self, targets: TargetMap, tolerance: Tolerance = None) -> None:
        if not isinstance(targets, Mapping):
            raise TypeError(
                f"targets must be a mapping such as {{'fdc': 0.5}}, not {checks.brief(targets)}"
            )
        if not targets:
            raise ValueError("targets is empty; give at least one, such as {'fdc': 0.5}")
        self.measures: dict[str, BaseMeasure] = {}
        self.numbers: dict[str, float] = {}
        self.signs: dict[str, float] = {}  # of the extremes: +1 to minimise, -1 to maximise
        for key, goal in targets.items():
            measure = as_measure(key)
            if (name := measure.name) in self.measures:
                raise ValueError(f"targets names {name} twice; keep one")
            self.measures[name] = measure
            if not isinstance(goal, str):
                self.numbers[name] = checks.number(f"the target for {name}", goal, *measure.bounds)
            elif isinstance(measure, OnDesigns):
                raise ValueError(
                    f"the target for {name} must be a number, not {checks.brief(goal)}; for an "
                    "extreme, give a number that is out of reach"
                )
            elif goal.lower() in ("min", "max"):
                self.signs[name] = 1.0 if goal.lower() == "min" else -1.0
            else:
                raise ValueError(
                    f"the target for {name} must be 'min', 'max' or a number, "
                    f"not {checks.brief(goal)}"
                )
        self.tolerance = {name: measure.tolerance for name, measure in self.measures.items()}
        if tolerance is not None and not isinstance(tolerance, Mapping):
            tolerance = dict.fromkeys(self.measures, tolerance)
        for key, value in (tolerance or {}).items():
            name = key.name if isinstance(key, BaseMeasure) else key
            name = checks.choice("measure in tolerance", name, {**NAMED, **self.measures})
            self.tolerance[name] = checks.positive(f"the tolerance of {name}", value)

    @property
    def further(self) -> list[BaseMeasure]:
        """The measures that are not always taken."""
        return [measure for name, measure in self.measures.items() if name not in BUILT_IN]

    @property
    def own(self) -> bool:
        """Whether any measure is the user's own, which may depend on the size of the sample."""
        return any(not isinstance(measure, OnDesigns) for measure in self.further)

    @property
    def on_designs(self) -> bool:
        """Whether any measure needs the Latin hypercubes of ELA as its sample."""
        return any(isinstance(measure, OnDesigns) for measure in self.further)

    @property
    def smooth(self) -> bool:
        """Whether every measure has a stand-in with a gradient."""
        return all(measure.has_gradient for measure in self.measures.values())

    def as_dict(self) -> dict[str, float | str]:
        words = {name: "min" if sign > 0 else "max" for name, sign in self.signs.items()}
        return {**self.numbers, **words}

    def errors(self, values: Mapping[str, float]) -> list[float]:
        """The distance from each numeric target, in tolerances."""
        return [abs(values[k] - goal) / self.tolerance[k] for k, goal in self.numbers.items()]

    def in_words(self, values: Mapping[str, float]) -> str:
        """Each value beside its target, such as "fdc 0.412 (target 0.5, missed)"."""
        errors, parts = dict(zip(self.numbers, self.errors(values), strict=True)), []
        for name, goal in self.as_dict().items():
            shown = goal if isinstance(goal, str) else round(goal, 6)
            missed = ", missed" if errors.get(name, 0) > 1 else ""
            parts.append(f"{name} {values[name]:.3f} (target {shown}{missed})")
        return ", ".join(parts)

    def within(self, values: Mapping[str, float], share: float = 1.0) -> bool:
        """Whether every numeric target is met, to a share of its tolerance."""
        return all(error <= share for error in self.errors(values))

    def score(self, values: Mapping[str, float]) -> float:
        """Lower is better. The extremes score from 0 to 1, and count once the numbers are met."""
        miss = math.hypot(*self.errors(values))
        if not self.signs:
            return miss
        if not self.within(values, AIM):
            return 1.0 + miss
        total = 0.0
        for name, sign in self.signs.items():
            low, high = self.measures[name].bounds
            total += (values[name] - low if sign > 0 else high - values[name]) / (high - low)
        return total / len(self.signs)
