"""However a study is spread, interrupted or resumed, its runs are the same."""

import ctypes
import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from distributed import LocalCluster
from helpers import Function, Visits, assert_same_runs, bowl
from warm_workers import warm_workers

from icop_pymoo import OneMax, Results, compare
from icop_pymoo.cli.main import run

STUDY = """
from pymoo.algorithms.soo.nonconvex import cmaes, ga, pattern
from icop_pymoo import ICOP, compare, get_suite
problems = {"icop": ICOP.random(3, 9, seed=1), "bbob": get_suite("bbob", n_var=3)["bbob-f15-i1-d3"]}
algorithms = {"cmaes": cmaes.CMAES(), "ga": ga.GA(), "pattern": pattern.PatternSearch()}
def study(**options):
    return compare(problems, algorithms, budget=211, runs=8, **options)
"""
# A script with no main guard. It imports once, and forks a process group for each line of input.
LAUNCHER = f"""{STUDY}
import os, sys
compare(problems, algorithms, budget=1, runs=1, n_jobs=1)
while True:
    n_jobs, path = input().split(maxsplit=1)
    if os.fork() == 0:
        os.setsid()
        print(os.getpid(), flush=True)
        study(out=path, n_jobs=int(n_jobs))
        sys.exit()
    print(os.wait()[1], flush=True)
"""
exec(STUDY, scope := {})
study = scope["study"]


@pytest.fixture(scope="module")
def serial():
    return study(n_jobs=1)


@warm_workers()
def test_worker_processes(serial):
    assert_same_runs(study(n_jobs=2), serial)


def test_threads(serial):
    with ThreadPoolExecutor(4) as pool:
        assert_same_runs(study(executor=pool), serial)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, cluster.get_client() as client:
        yield client


def test_dask(serial, client, tmp_path):
    assert_same_runs(study(executor=client.get_executor()), serial)
    command = f"compare pymoo de --n-var 2 --budget 99 --runs 1 --out {tmp_path}/s.db"
    assert run([*command.split(), "--scheduler", client.cluster.scheduler_address]) == 0
    assert len(Results.load(tmp_path / "s.db").runs) == 8


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    script = tmp_path_factory.mktemp("launcher") / "no_main_guard.py"
    script.write_text(LAUNCHER)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script], bufsize=0, **pipes) as process:
        yield process


def wait_for_runs(path, count, launcher):
    while not select.select([launcher.stdout], [], [], 0.05)[0]:
        with suppress(FileNotFoundError, ValueError):
            if len((partial := Results.load(path)).runs) >= count:
                return partial
    pytest.fail(f"the study ended too early, with the status {launcher.stdout.readline()}")


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_study_that_is_killed_again_and_again_loses_nothing(serial, launcher, n_jobs, tmp_path):
    path, kept = tmp_path / "s.db", 0
    for how in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL)[n_jobs - 1 :]:
        launcher.stdin.write(f"{n_jobs} {path}\n".encode())
        group = int(launcher.stdout.readline())
        partial = wait_for_runs(path, kept + 2, launcher)
        os.killpg(group, how)
        assert select.select([launcher.stdout], [], [], 60)[0] and int(launcher.stdout.readline())
        kept = len(Results.load(path).runs)
        assert len(partial.runs) <= kept < 48
    Results.load(path).report(tmp_path / "partial.html")
    assert "The study is partial" in (tmp_path / "partial.html").read_text()
    assert_same_runs(study(out=path, n_jobs=1), serial)


# To find a function that exec made, pickle asks every module for it, and some of mpmath's warn.
@pytest.mark.filterwarnings("ignore:the .* module is deprecated")
def test_a_second_writer_is_refused_but_a_reader_is_not(tmp_path):
    path, seen = tmp_path / "s.db", []

    def f(X):
        seen.append(len(Results.load(path).runs))
        with pytest.raises(ValueError, match="in use"):
            study(out=path, n_jobs=1)
        return bowl(X)

    compare({"p": Function(f)}, {"ga": scope["ga"].GA()}, budget=9, runs=3, n_jobs=1, out=path)
    assert seen == [0, 1, 2]


@warm_workers()
def test_a_worker_that_dies_costs_only_the_run_that_keeps_killing_it(tmp_path):
    marker = str(tmp_path / "died")

    def once(X):
        if not os.path.exists(marker):
            open(marker, "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        return X[:, 0]

    problems = {"once": Function(once), "always": Function(lambda X: os._exit(1))}
    with pytest.warns(UserWarning, match="worker process died"):
        results = compare(problems, {"a": Visits([0.1] * 3)}, budget=9, runs=1, n_jobs=2)
    assert results.runs.status.tolist() == ["budget", "failed"]


class Hangs(Visits):
    def _infill(self):
        ctypes.pythonapi.sleep(99)  # in C, and without letting any other thread run


class Crashes(Visits):
    def _infill(self):
        import faulthandler

        faulthandler.disable()
        ctypes.string_at(0)


# On bits, the check of an algorithm hangs or crashes too, before its run does.
@pytest.mark.parametrize(("where", "problem"), [("here", OneMax(4)), ("dask", Function(bowl, 4))])
@warm_workers()
def test_a_run_that_hangs_or_crashes_costs_only_itself(where, problem, client, tmp_path):
    x = [False] * 4
    algorithms = {"hangs": Hangs(x), "crashes": Crashes(x), "fine": Visits(x)}
    options = {"budget": 5, "runs": 1, "timeout": 1, "n_jobs": 2, "out": tmp_path / "s.db"}
    executor = client.get_executor() if where == "dask" else None
    dask_workers = set(client.cluster.scheduler.workers)
    with pytest.warns(UserWarning, match="2 runs of hangs and crashes failed.*timeout of 1 s"):
        results = compare({"p": problem}, algorithms, executor=executor, **options)
    reasons = ["passed the timeout of 1 s", "killed its worker", "spent the budget"]
    assert results.runs.reason.tolist() == reasons
    assert results.runs.status.tolist() == ["failed", "failed", "budget"]
    assert set(client.cluster.scheduler.workers) == dask_workers
