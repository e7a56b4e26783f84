"""One run of one algorithm on one problem, wherever it takes place."""

import hashlib
import json
import platform
import traceback
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import metadata
from typing import NamedTuple

from .. import __version__
from .._workers import clock
from .._workers.clock import Stopwatch, TimedOut
from .._workers.isolation import algorithm_seed
from . import points
from .budget import Outcome, run_on_budget
from .fronts.archive import Archive
from .fronts.hypervolume import Scale, trace_of
from .metering.meter import Meter
from .metering.score import Repeat
from .pair import Pair
from .trace import Trace

REASONS = {"hit": "hit the optimum", "budget": "spent the budget"}
# The libraries that any run may use. Others are recorded where a problem or an algorithm uses them.
ALWAYS_RECORDED = ("pymoo", "numpy", "scipy", "numba", "moocore")


class RunSettings(NamedTuple):
    """What a run is given."""

    budget: int
    seed: int
    target: float | None
    timeout: float | None
    confirm_within: float | None = None
    scale: Scale | None = None  # of several objectives. Without it, their trace is left empty.
    libraries: tuple[str, ...] = ()  # the further ones whose versions are to be recorded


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
    violations: Trace = field(default_factory=lambda: Trace.of([]))
    recommended: Archive | None = None
    met_failures: bool = False
    libraries: str = field(default_factory=lambda: versions())  # type: ignore[has-type]

    @classmethod
    def ended(cls, settings: RunSettings, outcome: Outcome, seconds: float | None) -> "Run":
        """A run that came to its end."""
        trace, hit = Trace.of(outcome.improvements), outcome.hit
        if outcome.archive is not None and settings.scale is not None:
            trace = trace_of(outcome.archive, settings.scale, outcome.n_eval)
            hit = trace.hit_evaluation(settings.target)
        if hit is not None:
            status = "hit"
        else:
            status = "budget" if outcome.n_eval >= settings.budget else "stopped"
        return cls(
            seed=settings.seed,
            status=status,
            reason=REASONS.get(status, outcome.why_stopped),
            seconds=seconds,
            n_eval=outcome.n_eval,
            hit_evaluation=hit,
            trace=trace,
            archive=outcome.archive,
            repeat=outcome.repeat,
            strayed=outcome.strayed,
            best_x=points.encode(outcome.best_point),
            violations=Trace.of(outcome.violations),
            recommended=None if outcome.recommended is None else outcome.recommended.history,
            met_failures=outcome.met_failures,
            libraries=versions_with(settings.libraries),
        )

    @classmethod
    def failed(
        cls,
        settings: RunSettings,
        cause: BaseException,
        seconds: float | None = None,
        so_far: Outcome | None = None,
    ) -> "Run":
        """A run that raised, timed out or killed its worker. It keeps all it found but a hit."""
        if isinstance(cause, TimedOut):
            reason = f"passed the timeout of {settings.timeout:g} s"
            error, seconds = f"TimeoutError: the run {reason}", seconds or settings.timeout
        elif cause.__traceback__ is None:
            reason, error = "killed its worker", repr(cause)
        else:
            reason = f"raised {type(cause).__name__}"
            error = "".join(traceback.format_exception(cause))
        if so_far is None:
            return cls(settings.seed, "failed", reason, seconds, error=error)
        run = cls.ended(settings, so_far, seconds)
        return replace(run, status="failed", reason=reason, error=error, hit_evaluation=None)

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
    """The versions of the libraries that can change any run, as JSON."""
    found = {"python": platform.python_version(), "icop_pymoo": __version__}
    return json.dumps(found | _installed(ALWAYS_RECORDED))


def versions_with(libraries: tuple[str, ...]) -> str:
    """`versions`, and those of some further libraries."""
    found = json.loads(versions())
    return json.dumps(found | _installed(tuple(each for each in libraries if each not in found)))


@cache
def _installed(libraries: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for library in libraries:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def run_once(pair: Pair, settings: RunSettings, watch: bool) -> tuple[Run, Outcome | None]:
    """Make the run, whatever goes wrong in it. A failed one has no outcome."""
    stopwatch = Stopwatch(settings.timeout)
    meters: list[Meter] = []

    def failed(cause: BaseException, seconds: float | None = None) -> Run:
        return Run.failed(settings, cause, seconds, Outcome.of(meters[0]) if meters else None)

    try:
        with clock.if_hung(lambda: failed(TimedOut())), stopwatch:
            outcome = run_on_budget(
                pair.problem,
                pair.algorithm,
                settings.budget,
                settings.seed,
                settings.target,
                generators=pair.generators,
                watch=watch,
                confirm_within=settings.confirm_within,
                on_start=meters.append,
            )
    except (Exception, SystemExit, TimedOut) as error:
        return failed(error, stopwatch.seconds), None
    return Run.ended(settings, outcome, stopwatch.seconds), outcome
