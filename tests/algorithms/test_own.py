"""An algorithm of a user's own on `BitAlgorithm`: the PBIL of the manual."""

import re

import numpy as np
import pytest
from helpers import ROOT, assert_same_runs
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from warm_workers import warm_workers

from icop_pymoo import (
    UMDA,
    BitAlgorithm,
    CompactGA,
    FrequencyRecorder,
    OneMax,
    OnePlusOneEA,
    compare,
    load_lineup,
)


class Scripted(BitAlgorithm):
    def __init__(self, *batches):
        super().__init__()
        self.batches, self.told = list(batches), []

    def _sample(self):
        return self.batches.pop(0)

    def _update(self, X, F):
        self.told.append((X.astype(int).tolist(), F.tolist()))


@pytest.fixture
def lineup(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/own.md").read_text("utf-8"), re.S)
    (tmp_path / "pbil.py").write_text(next(block for block in blocks if "class PBIL" in block))
    (tmp_path / "l.toml").write_text('[algorithms.PBIL]\ntype = "pbil.py:PBIL"\nrate = 0.2')
    return load_lineup(tmp_path / "l.toml")


def test_the_manuals_pbil_hits_at_the_evaluation_that_the_problem_saw(lineup):
    problem, seen, recorder = OneMax(30, seed=1), [], FrequencyRecorder()
    problem.callback = lambda X, out: seen.extend(out["F"].ravel())
    res = minimize(problem, lineup["PBIL"], seed=1, callback=recorder)
    assert res.success and res.data["hit_evaluation"] == seen.index(-30) + 1
    assert len(np.unique(recorder.frequencies, axis=0)) == res.data["iterations"] > 5


@warm_workers()
def test_it_runs_alike_on_workers(lineup):
    one, two = (compare({"p": OneMax(20)}, lineup, budget=999, runs=2, n_jobs=n) for n in (1, 2))
    assert_same_runs(one, two)
    assert set(one.runs.status) == {"hit"}


def test_strings_come_sorted_feasible_first_and_nan_last():
    class Constrained(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"], out["G"] = np.array([np.nan, -9, 2, 2, 1]), np.array([0, 1, 0, 0, 0.0])

    X = np.eye(5, dtype=int)
    problem = Constrained(n_var=5, n_ieq_constr=1, vtype=bool)
    res = minimize(problem, Scripted(X), ("n_gen", 1))
    ((strings, F),) = res.algorithm.told
    assert strings == X[[4, 2, 3, 1, 0]].tolist() and F[:4] == [1, 2, 2, -9]


def test_batches_may_differ_in_size():
    res = minimize(OneMax(2), Scripted([[0, 0]] * 5, [[0, 1]], [[1, 0], [1, 1]]))
    assert (res.data["hit_evaluation"], res.data["hit_iteration"]) == (8, 3)


@pytest.mark.parametrize("batch", [[1, 0], [[0.5, 1]], [[1, 0, 1]], np.zeros((0, 2)), None])
def test_a_bad_sample_is_refused(batch):
    with pytest.raises(ValueError, match="_sample of Scripted must return a table with 2 bits"):
        minimize(OneMax(2), Scripted(batch))


def test_a_users_attributes_do_not_touch_the_record():
    class Careless(Scripted):
        def _start(self, n_var):
            self._threshold = self._target = self._best = self._iterations = self._cap = 0.5

    res = minimize(OneMax(2), Careless([[0, 0]], [[1, 1]]))
    assert res.message == "Hit the optimum at evaluation 2."


def test_a_subclass_of_ours_may_sample_more_strings_but_not_learn_from_too_few():
    class OnePlusThree(OnePlusOneEA):
        def _sample(self):
            return np.vstack([OnePlusOneEA._sample(self) for _ in range(3)])

    assert (
        minimize(OneMax(30), OnePlusThree(), ("n_gen", 5), seed=1).algorithm.evaluator.n_eval == 15
    )
    for parent in (CompactGA, UMDA):

        class Short(parent):
            def _update(self, X, F):
                super()._update(X[:1], F[:1])

        with pytest.raises(ValueError, match="learns from at least"):
            minimize(OneMax(30), Short())
