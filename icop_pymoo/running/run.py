"""One run of one algorithm on one problem, wherever it takes place."""

import hashlib
import json
import platform
import traceback
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import NamedTuple

from .. import __version__
from .._workers import clock
from .._workers.clock import Stopwatch, TimedOut
from .._workers.isolation import algorithm_seed
from . import points
from .budget import Outcome, run_on_budget
from .fronts.hypervolume import Scale, trace_of
from .metering.meter import Meter
from .pair import Pair
from .record import REASONS, Key, Run
from .trace import Trace

# The libraries that any run may use. Others are recorded where a problem or an algorithm uses them.
ALWAYS_RECORDED = ("pymoo", "numpy", "scipy", "numba", "moocore")


class RunSettings(NamedTuple):
    """What a run is given."""

    key: Key
    budget: int
    seed: int
    target: float | None
    timeout: float | None
    confirm_within: float | None = None
    scale: Scale | None = None  # of several objectives. Without it, their trace is left empty.
    libraries: tuple[str, ...] = ()  # the further ones whose versions are to be recorded


def ended_run(settings: RunSettings, outcome: Outcome, seconds: float | None) -> Run:
    """A run that came to its end."""
    trace, hit = Trace.of(outcome.improvements), outcome.hit
    if outcome.archive is not None and settings.scale is not None:
        trace = trace_of(outcome.archive, settings.scale, outcome.n_eval)
        hit = trace.hit_evaluation(settings.target)
    unsolved = "budget" if outcome.n_eval >= settings.budget else "stopped"
    status = unsolved if hit is None else "hit"
    return Run(
        *settings.key,
        status=status,
        n_eval=outcome.n_eval,
        trace=trace,
        hit_evaluation=hit,
        seed=settings.seed,
        reason=REASONS.get(status, outcome.why_stopped),
        best_x=points.encode(outcome.best_point),
        seconds=seconds,
        versions=versions(settings.libraries),
        archive=outcome.archive,
        violations=Trace.of(outcome.violations),
        recommended=None if outcome.recommended is None else outcome.recommended.history,
        repeat=outcome.repeat,
        strayed=outcome.strayed,
        met_failures=outcome.met_failures,
    )


def failed_run(
    settings: RunSettings,
    cause: BaseException,
    seconds: float | None = None,
    so_far: Outcome | None = None,
) -> Run:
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
        run = Run(*settings.key, "failed", 0, Trace.of([]), violations=Trace.of([]))
        run = run._replace(seed=settings.seed, seconds=seconds, versions=versions())
    else:
        run = ended_run(settings, so_far, seconds)
    error = error.encode(errors="backslashreplace").decode()  # SQLite takes only valid UTF-8.
    return run._replace(status="failed", reason=reason, error=error, hit_evaluation=None)


def run_seed(study_seed: int, problem: str, algorithm: str, run: int) -> int:
    """A run's seed, which depends on nothing else in the study."""
    identity = json.dumps([study_seed, problem, algorithm, run]).encode()
    return algorithm_seed(int.from_bytes(hashlib.sha256(identity).digest()[:8]))


@cache
def versions(libraries: tuple[str, ...] = ()) -> str:
    """As JSON, the versions of the libraries that can change any run, and of some further ones."""
    found = {"python": platform.python_version(), "icop_pymoo": __version__}
    for library in (*ALWAYS_RECORDED, *libraries):
        with suppress(metadata.PackageNotFoundError):
            found[library] = found.get(library) or metadata.version(library)
    return json.dumps(found)


def run_once(pair: Pair, settings: RunSettings, watch: bool) -> tuple[Run, Outcome | None]:
    """Make the run, whatever goes wrong in it. A failed one has no outcome."""
    stopwatch = Stopwatch(settings.timeout)
    meters: list[Meter] = []

    def failed(cause: BaseException, seconds: float | None = None) -> Run:
        return failed_run(settings, cause, seconds, Outcome.of(meters[0]) if meters else None)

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
    return ended_run(settings, outcome, stopwatch.seconds), outcome
