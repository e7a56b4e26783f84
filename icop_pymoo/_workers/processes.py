"""Worker processes that take one task at a time.

A pool of `concurrent.futures` breaks as a whole, and cannot end one task. Here it is always known
which task a worker died in, and a worker that hangs is killed without harm to the others.
"""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import cloudpickle
from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.backend.utils import kill_process_tree

from . import clock
from .interrupts import guarded_interrupt

_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")], "1"
)
_GRACE = 0.5  # seconds in which a task past its time may still end by itself
_POLL = 0.1  # seconds between looks at the deadline, and at whether the other process lives
_STARTING = threading.Lock()


class WorkerDied(BrokenExecutor):
    """Stands in for the result of a task that keeps killing its worker."""


class Task(NamedTuple):
    """A call to make. `key` comes back with its result, and `name` is for messages."""

    key: Any
    name: str
    call: Callable[[], Any]


Report = Callable[[Any, Any], None]  # takes a task's key and its result


class Processes:
    """Up to `count` workers, which start when they are first needed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: list[_Worker] = []

    def run(self, tasks: Iterator[Task], report: Report) -> None:
        """Report each task's result, or a WorkerDied or a TimedOut in its place."""
        finished: list[tuple[Any, Any]] = []
        while True:
            try:
                self._hand_out(tasks)  # first, so that no worker waits for the report
            finally:
                with guarded_interrupt(defer=True):
                    for key, result in finished:
                        report(key, result)
            busy = [worker for worker in self._workers if worker.task is not None]
            if not busy:
                return
            wait([worker.connection for worker in busy], _POLL)
            finished = [outcome for worker in busy if (outcome := worker.poll())]

    def close(self) -> None:
        while self._workers:
            self._workers.pop().kill()

    def _hand_out(self, tasks: Iterator[Task]) -> None:
        idle = [worker for worker in self._workers if worker.task is None]
        while (idle or len(self._workers) < self._count) and (task := next(tasks, None)):
            if not idle:
                self._workers.append(_Worker())
            (idle.pop() if idle else self._workers[-1]).give(task)


class _Worker:
    """A process, which is replaced when it dies or is killed."""

    def __init__(self) -> None:
        self.task: Task | None = None
        self._process: Any = None
        self._saved: tuple[Any, ...] = ()  # what the task had found when it hung
        self._watchdog = clock.Watchdog()

    def give(self, task: Task, deaths: int = 0) -> None:
        self.task, self._deaths, self._saved = task, deaths, ()
        self._watchdog.follow(task.name)
        if self._process is None:
            self._start()
        else:
            self._send()

    def poll(self) -> tuple[Any, Any] | None:
        """The task's key and result, once it has one."""
        assert self.task is not None
        alive = self._process.is_alive()
        while self.connection.poll():
            try:
                kind, content = cloudpickle.loads(self.connection.recv_bytes())
            except (EOFError, OSError):
                alive = False
                break
            if kind == "error":
                raise content
            if kind == "result":
                return self._finish(content)
            if kind == "ready":
                self._ready = True
                self._send()
            elif kind == "saved":
                self._saved = (content,)
            else:
                self._watchdog.on_report(content)
        if not alive:
            return self._after_death(self.task)
        if time.monotonic() > self._watchdog.deadline + _GRACE:
            self.kill()
            return self._finish(clock.TimedOut(*self._saved))
        self._watchdog.warn_if_stalled()
        return None

    def kill(self) -> None:
        if self._process is not None:
            if self._process.is_alive():
                kill_process_tree(self._process)  # A simulator that it started may be what hangs.
            self.connection.close()
            self._process = None

    def _start(self) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        process = LokyProcess(
            target=_serve, args=(theirs, os.getpid()), daemon=True, env=_ONE_THREAD
        )
        # A daemon, such as a worker of Dask, may have no children, lest they outlive it. Ours
        # watch their parent.
        here = multiprocessing.current_process()
        with _STARTING:
            was_daemon, here.daemon = here.daemon, False
            try:
                process.start()
            finally:
                here.daemon = was_daemon
        theirs.close()
        self._process, self._ready = process, False

    def _send(self) -> None:
        assert self.task is not None
        message = cloudpickle.dumps(self.task.call)
        with suppress(OSError):  # It has died, as `poll` will find.
            self.connection.send_bytes(message)

    def _after_death(self, task: Task) -> tuple[Any, Any] | None:
        self.kill()
        if self._deaths == 0:  # It may have been an accident.
            self.give(task, deaths=1)
            return None
        if not self._ready:
            raise BrokenExecutor("worker processes die as they start; pass n_jobs=1 to use none")
        return self._finish(WorkerDied("the worker process died in both tries of this task"))

    def _finish(self, result: Any) -> tuple[Any, Any]:
        assert self.task is not None
        key, self.task = self.task.key, None
        return key, result


def _serve(connection: Any, parent: int) -> None:
    """A worker's life. It leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.current_process().daemon = False  # A problem may start processes of its own.

    watchdog, sending = clock.Watchdog(), threading.RLock()

    def keep_watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(_POLL)
            if time.monotonic() > watchdog.deadline + _POLL:  # The parent is about to kill it.
                with sending, suppress(Exception):  # The lock keeps this before the task's result.
                    watchdog.deadline = math.inf
                    if (found := clock.saved()) is not None:
                        send("saved", found)
        os._exit(1)

    def send(kind: str, content: Any) -> None:
        try:
            with sending:
                connection.send_bytes(cloudpickle.dumps((kind, content)))
        except OSError:  # The parent has gone.
            os._exit(1)

    def on_report(left: float | None) -> None:
        watchdog.on_report(left)
        send("clock", left)

    threading.Thread(target=keep_watch, daemon=True).start()
    clock.listen(on_report)
    send("ready", None)
    while True:
        try:
            message = connection.recv_bytes()
        except (EOFError, OSError):
            return
        try:
            reply = "result", cloudpickle.loads(message)()
        except BaseException as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            reply = "error", error
        if sys.stdout is not None:
            sys.stdout.flush()  # The worker is killed in the end.
        send(*reply)
