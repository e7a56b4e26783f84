"""The counts, the best point and the hitting time of a run on bit strings."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

Quality = tuple[float, float]  # of a point: its constraint violation, then F. Lower is better.
_WORST = (math.inf, math.inf)


def quality(f: float, violation: float, feasible: bool) -> Quality:
    """Feasible points come first, as everywhere in pymoo, and NaN comes last."""
    if math.isnan(violation) or math.isnan(f):
        return _WORST
    return (0.0 if feasible else violation), f


class Improvement(NamedTuple):
    """A feasible point that was better than all before it."""

    evaluation: int
    f: float
    iteration: int


@dataclass
class RunLog:
    """One object, so that no attribute of a user's algorithm can overwrite a part of it."""

    optimal_value: float | None  # at or below which a point is optimal, if that is known
    cap: int | None = None  # the evaluations after which a run without a termination gives up
    termination: Any = None  # the one from which `targets` were read
    targets: list[float] = field(default_factory=list)
    iterations: int = 0
    evaluations: int = 0
    batch_size: int = 0  # the number of strings that were last asked for
    best: Quality = _WORST
    matched_best: bool = True  # whether one of the last strings was as good as any before
    best_point: Any = None  # as pymoo's `Individual`
    until: float = math.inf  # the last evaluation that may enter `improvements`
    improvements: list[Improvement] = field(default_factory=list)
    string: np.ndarray | None = None  # of the last improvement, packed or not
    hit: Improvement | None = None  # the first improvement that reached `target`

    @property
    def target(self) -> float | None:
        """The value that counts as a hit."""
        return min(self.targets) if self.targets else self.optimal_value

    def set_targets(self, targets: list[float]) -> None:
        """Judge the run, and what it has done so far, by these."""
        self.targets = targets
        self.hit = next(filter(self._reaches_target, self.improvements), None)

    def add(
        self,
        strings: np.ndarray,
        qualities: list[Quality],
        iterations: int,
        true: list[Quality] | None = None,
    ) -> int | None:
        """Count `iterations`, the last of which sampled `strings`. Returns a new best's row.

        Under noise the best is the one that looked so, while improvements go by the `true` values.
        """
        self.iterations += iterations
        self.evaluations += iterations * len(qualities)
        best_row = None
        for row, found in enumerate(qualities):
            if found < self.best:
                self.best, best_row = found, row
            violation, f = found if true is None else true[row]
            if violation == 0 and (not self.improvements or f < self.improvements[-1].f):
                evaluation = self.evaluations - len(qualities) + row + 1
                if evaluation <= self.until:
                    self.improvements.append(latest := Improvement(evaluation, f, self.iterations))
                    self.string = strings[row].copy()
                    if self.hit is None and self._reaches_target(latest):
                        self.hit = latest
        return best_row

    def message(self, stuck: str | None) -> str:
        """The outcome in words. `stuck` says why the algorithm could not go on, if so."""
        goal = "optimum" if self.target == self.optimal_value else "target"
        if self.hit is not None:
            return f"Hit the {goal} at evaluation {self.hit.evaluation:,}."
        if self.cap and self.evaluations >= self.cap:
            stop = f"at the default cap of {self.cap:,} evaluations (give a termination for more)"
        else:
            stop = f"after {self.evaluations:,} evaluations"
        reason = stuck or f"Stopped {stop}"
        outcome = "the optimum is unknown" if self.target is None else f"the {goal} was not hit"
        return f"{reason}; {outcome}."

    def _reaches_target(self, improvement: Improvement) -> bool:
        return self.target is not None and improvement.f <= self.target
