"""Under noise a run is ranked by what it would hand back."""

import moocore
import numpy as np
import pytest
from helpers import Function, assert_same_runs, bowl, small_study
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.optimize import minimize

from icop_pymoo import (
    CompactGA,
    MultiObjectiveICOP,
    Noisy,
    OneMax,
    Optimiser,
    Restarted,
    Results,
    TargetTermination,
    compare,
)


def guessing(log):
    def guess(f, xl, xu, budget, rng):
        while True:
            X = rng.uniform(xl, xu, (10, len(xl)))
            log.append((X, f(X)))

    return Optimiser(guess)


@pytest.mark.parametrize("wrap", [lambda algorithm: algorithm, lambda a: Restarted(a, every=30)])
def test_without_a_recommendation_it_is_the_point_that_looked_best(wrap):
    log = []
    results = small_study(Noisy(Function(bowl), 0.5), wrap(guessing(log)))
    X, seen = map(np.concatenate, zip(*log, strict=True))
    for budget in (1, 17, 100):
        run = results.select(budget=budget).runs.iloc[0]
        assert run.final_f == bowl(X)[seen[:budget].argmin()]
        assert run.best_f == bowl(X[:budget]).min()
    assert run.final_f > run.best_f


def test_it_is_pymoos_opt_and_that_costs_no_evaluation():
    class Contrary(DE):
        def _set_optimum(self):
            self.opt = self.off[[self.off.get("f").argmax()]]

    chosen, algorithm, inner = [], Contrary(pop_size=10), Function(bowl)
    algorithm.callback = lambda running: chosen.append(bowl(running.opt.get("X")).item())
    results = small_study(Noisy(inner, 0.5), algorithm, budget=45)
    assert results.runs.final_f[0] == chosen[3] and len(inner.seen) == 45
    assert results.select(budget=29).runs.final_f[0] == chosen[1]


def naming(f, xl, xu, budget, rng, last):
    f([0.3, 0.3, 0.4])
    f.recommend([0.5] * 3)
    f([0.9] * 3)
    f.recommend(last)
    assert f.n_eval == 2
    f([0.9] * 3)


def test_it_is_the_last_recommendation_which_gives_no_hit(tmp_path):
    lasts = {"right": [0.3] * 3, "poor": [0.9] * 3, "outside": [-1] * 3, "infeasible": [0.1] * 3}
    algorithms = {name: Optimiser(naming, last=x) for name, x in lasts.items()}
    problem = Noisy(Function(bowl, g=lambda X: 0.2 - X[:, 0], optimum=0.0), 1)
    options = {"budget": 3, "runs": 5, "n_jobs": 1, "out": tmp_path / "s.db"}
    with pytest.warns(UserWarning, match="10 runs of outside and infeasible ended by recommending"):
        results = compare({"p": problem}, algorithms, **options)
    assert_same_runs(results, Results.load(tmp_path / "s.db"))
    expected = [0, 1.08, np.nan, np.nan]
    assert results.runs.final_f[::5].tolist() == pytest.approx(expected, nan_ok=True)
    assert (results.runs.status == "budget").all() and results.runs.best_f.nunique() == 1
    assert results.summary()["rank"].tolist() == [1, 2, 3.5, 3.5]
    assert results.ranks_by_budget().loc[[1, 3]].values.tolist() == [[2.5] * 4, [1, 2, 3.5, 3.5]]
    assert results.error_table(3)["median"].tolist() == pytest.approx([0, 1.08, np.inf, np.inf])
    found = minimize(problem, algorithms["poor"], ("n_eval", 3), seed=1)
    assert found.X.tolist() == [0.9] * 3


def test_a_recommended_point_may_be_the_best_known_or_beat_the_optimum():
    lasts = {"right": [0.3] * 3, "near": [0.3, 0.3, 0.35]}
    algorithms = {name: Optimiser(naming, last=x) for name, x in lasts.items()}
    problem = Noisy(Function(bowl, optimum=0.005), 1)
    with pytest.warns(UserWarning, match="beat the stated optimum"):
        results = compare({"p": problem}, algorithms, budget=3, runs=1, n_jobs=1)
    assert results.error_table(3)["median"].tolist() == pytest.approx([0, 0.0025])


def test_without_noise_a_recommendation_changes_nothing():
    problem = Function(bowl)
    runs = small_study(problem, Optimiser(naming, last=[0.3] * 3), budget=3).runs
    assert runs.final_f[0] == runs.best_f[0] > 0 and len(problem.seen) == 3
    with pytest.warns(UserWarning, match="recommend takes one point"):
        small_study(problem, Optimiser(naming, last=[[0.3] * 3] * 2))


def test_with_several_objectives_it_is_the_points_that_looked_non_dominated():
    log, inner = [], MultiObjectiveICOP.random(2, 5, seed=1)
    results = small_study(Noisy(inner, 0.3), guessing(log))
    X, seen = map(np.concatenate, zip(*log, strict=True))
    for budget in (30, 100):
        true = inner.evaluate(X[:budget])[moocore.is_nondominated(seen[:budget])]
        found = results.select(budget=budget).indicators().hypervolume[0]
        assert found == pytest.approx(moocore.hypervolume(true, ref=[1.1, 1.1]))
    assert found < -results.runs.best_f[0]


def test_minimize_stops_at_the_first_visit_of_the_optimum_and_at_no_lucky_value():
    inner, ones = OneMax(12), []
    inner.callback = lambda X, out: ones.extend(X.sum(axis=1))
    found = minimize(Noisy(inner, 3), CompactGA(30), seed=1)
    assert found.success and found.data["hit_evaluation"] == ones.index(12) + 1
    sphere = Noisy(Function(bowl, n_var=1, optimum=0.0), 1)
    lucky = minimize(sphere, DE(pop_size=10), TargetTermination(n_max_evals=50), seed=1)
    assert lucky.F[0] < 0 and lucky.algorithm.evaluator.n_eval == 50
    own = DE(pop_size=10)
    own.termination = TargetTermination()
    assert small_study(sphere, own, budget=50).runs.status[0] == "budget"
