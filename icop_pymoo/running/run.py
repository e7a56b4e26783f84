"""One run of one algorithm on one problem, wherever it takes place."""

import hashlib
import json
import platform
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import NamedTuple

from .. import __version__
from .._clock import Stopwatch, TimedOut
from .._isolation import algorithm_seed
from . import points
from .archive import Archive
from .budget import Outcome, run_on_budget
from .hypervolume import Scale, trace_of
from .pair import Pair
from .score import Repeat
from .trace import Trace

REASONS = {"hit": "hit the optimum", "budget": "spent the budget"}


class RunSettings(NamedTuple):
    """What a run is given."""

    budget: int
    seed: int
    target: float | None
    timeout: float | None
    confirm_within: float | None = None
    scale: Scale | None = None  # of several objectives. Without it, their trace is left empty.


@dataclass(frozen=True)
class Run:
    """How a run went."""

    seed: int
    status: str
    reason: str
    seconds: float | None
    n_eval: int = 0
    hit_evaluation: int | None = None
    trace: Trace = field(default_factory=lambda: Trace.of([]))
    best_x: bytes | None = None
    error: str | None = None
    repeat: Repeat | None = None
    strayed: bool = False
    archive: Archive | None = None
    libraries: str = field(default_factory=lambda: versions())  # type: ignore[has-type]

    @classmethod
    def failed(
        cls, settings: RunSettings, cause: BaseException, seconds: float | None = None
    ) -> "Run":
        """A run that raised, timed out or killed its worker. Nothing that it found is trusted."""
        if isinstance(cause, TimedOut):
            reason = f"passed the timeout of {settings.timeout:g} s"
            error, seconds = f"TimeoutError: the run {reason}", seconds or settings.timeout
        elif cause.__traceback__ is None:
            reason, error = "killed its worker", repr(cause)
        else:
            reason = f"raised {type(cause).__name__}"
            error = "".join(traceback.format_exception(cause))
        return cls(settings.seed, "failed", reason, seconds, error=error)

    @property
    def best_f(self) -> float | None:
        """The best feasible value, if there was one."""
        return float(self.trace.values[-1]) if len(self.trace.values) else None


def run_seed(study_seed: int, problem: str, algorithm: str, run: int) -> int:
    """A run's seed, which depends on nothing else in the study."""
    identity = json.dumps([study_seed, problem, algorithm, run]).encode()
    return algorithm_seed(int.from_bytes(hashlib.sha256(identity).digest()[:8]))


@cache
def versions() -> str:
    """The versions of the libraries that can change a run, as JSON."""
    found = {"python": platform.python_version(), "icop_pymoo": __version__}
    for library in ("pymoo", "numpy", "scipy", "numba", "moocore", "cma", "ioh", "minionpy"):
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return json.dumps(found)


def run_once(pair: Pair, settings: RunSettings, watch: bool) -> tuple[Run, Outcome | None]:
    """Make the run, whatever goes wrong in it. A failed one has no outcome."""
    stopwatch = Stopwatch(settings.timeout)
    try:
        with stopwatch:
            outcome = run_on_budget(
                pair.problem,
                pair.algorithm,
                settings.budget,
                settings.seed,
                settings.target,
                generators=pair.generators,
                watch=watch,
                confirm_within=settings.confirm_within,
            )
    except (Exception, SystemExit, TimedOut) as error:
        return Run.failed(settings, error, stopwatch.seconds), None
    trace, hit = Trace.of(outcome.improvements), outcome.hit
    if outcome.archive is not None and settings.scale is not None:
        trace = trace_of(outcome.archive, settings.scale, outcome.n_eval)
        hit = trace.hit_evaluation(settings.target)
    if hit is not None:
        status = "hit"
    else:
        status = "budget" if outcome.n_eval >= settings.budget else "stopped"
    run = Run(
        seed=settings.seed,
        status=status,
        reason=REASONS.get(status, outcome.why_stopped),
        seconds=stopwatch.seconds,
        n_eval=outcome.n_eval,
        hit_evaluation=hit,
        trace=trace,
        archive=outcome.archive,
        repeat=outcome.repeat,
        strayed=outcome.strayed,
        best_x=points.encode(outcome.best_point),
    )
    return run, outcome
