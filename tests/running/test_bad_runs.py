"""One bad run costs one run."""

import os
import threading
import time
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor

import dask
import numba
import pytest
from distributed import Client, LocalCluster
from helpers import Function, Visits, bowl, small_study
from warm_workers import warm_workers

from icop_pymoo import CompactGA, Jump, Results, compare
from icop_pymoo._workers import clock


def slow(X):
    time.sleep(0.05)
    return bowl(X)


@warm_workers()
def test_with_workers_no_algorithm_runs_in_the_parent(tmp_path):
    parent = os.getpid()

    class Elsewhere(CompactGA):
        def _setup(self, problem, **options):
            if os.getpid() == parent:
                (tmp_path / "in the parent").touch()
            super()._setup(problem, **options)

    problem = Function(lambda X: X.sum(axis=1), 5, vtype=bool)
    for runs in (1, 2):
        results = small_study(problem, Elsewhere(), runs=runs, n_jobs=2, out=tmp_path / "s.db")
    assert (results.runs.status == "budget").all() and os.listdir(tmp_path) == ["s.db"]


@pytest.mark.parametrize(
    ("problem", "algorithm"), [(Function(slow), Visits([0.1] * 3)), (Jump(90, 30), CompactGA())]
)
def test_in_this_process_the_timeout_acts_between_evaluations(problem, algorithm):
    with pytest.warns(UserWarning, match="passed the timeout of 0.2 s"):
        results = small_study(problem, algorithm, budget=10**15, timeout=0.2)
    assert results.runs.status[0] == "failed" and results.timings().seconds[0] >= 0.2


def test_a_run_that_timed_out_is_made_again_with_more_time(tmp_path):
    options = {"budget": 2, "out": tmp_path / "s.db"}
    with pytest.warns(UserWarning, match="timeout"):
        small_study(Function(slow), Visits([0.1] * 3), timeout=0.01, **options)
    assert small_study(Function(slow), Visits([0.1] * 3), **options).runs.status[0] == "budget"


def test_compiling_is_not_on_the_clock():
    def compiles(X):
        return numba.njit(lambda X: 2 * X[:, 0])(X)

    start = time.perf_counter()
    seconds = small_study(Function(compiles), Visits([0.1] * 3), budget=1).timings().seconds[0]
    assert 0 < seconds < (time.perf_counter() - start) / 2


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "9"])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises((ValueError, TypeError), match="timeout must be"):
        small_study(Function(bowl), timeout=timeout)


@pytest.mark.parametrize("n_jobs", [1, 2])
@warm_workers()
def test_a_run_that_has_stopped_evaluating_is_named(n_jobs, monkeypatch):
    monkeypatch.setattr(clock, "STALL_SECONDS", 0.3)
    stalls = Function(lambda X: time.sleep(1.5) or bowl(X))
    with pytest.warns(
        UserWarning, match="Run 0 of 'a' on 'p' has finished no evaluation.*timeout="
    ):
        small_study(stalls, Visits([0.1] * 3), budget=1, n_jobs=n_jobs)


class KilledWorker(Exception):
    pass


class BlamesTheQueue(Executor):
    """Like Dask, it fails all that was queued when a task killed its worker."""

    def __init__(self):
        self.queue, self.thread = [], ThreadPoolExecutor(1)

    def submit(self, function, *arguments):
        if not self.queue:
            self.thread.submit(self.work)
        self.queue.append((future := Future(), function, arguments))
        return future

    def work(self):
        time.sleep(0.2)
        batch, self.queue = self.queue, []
        results = [function(*arguments) for _, function, arguments in batch]
        for (future, _, _), result in zip(batch, results, strict=True):
            if "the killer" in repr(results):
                future.set_exception(KilledWorker())
            else:
                future.set_result(result)


@warm_workers()
def test_a_run_is_blamed_for_a_dead_worker_only_after_a_try_alone():
    problems = {"good": Function(bowl), "bad": Function(lambda X: float("the killer"))}
    with pytest.warns(UserWarning, match="died"):
        results = compare(
            problems, {"a": Visits([0.1] * 3)}, budget=1, runs=2, executor=BlamesTheQueue()
        )
    assert results.runs.reason.tolist() == ["spent the budget"] * 2 + ["killed its worker"] * 2


@warm_workers()
def test_a_lost_cluster_gives_one_line_and_keeps_its_runs(tmp_path):
    path = tmp_path / "s.db"
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(processes=False, protocol="tcp", host="127.0.0.1", **options)

    def close_once_a_run_is_stored():
        while not (path.exists() and path.stat().st_size and len(Results.load(path).runs)):
            time.sleep(0.05)
        cluster.sync(cluster.scheduler.close)

    with cluster, Client(cluster, timeout=8) as client:
        threading.Thread(target=close_once_a_run_is_stored, daemon=True).start()
        where = {"budget": 2, "out": path, "executor": client.get_executor()}
        with pytest.raises(BrokenExecutor, match="cluster or executor was lost") as caught:
            small_study(Function(slow), Visits([0.1] * 3), runs=500, **where)
        with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
            cluster.close()  # It would call its lost scheduler for 30 s.
    assert "\n" not in str(caught.value) and 0 < len(Results.load(path).runs) < 500
