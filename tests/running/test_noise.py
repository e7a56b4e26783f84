"""Noisy, and problems with noise of their own."""

import numpy as np
import pytest
from helpers import Function, Visits, assert_same_runs, bowl, small_study
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Integer, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.single.traveling_salesman import create_random_tsp_problem
from scipy import stats
from warm_workers import warm_workers

from icop_pymoo import (
    ICOP,
    CompactGA,
    Noisy,
    OneMax,
    Optimiser,
    PermutationGA,
    PermutationICOP,
    Results,
    Suite,
    TargetTermination,
    compare,
    get_suite,
    known_optimum,
    measure,
)


def test_the_algorithm_sees_gaussian_noise_and_the_study_scores_true_values():
    inner, seen = Function(bowl, optimum=0.0), []

    def search(f, xl, xu, budget, rng):
        seen.extend(f(rng.uniform(xl, xu, (2000, 3))))

    results = small_study(Noisy(inner, 0.5), Optimiser(search), budget=2000)
    assert stats.kstest(np.subtract(seen, inner.seen), "norm", (0, 0.5)).pvalue > 0.01
    assert min(seen) < 0 and results.runs.status[0] == "budget"
    assert (
        results.trace("p", "a", 0).values.tolist()
        == sorted(set(np.minimum.accumulate(inner.seen)))[::-1]
    )
    assert results.problems.optimum["p"] == 0 and "saw noise" in " ".join(results.notes())


class Mixed(ElementwiseProblem):
    def __init__(self):
        super().__init__(vars={"x": Real(bounds=(0, 1)), "n": Integer(bounds=(0, 3))})

    def _evaluate(self, v, out, *args, **kwargs):
        out["F"] = v["x"] + v["n"]


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [
        (ICOP.random(2, 5, seed=1), DE(pop_size=10)),
        (get_problem("g24"), DE(pop_size=10)),
        (OneMax(6), CompactGA()),
        (PermutationICOP.random(4, 3, seed=1), PermutationGA(pop_size=5)),
        (create_random_tsp_problem(6, seed=1), PermutationGA(pop_size=5)),
        (Mixed(), MixedVariableGA(pop_size=10)),
    ],
    ids=type,
)
def test_on_every_space_no_noise_changes_nothing_and_noise_no_true_value(problem, algorithm):
    plain, silent = (small_study(p, algorithm, budget=60) for p in (problem, Noisy(problem, 0)))
    assert_same_runs(plain, silent)
    assert plain.problems.equals(silent.problems.drop(columns="sd"))
    assert np.array_equal(plain.targets("p"), silent.targets("p"))
    noisy = small_study(Noisy(problem, 3), algorithm, budget=60)
    F = problem.evaluate(np.array([noisy.best_x("p", "a", 0)]), return_values_of=["F"])
    assert F.item() == noisy.runs.best_f[0]


@warm_workers()
def test_noise_follows_the_runs_seed_on_workers_and_on_resuming(tmp_path):
    def study(sd=0.1, **options):
        return small_study(Noisy(ICOP.random(2, 5, seed=1), sd), **options)

    study(out=tmp_path / "s.db")
    assert_same_runs(study(runs=3), study(runs=3, n_jobs=2, out=tmp_path / "s.db"))
    with pytest.raises(ValueError, match=r"sd was 0\.1"):
        study(0.2, out=tmp_path / "s.db")


def test_each_run_has_other_noise_and_the_true_values_stay_hidden():
    seen = []

    class Looks(Visits):
        def _initialize_advance(self, infills=None, **kwargs):
            seen.append((infills[0].f, infills[0].get("true_F")))

    small_study(Noisy(Function(bowl), 1, seed=1), Looks([0.5] * 3), budget=1, runs=3)
    assert len({f for f, _ in seen}) == 3 and {true for _, true in seen} == {None}
    assert not hasattr(Noisy(OneMax(3), 1), "fitness")
    holder, noisy = DE(), Noisy(ICOP.random(2, 3), 1)
    holder.inner = noisy.problem
    with pytest.raises(ValueError, match="without noise"):
        small_study(noisy, holder)


def test_minimize_repeats_and_stops_at_no_lucky_value():
    noisy = Noisy(OneMax(20), 20)
    first, second, other = (minimize(noisy, CompactGA(), ("n_eval", 60), seed=s) for s in (1, 1, 2))
    assert first.F == second.F != other.F and first.F < -20 and not first.success
    assert first.opt.get("true_F").item() == -first.X.sum()
    with pytest.raises(ValueError, match="unknown"):
        minimize(Noisy(ICOP.random(2, 3), 1), DE(), TargetTermination())


def test_the_optimum_the_measures_and_the_labels_are_the_problems(tmp_path):
    bbob = get_suite("bbob", n_var=2, instances=[3])["bbob-f08-i3-d2"]
    Suite({"noisy": Noisy(bbob, 2)}).save(tmp_path / "s.json")
    noisy = Suite.load(tmp_path / "s.json")["noisy"]
    assert (noisy.sd, noisy.function, noisy.instance, noisy.group) == (2, 8, 3, "moderate")
    assert known_optimum(noisy).value == known_optimum(bbob).value
    assert measure(noisy, n_samples=256).values == measure(bbob, n_samples=256).values
    results = compare({"noisy": noisy, "plain": bbob}, {"a": DE()}, budget=9, runs=1, n_jobs=1)
    assert results.ert_table().problem.tolist() == ["BBOB f8, sd 2", "BBOB f8"]


@pytest.mark.parametrize(
    ("problem", "sd", "message"),
    [
        (OneMax(3), -1, "sd must be"),
        (OneMax(3), np.nan, "sd must be finite"),
        (Noisy(OneMax(3), 1), 1, "Noisy already"),
    ],
)
def test_bad_noise_is_refused(problem, sd, message):
    with pytest.raises(ValueError, match=message):
        Noisy(problem, sd)


# Noise of the user's own


def additive(X):
    return bowl(X) + np.random.normal(0, 0.1, len(X))


NOISES = {
    "additive": additive,
    "clipped": lambda X: np.maximum(additive(X), 0),  # Two lucky values can agree.
    "new generators": lambda X: bowl(X) + np.random.default_rng().normal(0, 0.1, len(X)),
}


@pytest.mark.parametrize("noise", NOISES)
def test_a_noisy_problem_gets_no_lucky_hits(noise, tmp_path):
    def study(optimum=0.0, **options):
        return small_study(Function(NOISES[noise], optimum=optimum), **options)

    with pytest.warns(UserWarning, match="p is noisy.*and then a different value") as caught:
        study(runs=6, out=tmp_path / "s.db")
        results = study(runs=12, out=tmp_path / "s.db")
        fresh = study(runs=12)
    assert not any("wrong" in str(each.message) for each in caught)
    assert (results.runs.status == "budget").all() and results.problems.optimum.isna().all()
    assert "is noisy" in Results.load(tmp_path / "s.db").notes()[0]
    assert_same_runs(results, fresh)
    assert_same_runs(results, study(optimum=None, runs=12))  # The second look drew nothing.


def test_a_value_that_repeats_by_luck_is_no_hit_once_another_run_has_seen_the_noise():
    values = iter([0.0, 0.0, 0.0, 1.0] + [1.0] * 99)
    problem = Function(lambda X: [next(values) for _ in X], optimum=0.0)
    with pytest.warns(UserWarning, match="gave 0, and then a different value, 1"):
        results = small_study(problem, Visits([0.5] * 3), budget=5, runs=2, precision=1e-9)
    assert results.runs.status.tolist() == ["budget", "budget"]


def test_noise_that_fades_at_the_optimum_still_allows_hits():
    problem = Function(lambda X: bowl(X) * np.random.uniform(0.9, 1.1, len(X)), optimum=0.0)
    with pytest.warns(UserWarning, match="A hit counts only if noise"):
        results = small_study(problem, budget=3000, runs=3)
    assert (results.runs.status == "hit").all()
    assert all(bowl(results.best_x("p", "a", run)[None]) < 1e-8 for run in range(3))
    assert results.ert_table().ert[0] == results.summary().ert[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("jitter", [0, 1e-15])
def test_only_a_hit_is_evaluated_again_and_rounding_is_no_noise(jitter):
    problem = Function(lambda X: bowl(X) + jitter * np.random.random(len(X)), optimum=0.0)
    run = small_study(problem, Visits([0.9] * 3, [0.5] * 3, [0.3] * 3)).runs.iloc[0]
    assert (run.status, run.n_eval, run.hit_evaluation, len(problem.seen)) == ("hit", 3, 3, 4)
