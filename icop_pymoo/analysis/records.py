"""What the analysis is given: plain records of a study, its problems and its runs."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..running.trace import Trace
from ..spaces.registry import SPACES

# The reason of a run that has to be made again.
OUTDATED = "was judged by an optimum that has changed since"


class Key(NamedTuple):
    """Which run of a study."""

    problem: str
    algorithm: str
    run: int


@dataclass
class ProblemRecord:
    """A problem, as far as the analysis needs it.

    Attributes:
        space: The name of its space. An older file says only whether that is binary; else None.
        block: What it shares with the problems that are not independent of it, if any.
        features: The measures that it carries.
        optimum: Its least value, if that is known.
        targets: Those that follow from the problem itself, if any do.
        doubt: Why the optimum that it states is not used.
        beaten: The optimum that it states, if a run has beaten that.
    """

    n_var: int
    space: str | None
    budget: int
    block: str | None = None
    features: dict[str, float] = field(default_factory=dict)
    optimum: float | None = None
    targets: list[float] | None = None
    doubt: str | None = None
    beaten: float | None = None

    @property
    def values_in_steps(self) -> bool:
        """Whether values end a step above the optimum, so that they suit no logarithmic scale."""
        return self.space is not None and SPACES[self.space].homogeneous

    def hit_value(self, precision: float) -> float | None:
        """The value at or below which a run has hit the optimum."""
        return None if self.optimum is None else self.optimum + precision


class RunRecord(NamedTuple):
    """A run. `best_x` is an encoded point, and `versions` the libraries' as JSON."""

    problem: str
    algorithm: str
    run: int
    seed: int
    n_eval: int
    best_f: float | None
    hit_evaluation: int | None
    status: str
    error: str | None
    reason: str | None
    trace: Trace
    best_x: bytes | None = None
    seconds: float | None = None
    versions: str = "{}"


class StudyRecord(NamedTuple):
    """A study. `planned` has the number of runs of each pair of a problem and an algorithm."""

    problems: dict[str, ProblemRecord]
    planned: dict[tuple[str, str], int]
    runs: list[RunRecord]
    seed: int
    precision: float
