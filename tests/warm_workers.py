"""Worker processes that outlast their study, since each start costs a second or two of imports."""

from contextlib import contextmanager
from unittest.mock import patch

from icop_pymoo._workers import clock, processes

_Worker, _close, _idle = processes._Worker, processes.Processes.close, []


def _take():
    worker = _idle.pop() if _idle else _Worker()
    worker._watchdog = clock.Watchdog()  # It would remember the pauses of earlier studies.
    return worker


def _keep_the_idle(pool):
    _idle.extend(worker for worker in pool._workers if worker.task is None and worker._process)
    pool._workers = [worker for worker in pool._workers if worker.task is not None]
    _close(pool)


@contextmanager
def warm_workers():
    """Have studies take over the idle workers of earlier tests. It also decorates a test.

    Such a worker keeps the environment, folder and `sys.path` of the test that started it.
    """
    keeping = patch.object(processes.Processes, "close", _keep_the_idle)
    with keeping, patch.object(processes, "_Worker", _take):
        yield
