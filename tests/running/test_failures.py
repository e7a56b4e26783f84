"""Points without a value, runs without a feasible point, and runs that fail."""

import time

import numpy as np
import pytest
from helpers import Function, Visits, assert_same_runs, bowl, small_study
from pymoo.core.problem import Problem
from pymoo.problems import get_problem
from warm_workers import warm_workers

from icop_pymoo import CompactGA, Jump, Optimiser, Results, baselines, compare

pytestmark = pytest.mark.filterwarnings("ignore:.* failed, the first with")


class Table(Problem):
    """The point [i] has the i-th row of F, G and H."""

    def __init__(self, **values):
        widths = {name: len(values[name][0]) if name in values else 0 for name in "FGH"}
        sizes = dict(zip(("n_obj", "n_ieq_constr", "n_eq_constr"), widths.values(), strict=True))
        super().__init__(n_var=1, xl=0, xu=len(values["F"]) - 1, **sizes)
        self.values = values

    def _evaluate(self, X, out, *args, **kwargs):
        out.update({k: np.array(v, float)[X[:, 0].astype(int)] for k, v in self.values.items()})


def seen_by_a_function(problem):
    seen = []
    ask = Optimiser(lambda f, xl, xu, *_: seen.extend(f.evaluate(np.c_[0 : xu[0] + 1])))
    small_study(problem, ask)
    return [table.tolist() for table in seen]


def test_nan_arrives_as_the_worst_value_or_as_an_infeasible_point():
    nan, inf = np.nan, np.inf
    assert seen_by_a_function(Table(F=[[1], [nan]]))[0] == [[1], [inf]]
    assert seen_by_a_function(Table(F=[[1, 2], [nan, 0]]))[0] == [[1, 2], [inf, inf]]
    F, G, H = seen_by_a_function(
        Table(F=[[1], [1], [nan], [nan]], G=[[nan], [-1], [3], [-1]], H=[[0], [nan], [0], [0]])
    )
    assert [[1], [1], [inf], [inf]] == F
    assert [[inf], [-1], [3], [inf]] == G and [[0], [inf], [0], [inf]] == H


@pytest.mark.parametrize("name", ["nsga2", "nsga3", "sms-emoa", "moead"])
def test_with_three_objectives_failed_points_leave_the_population(name):
    inner, last = get_problem("dtlz2", n_var=4), []

    class Failing(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = inner.evaluate(X)
            out["F"][X[:, 3] > 0.6, 0] = np.nan

    problem = Failing(n_var=4, n_obj=3, xl=0, xu=1)
    algorithm = baselines(name)[name](problem, pop_size=21)
    algorithm.callback = lambda running: last.append(running.pop.get("X")[:, 3].max())
    assert small_study(problem, algorithm, budget=130).runs.status[0] == "budget"
    assert last[0] > 0.6 >= last[-1]


@pytest.mark.parametrize("F", [[0], [0, 0]], ids=["one objective", "two"])
def test_runs_with_no_feasible_point_are_ranked_by_their_least_violation(F, tmp_path):
    G, H = [[5, 4], [2, -9], [np.nan, 0], [0, 0], [0, 0]], [[0], [-1.0001], [0], [0], [1]]
    routes = {"far": [0], "near": [0, 1, 0], "nan": [2], "late": [2, 2, 3], "nearest": [2, 4]}
    algorithms = {name: Visits(*([i] for i in route)) for name, route in routes.items()}
    options = {"budget": 3, "runs": 5, "n_jobs": 1, "out": tmp_path / "s.db"}
    results = compare({"p": Table(F=[F] * 5, G=G, H=H)}, algorithms, **options)
    assert_same_runs(results, Results.load(tmp_path / "s.db"))
    assert results.runs.violation[::5].tolist() == pytest.approx([9, 3, np.inf, 0, 0.9999])
    assert results.summary()["rank"].tolist() == [4, 3, 5, 1, 2]
    assert results.select(budget=1).summary()["rank"].tolist() == [1.5, 1.5, 4, 4, 4]
    assert results.ranks_by_budget().loc[2].tolist() == [3, 2, 4.5, 4.5, 1]
    assert results.select(algorithms=["far", "near"]).error_table(3).mark[1] == "better"


def crashing(f, xl, xu, budget, rng, pause=0):
    for x in (0.9, 0.5, 0.31):
        f([x] * 3)
    time.sleep(pause)
    raise RuntimeError("broken")


def test_a_failed_run_keeps_what_it_had_evaluated_and_ranks_last(tmp_path):
    algorithms = {"crashes": Optimiser(crashing), "poor": Visits([0.8] * 3)}
    options = {"budget": 9, "runs": 1, "n_jobs": 1, "out": tmp_path / "s.db"}
    compare({"p": Function(bowl, optimum=0.0)}, algorithms, **options)
    results = Results.load(tmp_path / "s.db")
    run = results.runs.iloc[0]
    assert (run.status, run.n_eval, run.best_f) == ("failed", 3, pytest.approx(3e-4))
    assert results.best_x("p", "crashes", 0).tolist() == [0.31] * 3
    assert results.summary()["rank"].tolist() == [2, 1] and results.ecdf().crashes.max() > 0
    assert results.ranks_by_budget().crashes[[3, 4]].tolist() == [1, 2]
    assert results.select(budget=3).runs.status.tolist() == ["budget", "budget"]


def test_a_table_shows_that_runs_failed_and_does_not_crown_them(tmp_path):
    algorithms = {"poor": Visits([0.8] * 3), "crashes": Optimiser(crashing)}
    results = compare({"p": Function(bowl, optimum=0.0)}, algorithms, budget=9, runs=5, n_jobs=1)
    table = results.error_table([3, 9]).query("algorithm == 'crashes'")
    assert table.mark.tolist() == ["better", "worse"] and table.failed.tolist() == [0, 5]
    results.to_latex(tmp_path / "t.tex", budgets=9)
    assert r"7.50e$-$01} & 3.00e$-$04 [5 failed]" in (tmp_path / "t.tex").read_text()


def test_a_run_that_fails_after_its_hit_has_none():
    def careless(f, xl, xu, budget, rng):
        f([0.3] * 3)
        raise RuntimeError("broken")

    results = small_study(Function(bowl, optimum=0.0), Optimiser(careless))
    assert results.summary().ert[0] == results.ert_table().ert[0] == np.inf


@warm_workers()
def test_a_run_that_passes_its_timeout_keeps_its_points_though_its_worker_is_killed():
    hung = small_study(Function(bowl), Optimiser(crashing, pause=60), timeout=0.3, n_jobs=2).runs
    assert (hung.reason[0], hung.n_eval[0]) == ("passed the timeout of 0.3 s", 3)
    compiled = small_study(Jump(90, 30), CompactGA(), budget=10**15, timeout=0.1).runs
    assert compiled.status[0] == "failed" and compiled.best_f[0] < 0 < compiled.n_eval[0]


def test_what_failed_runs_found_goes_when_their_problem_changes(tmp_path):
    options = {"budget": 9, "runs": 1, "n_jobs": 1, "out": tmp_path / "s.db"}
    compare({"p": Function(lambda X: bowl(X) - 9)}, {"old": Optimiser(crashing)}, **options)
    compare({"p": Function(bowl, optimum=0.0)}, {"new": Visits([0.3] * 3)}, **options)
    runs = Results.load(tmp_path / "s.db").runs
    assert runs.status.tolist() == ["failed", "hit"] and np.isnan(runs.best_f[0])
