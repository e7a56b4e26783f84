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
    """One object, so that no attribute of a user's algorithm can overwrite a part of it.

    Attributes:
        optimal_value: The value at or below which a point is optimal, if that is known.
        cap: The evaluations after which the run gives up, if it was given no termination.
        termination: The one from which `targets` were read.
        batch_size: The number of strings that were last asked for.
        matched_best: Whether one of them was as good as any string before.
        best_point: The best so far, as pymoo's `Individual`.
        until: The last evaluation that may enter `improvements`.
        string: That of the last improvement, packed or not.
        hit: The first improvement that reached `target`.
    """

    optimal_value: float | None
    cap: int | None
    termination: Any = None
    targets: list[float] = field(default_factory=list)
    iterations: int = 0
    evaluations: int = 0
    batch_size: int = 0
    best: Quality = _WORST
    matched_best: bool = True
    best_point: Any = None
    until: float = math.inf
    improvements: list[Improvement] = field(default_factory=list)
    string: np.ndarray | None = None
    hit: Improvement | None = None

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
