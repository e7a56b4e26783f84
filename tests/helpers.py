"""Oracles and test problems that several test modules use."""

import csv
import itertools
import os
from pathlib import Path

import numpy as np
import pandas as pd
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem

from icop_pymoo import Results, compare
from icop_pymoo.analysis.records import ProblemRecord
from icop_pymoo.analysis.study_record import StudyRecord
from icop_pymoo.running.record import Run
from icop_pymoo.running.trace import Trace

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"


def exact_runtimes():
    """(n, k, mu, evaluations, iterations) of the cGA on Jump, from its Markov chain."""
    with open(DATA / "cga_exact.csv") as file:
        rows = list(csv.reader(file))[1:]
    return [(int(r[0]), int(r[1]), int(r[2]), float(r[4]), float(r[5])) for r in rows]


def all_strings(n):
    return np.array(list(itertools.product([False, True], repeat=n)))


def z_score(sample, mean):
    return (np.mean(sample) - mean) / (np.std(sample, ddof=1) / np.sqrt(len(sample)))


class Function(Problem):
    """A problem from a function of the rows, which logs all that it evaluates."""

    def __init__(self, f, n_var=3, g=None, optimum=None, at=None, vtype=float, xl=0.0, xu=1.0):
        super().__init__(n_var=n_var, n_ieq_constr=int(g is not None), xl=xl, xu=xu, vtype=vtype)
        self.f, self.g, self.optimum, self.at = f, g, optimum, at
        self.seen = []

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.asarray(self.f(X), dtype=float)
        self.seen += out["F"].tolist()
        if self.g is not None:
            out["G"] = self.g(X)

    def _calc_pareto_front(self):
        return self.optimum

    def _calc_pareto_set(self):
        return self.at


def bowl(X):
    return ((X - 0.3) ** 2).sum(axis=1)


def partly_failing(X):
    """A stored study holds this very source."""
    return np.where(X[:, 0] > 0.5, np.nan, bowl(X))


class Simulation(Problem):
    """A setting beside a key that evaluation writes. A stored study holds this very source."""

    def __init__(self, load):
        super().__init__(n_var=2, xl=-5, xu=5)
        self.inputs = {"load": load}
        self.calls = 0

    def _evaluate(self, X, out, *args, **kwargs):
        self.inputs["x"] = X
        self.calls += len(X)
        out["F"] = (X**2).sum(axis=1) + self.inputs["load"] + float(os.environ.get("EXTRA", 0))


class Visits(Algorithm):
    """Evaluates the given points in turn, and then the last again and again."""

    def __init__(self, *points):
        super().__init__()
        self.points = list(points)

    def _infill(self):
        x = self.points.pop(0) if len(self.points) > 1 else self.points[0]
        return Population.new(X=np.array([x]))

    _initialize_infill = _infill


def small_study(problem, algorithm=None, **options):
    options = {"budget": 100, "runs": 1, "n_jobs": 1, **options}
    return compare({"p": problem}, {"a": algorithm or DE(pop_size=10)}, **options)


def fake_results(cells, budget=100, optimum=0.0):
    """Results from `{(problem, algorithm): [run, ...]}`, where a run is (status, n_eval, trace).

    They have no more than the runs of another program would.
    """
    rows = []
    for (problem, algorithm), runs in cells.items():
        for number, (status, n_eval, trace) in enumerate(runs):
            run = Run(problem, algorithm, number, status, n_eval, Trace.of(list(trace.items())))
            if status == "hit":
                run = run._replace(hit_evaluation=max(trace))
            rows.append(run._replace(error="ValueError: broken") if status == "failed" else run)
    problems = {problem: ProblemRecord(2, "real", budget, optimum=optimum) for problem, _ in cells}
    planned = {key: len(runs) for key, runs in cells.items()}
    return Results(StudyRecord(problems, planned, rows, seed=0, precision=1e-8))


def hit(at):
    return "hit", at, {1: 10.0, at: 0.0}


def miss(f, n_eval=100):
    return "budget" if n_eval == 100 else "stopped", n_eval, {1: 10.0, 2: f}


FAILED = "failed", 0, {}


def assert_same_runs(a, b):
    pd.testing.assert_frame_equal(a.runs, b.runs, check_exact=True)
    for key in a.runs[["problem", "algorithm", "run"]].itertuples(index=False):
        assert np.array_equal(a.trace(*key), b.trace(*key))
