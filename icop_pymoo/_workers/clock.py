"""The clock of a run: its seconds, its time limit, and its signs of life."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

# Takes the seconds that a run has left, or None while its clock stands still.
Listener = Callable[[float | None], None]

STALL_SECONDS = 30.0  # without an evaluation, after which a warning names the run,
_STALL_FACTOR = 10  # if that is also so many times the longest earlier pause
_POLLS_PER_STALL = 30  # so that the warning is at most a second late
_REPORT_EVERY = 0.1  # seconds at least between signs of life, since each is a message to the parent
_local = threading.local()
_savers: list[Callable[[], Any]] = []  # shared, since another thread calls them


class TimedOut(BaseException):
    """Ends a run. It is no `Exception`, so that an algorithm's own handlers let it through.

    If a worker was killed for it, its one argument may be what `saved` gave there.
    """


class Stopwatch(event.Listener):
    """Times its `with` block, apart from compiling, which only a process's first run pays for."""

    def __init__(self, timeout: float | None) -> None:
        self.seconds = self._started = self._reported = 0.0
        self._limit = math.inf if timeout is None else timeout
        self._listener: Listener = getattr(_local, "listener", None) or (lambda left: None)
        self._thread, self._compiling = threading.get_ident(), 0

    def __enter__(self) -> "Stopwatch":
        self._outer, _local.stopwatch = getattr(_local, "stopwatch", None), self
        event.register("numba:compiler_lock", self)
        self._start()
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        self._stop()
        event.unregister("numba:compiler_lock", self)
        _local.stopwatch = self._outer
        if error is None and self.seconds > self._limit:
            raise TimedOut

    def on_start(self, _: event.Event) -> None:
        if threading.get_ident() == self._thread:
            self._compiling += 1
            if self._compiling == 1:
                self._stop()

    def on_end(self, _: event.Event) -> None:
        if threading.get_ident() == self._thread:
            self._compiling -= 1
            if self._compiling == 0:
                self._start()

    def check(self, evaluated: bool) -> None:
        """Raise TimedOut if the time is up. An evaluation is a sign of life."""
        now = time.perf_counter()
        left = self._limit - self.seconds - (now - self._started)
        if left < 0:
            raise TimedOut
        if evaluated and now - self._reported > _REPORT_EVERY:
            self._reported = now
            self._listener(left)

    def _start(self) -> None:
        self._listener(self._limit - self.seconds)
        self._started = self._reported = time.perf_counter()

    def _stop(self) -> None:
        self.seconds += time.perf_counter() - self._started
        self._listener(None)


def check(*, evaluated: bool) -> None:
    """Check this thread's stopwatch, if it has one."""
    if (stopwatch := getattr(_local, "stopwatch", None)) is not None:
        stopwatch.check(evaluated)


def listen(listener: Listener | None) -> None:
    """Have this thread's stopwatches report to `listener`."""
    _local.listener = listener


@contextmanager
def if_hung(save: Callable[[], Any]) -> Iterator[None]:
    """Have `save` say what the block has found, should its worker have to be killed."""
    _savers.append(save)
    try:
        yield
    finally:
        _savers.remove(save)


def saved() -> Any:
    """What the block of `if_hung` has found, or None if none is running."""
    savers = _savers.copy()  # The run's thread may empty the list at any time.
    return savers[0]() if savers else None


class Watchdog:
    """Follows the stopwatch of one task after another, and names a task that has gone silent."""

    def __init__(self) -> None:
        self._longest = 0.0  # of the silences that ended
        self.follow("")

    def follow(self, name: str) -> None:
        """Turn to the next task."""
        self.name, self._warned = name, False
        self.deadline = math.inf  # on time.monotonic()
        self._last_report: float | None = None

    def on_report(self, left: float | None) -> None:
        """A `Listener`."""
        now = time.monotonic()
        if self._last_report is not None:
            self._longest = max(self._longest, now - self._last_report)
        self._last_report = None if left is None else now
        self.deadline = math.inf if left is None else now + left

    def warn_if_stalled(self) -> None:
        """Warn once of a long silence. On a cluster, the warning is in the worker's log."""
        last_report = self._last_report
        if last_report is None or self._warned:
            return
        silence = time.monotonic() - last_report
        if silence > max(STALL_SECONDS, _STALL_FACTOR * self._longest):
            self._warned = True
            warnings.warn(
                f"{self.name} has finished no evaluation for {silence:.0f} s. If it hangs, "
                "interrupt the study, and repeat the call with timeout= and without n_jobs=1",
                stacklevel=1,
            )


@contextmanager
def watched() -> Iterator[Watchdog]:
    """A watchdog for this thread's stopwatches, which another thread polls."""
    watch, done = Watchdog(), threading.Event()

    def poll() -> None:
        while not done.wait(STALL_SECONDS / _POLLS_PER_STALL):
            watch.warn_if_stalled()

    outer = getattr(_local, "listener", None)
    listen(watch.on_report)
    threading.Thread(target=poll, daemon=True).start()
    try:
        yield watch
    finally:
        done.set()
        listen(outer)
