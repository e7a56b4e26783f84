"""Running tasks in this process, on worker processes, or on a user's executor."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from functools import partial
from itertools import islice
from typing import Any, Self

import joblib

from .._util import checks
from . import clock
from .interrupts import guarded_interrupt
from .processes import Processes, Report, Task, WorkerDied

_QUEUED_ON_EXECUTOR = 2048  # enough to keep a cluster busy, without sending it a whole study
_MAX_JOBS = 4096  # A larger n_jobs is taken for a mistake.
_local = threading.local()


class Workers:
    """Where tasks run. Processes start on first use, and end with the `with` block.

    Fresh processes cost a second or two, but cannot hold an outdated copy of a user's module.
    """

    def __init__(self, n_jobs: int, executor: Executor | None) -> None:
        n_jobs = checks.integer("n_jobs", n_jobs, -_MAX_JOBS, _MAX_JOBS)
        if n_jobs == 0:
            raise ValueError("n_jobs cannot be 0; use 1 for this process, or -1 for all cores")
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                "executor must be a concurrent.futures.Executor, such as Dask's "
                f"client.get_executor(), not {checks.brief(executor)}"
            )
        self._executor = executor
        count = n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs)
        self._processes = Processes(count)
        self._serial = executor is None and n_jobs == 1
        self.shares_memory = self._serial or isinstance(executor, ThreadPoolExecutor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._processes.close()

    def run(self, tasks: Iterable[Task], report: Report) -> None:
        """Make each task's call, and `report` its result here, in any order.

        A task that kills its worker has a WorkerDied for its result, and one that is killed for
        passing its stopwatch's limit has a TimedOut.
        """
        if self._serial:
            with clock.watched() as watch:
                for task in tasks:
                    watch.follow(task.name)
                    result = task.call()
                    with guarded_interrupt(defer=True):
                        report(task.key, result)
        elif self._executor is None:
            self._processes.run(iter(tasks), report)
        else:
            how = _in_place if self.shares_memory else _in_child
            # Dask blames a dead worker on all the tasks that were queued for it. So each is tried
            # again alone, and fails only if it then kills a worker.
            for suspect in self._drain(how, iter(tasks), report):
                if self._drain(how, iter([suspect]), report):
                    report(suspect.key, WorkerDied("the worker died when it ran this task alone"))

    def _drain(self, how: Callable[[Task], Any], queue: Iterator[Task], report: Report) -> list:
        """Run the queue on the executor. Returns the tasks that it blames for a dead worker."""
        assert self._executor is not None
        pending: dict[Future, Task] = {}
        suspects: list[Task] = []

        def collect(future: Future) -> None:
            result, error = future.result()
            if error is not None:
                raise error
            with guarded_interrupt(defer=True):
                report(pending.pop(future).key, result)

        try:
            while True:
                for task in islice(queue, _QUEUED_ON_EXECUTOR - len(pending)):
                    call = partial(how, task._replace(key=None))
                    try:
                        # Given the same arguments again, Dask would repeat its old answer.
                        pending[self._executor.submit(_caught, call, uuid.uuid4().hex)] = task
                    except Exception as error:
                        raise _lost(error) from None
                if not pending:
                    return suspects
                for future in wait(pending, return_when=FIRST_COMPLETED).done:
                    if future.cancelled():
                        raise _lost("its tasks were cancelled")
                    if future.exception() is None:
                        collect(future)
                    elif type(future.exception()).__name__ == "KilledWorker":
                        suspects.append(pending.pop(future))
                    else:
                        raise _lost(future.exception())
        except (BrokenExecutor, KeyboardInterrupt):
            for future in list(pending):
                if future.done() and not future.cancelled() and future.exception() is None:
                    collect(future)
            raise
        finally:
            for future in pending:
                future.cancel()


def _lost(cause: Any) -> BrokenExecutor:
    detail = (str(cause).strip() or type(cause).__name__).splitlines()[0]
    return BrokenExecutor(
        f"the cluster or executor was lost ({detail}); start it again and repeat the call, which "
        "keeps what is already in its output file"
    )


def _caught(call: Callable[[], Any], token: str) -> tuple[Any, Exception | None]:
    """The result or the error, so that whatever a future raises is the executor's own."""
    try:
        return call(), None
    except Exception as error:
        return None, error


def _in_place(task: Task) -> Any:
    with clock.watched() as watch:
        watch.follow(task.name)
        return task.call()


def _in_child(task: Task) -> Any:
    """Each of an executor's threads keeps a process for its tasks.

    An executor cannot end a task that hangs. And Dask gives a task that crashes to four workers in
    turn, after which a local cluster may not bring them back.
    """
    if not hasattr(_local, "child"):
        _local.child = Processes(1)
    results = []
    _local.child.run(iter([task]), lambda key, result: results.append(result))
    return results[0]
