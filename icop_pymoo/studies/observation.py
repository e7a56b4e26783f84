"""Making a run on a worker, and gathering what a later call needs in order to resume."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from .._workers.clock import Stopwatch, TimedOut
from ..running.pair import Pair
from ..running.record import Run
from ..running.run import RunSettings, run_once
from .dispatch import PickledPair
from .identity.evidence import Evidence
from .identity.fingerprints.changes import changed_since
from .identity.fingerprints.description import describe
from .identity.opening import Opening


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
    problem_before, algorithm_before = describe(pair.problem), describe(pair.algorithm)
    observed = Observed()
    yield observed
    observed.in_problem = changed_since(problem_before, pair.problem)
    observed.in_algorithm = changed_since(algorithm_before, pair.algorithm)


def execute(
    sent: Pair | PickledPair, settings: RunSettings, observe: bool
) -> tuple[Run, Observed | None]:
    """Run once, and with `observe` also watch the run."""
    with sent.opened() as pair:
        if not observe:
            run, _ = run_once(pair, settings, watch=False)
            return run, None
        with observing(pair) as observed:
            run, meter = run_once(pair, settings, watch=True)
            if meter is not None:
                observed.opening = Opening.of_run(meter, run)
                with suppress(Exception, SystemExit, TimedOut), Stopwatch(settings.timeout):
                    observed.evidence = Evidence.of_run(pair, meter)
        return run, observed
