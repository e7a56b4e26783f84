"""A run that has ended, as the store keeps it and the analysis reads it."""

from typing import NamedTuple

from .fronts.archive import Archive
from .metering.score import Repeat
from .trace import Trace

REASONS = {"hit": "hit the optimum", "budget": "spent the budget"}
# The reason of a run that has to be made again.
OUTDATED = "was judged by an optimum that has changed since"


class Key(NamedTuple):
    """Which run of a study."""

    problem: str
    algorithm: str
    run: int


class Run(NamedTuple):
    """How a run went. A run from another program needs only the fields that have no default.

    Attributes:
        status: "hit", "budget", "stopped" or "failed".
        error: The traceback of a failed run.
        reason: Why it ended, in words.
        best_x: Its best point, as `points.encode` gives it.
        versions: Those of the libraries that it used, as JSON.
        archive: With several objectives, the points from which its trace is made.
        violations: How its least violation fell. None in study files before version 4.
        recommended: Under noise, the `history` of what it would hand back.
        repeat: Two values that differed, of a point that seemed a hit.
        strayed: Whether its best point lay outside the space.
        met_failures: Whether it met a point without a value. The store keeps these last three
            with the problem, and not with the run.
    """

    problem: str
    algorithm: str
    run: int
    status: str
    n_eval: int
    trace: Trace
    hit_evaluation: int | None = None
    seed: int | None = None
    error: str | None = None
    reason: str | None = None
    best_x: bytes | None = None
    seconds: float | None = None
    versions: str = "{}"
    archive: Archive | None = None
    violations: Trace | None = None
    recommended: Archive | None = None
    repeat: Repeat | None = None
    strayed: bool = False
    met_failures: bool = False

    @property
    def key(self) -> Key:
        """Which run it is."""
        return Key(self.problem, self.algorithm, self.run)

    @property
    def best_f(self) -> float | None:
        """The best feasible value, if there was one."""
        return float(self.trace.values[-1]) + 0.0 if len(self.trace.values) else None

    @property
    def course(self) -> Trace | Archive:
        """The points that counted and improved on those before: their evaluations, and F."""
        return self.trace if self.archive is None else self.archive

    @property
    def has_points(self) -> bool:
        """Whether any of its points counted."""
        return len(self.course.evaluations) > 0

    @property
    def stands(self) -> bool:
        """Whether it has neither failed nor been judged by another optimum than today's."""
        return self.status != "failed" and self.reason != OUTDATED
