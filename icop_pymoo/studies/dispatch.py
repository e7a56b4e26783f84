"""A plan's problems and algorithms, on the workers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from .._workers.clock import Stopwatch, TimedOut
from .._workers.parallel import Workers
from .._workers.pickling import CannotPickle, Packer, Pickled
from .._workers.processes import Task, WorkerDied
from ..running.pair import Pair
from .identity.fingerprints.description import describe
from .plan import Plan

PairName = tuple[str, str]  # problem, algorithm


class NoAnswer(NamedTuple):
    """Stands in for the result of a check that raised, timed out or killed its worker."""

    cause: str


class PickledPair(NamedTuple):
    """A pair on its way to a worker."""

    pickled: Pickled
    has_generators: bool

    @contextmanager
    def opened(self) -> Iterator[Pair]:
        """Fresh copies, for one thread at a time."""
        with self.pickled.opened() as (problem, algorithm):
            if self.has_generators:
                generators = describe(problem).generators, describe(algorithm).generators
                yield Pair(problem, algorithm, *generators)
            else:
                yield Pair(problem, algorithm, [], [])


class Pairs:
    """Each problem with each algorithm: the caller's own objects, or pickled copies."""

    def __init__(self, plan: Plan, workers: Workers) -> None:
        self.plan, self.workers = plan, workers
        self.sent: dict[PairName, Pair | PickledPair] = {}
        packer = Packer()
        for name, label in plan.pairs():
            pair = plan.problems[name].pair(label)
            if workers.shares_memory:
                self.sent[name, label] = pair
                continue
            try:
                pickled = packer.pack(pair.problem, pair.algorithm)
                self.sent[name, label] = PickledPair(pickled, bool(pair.generators))
            except CannotPickle as error:
                raise ValueError(
                    f"{(name, label)[error.index]!r} cannot be sent to a worker "
                    f"({error}); make it picklable, or pass n_jobs=1"
                ) from error

    def ask(self, checks: Mapping[PairName, Callable[[Pair], Any]]) -> dict[PairName, Any]:
        """Call each check on its pair, where the runs take place and under their timeout."""
        answers = dict.fromkeys(checks)

        def keep(key: PairName, answer: Any) -> None:
            lost = isinstance(answer, WorkerDied | TimedOut)
            answers[key] = NoAnswer(str(answer) or "it passed the timeout") if lost else answer

        timeout = self.plan.timeout
        tasks = (
            Task(
                (name, label),
                f"A check of {label!r} on {name!r}",
                partial(_answer, self.sent[name, label], check, timeout),
            )
            for (name, label), check in checks.items()
        )
        self.workers.run(tasks, keep)
        return answers


def _answer(sent: Pair | PickledPair, check: Callable[[Pair], Any], timeout: float | None) -> Any:
    try:
        with sent.opened() as pair, Stopwatch(timeout):
            return check(pair)
    except TimedOut as error:
        return error
    except (Exception, SystemExit) as error:
        return NoAnswer(f"it raised {error!r}")
