"""One run of one algorithm on one problem, wherever it takes place."""

import hashlib
import json
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import NamedTuple

import numpy as np

from .. import __version__
from .._clock import Stopwatch, TimedOut
from .._isolation import algorithm_seed
from ..studies.evidence import Evidence
from ..studies.fingerprints.changes import changed_since
from ..studies.fingerprints.description import describe
from ..studies.opening import Opening
from . import points
from .budget import Outcome, run_on_budget
from .pair import Pair, Parcel

REASONS = {"hit": "hit the optimum", "budget": "spent the budget"}


class Terms(NamedTuple):
    """What a run is given."""

    budget: int
    seed: int
    target: float | None
    timeout: float | None


@dataclass(frozen=True)
class Run:
    """How a run went. `evaluations` and `values` are its improvements."""

    seed: int
    status: str
    reason: str
    seconds: float | None
    n_eval: int = 0
    hit_evaluation: int | None = None
    evaluations: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    best_x: bytes | None = None
    error: str | None = None
    libraries: str = field(default_factory=lambda: versions())  # type: ignore[has-type]

    @classmethod
    def failed(cls, terms: Terms, cause: BaseException, seconds: float | None = None) -> "Run":
        """A run that raised, timed out or killed its worker. Nothing that it found is trusted."""
        if isinstance(cause, TimedOut):
            reason = f"passed the timeout of {terms.timeout:g} s"
            error, seconds = f"TimeoutError: the run {reason}", seconds or terms.timeout
        elif cause.__traceback__ is None:
            reason, error = "killed its worker", repr(cause)
        else:
            reason = f"raised {type(cause).__name__}"
            error = "".join(traceback.format_exception(cause))
        return cls(terms.seed, "failed", reason, seconds, error=error)

    @property
    def best_f(self) -> float | None:
        """The best feasible value, if there was one."""
        return float(self.values[-1]) if len(self.values) else None


@dataclass
class Observed:
    """What was learnt by watching a pair: the paths of what evaluation changed, and evidence."""

    in_problem: set[str] = field(default_factory=set)
    in_algorithm: set[str] = field(default_factory=set)
    evidence: Evidence | None = None
    opening: Opening | None = None


@contextmanager
def observing(pair: Pair) -> Iterator[Observed]:
    """Find out what the block changes in the problem and in the algorithm."""
    observed, before = Observed(), [describe(thing) for thing in pair[:2]]
    yield observed
    observed.in_problem, observed.in_algorithm = map(changed_since, before, pair[:2])


def run_seed(study_seed: int, problem: str, algorithm: str, run: int) -> int:
    """A run's seed, which depends on nothing else in the study."""
    identity = json.dumps([study_seed, problem, algorithm, run]).encode()
    return algorithm_seed(int.from_bytes(hashlib.sha256(identity).digest()[:8]))


@cache
def versions() -> str:
    """The versions of the libraries that can change a run, as JSON."""
    found = {"python": platform.python_version(), "icop_pymoo": __version__}
    for library in ("pymoo", "numpy", "scipy", "numba", "cma", "ioh"):
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return json.dumps(found)


def hit_evaluation(evaluations: np.ndarray, values: np.ndarray, target: float | None) -> int | None:
    """The first evaluation of a trace that reaches the target."""
    hits = evaluations[:0] if target is None else evaluations[values <= target]
    return int(hits[0]) if len(hits) else None


def execute(sent: Pair | Parcel, terms: Terms, observe: bool) -> tuple[Run, Observed | None]:
    """Run once. With `observe`, also gather what a later call needs in order to resume."""
    with sent.opened() as pair:
        if not observe:
            return _run(pair, terms, watch=False)[0], None
        with observing(pair) as observed:
            run, outcome = _run(pair, terms, watch=True)
            if outcome is not None:
                observed.opening = Opening.of_run(outcome, terms.seed, versions())
                with suppress(Exception, SystemExit, TimedOut), Stopwatch(terms.timeout):
                    observed.evidence = Evidence.of_run(pair, outcome)
        return run, observed


def _run(pair: Pair, terms: Terms, watch: bool) -> tuple[Run, Outcome | None]:
    budget, seed, target, timeout = terms
    stopwatch = Stopwatch(timeout)
    try:
        with stopwatch:
            outcome = run_on_budget(
                *pair[:2], budget, seed, target, generators=pair.generators, watch=watch
            )
    except (Exception, SystemExit, TimedOut) as error:
        return Run.failed(terms, error, stopwatch.seconds), None
    evaluations = np.array([at for at, _ in outcome.improvements], dtype=np.int64)
    values = np.array([f for _, f in outcome.improvements], dtype=float)
    hit = hit_evaluation(evaluations, values, target)
    status = "hit" if hit else "budget" if outcome.n_eval >= budget else "stopped"
    reason = REASONS.get(status, outcome.why_stopped)
    found = outcome.n_eval, hit, evaluations, values, points.encode(outcome.best_point)
    return Run(seed, status, reason, stopwatch.seconds, *found), outcome
