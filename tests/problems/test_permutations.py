"""Permutations against brute force, from the kernel to a study."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
from helpers import ROOT, assert_same_runs, small_study
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import Problem
from pymoo.core.variable import Integer, Real
from pymoo.optimize import minimize
from pymoo.problems.single.flowshop_scheduling import create_random_flowshop_problem
from pymoo.problems.single.traveling_salesman import create_random_tsp_problem
from scipy.stats import kendalltau
from warm_workers import warm_workers

from icop_pymoo import (
    ICOP,
    BinaryICOP,
    CompactGA,
    OneMax,
    PermutationGA,
    PermutationICOP,
    SeedEvolution,
    Suite,
    TargetTermination,
    compare,
    dispersion_metric,
    evolve_icop,
    extend_suite,
    fitness_distance_correlation,
    load_lineup,
    measure,
    plot_fitness_distance,
    plot_landscape,
)
from icop_pymoo.spaces.permutations import Orderings


def kendall(x, y):
    place = {item: i for i, item in enumerate(y)}
    return sum(place[a] > place[b] for a, b in itertools.combinations(x, 2))


def exact(x, problem):
    distances = [kendall(x, seed) for seed in problem.positions.tolist()]
    if 0 in distances:
        return problem.values[distances.index(0)]
    weights = [Fraction(1, d ** int(problem.power)) for d in distances]
    return float(np.dot(weights, list(map(Fraction, problem.values))) / sum(weights))


def orders(n, size, seed=0):
    return np.random.default_rng(seed).random((size, n)).argsort()


class Inversions(Problem):
    """A user's problem: the distance to the reversed order."""

    def __init__(self, **keywords):
        super().__init__(n_var=7, **keywords)

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.array([kendall(x, range(6, -1, -1)) for x in X.tolist()])

    def _calc_pareto_front(self):
        return 0

    def _calc_pareto_set(self):
        return np.arange(7)[::-1]


class Declared(Inversions):
    space = "permutation"


class Misdeclared(Inversions):
    space = "integer"


@given(st.integers(2, 70), st.integers(0, 2**32))
def test_kendalls_distance_is_the_count_of_pairs(n, seed):
    X, pairs = orders(n, 5, seed), n * (n - 1) / 2
    table = np.array([[kendall(x, y) for y in X.tolist()] for x in X.tolist()])
    points = Orderings(X)
    np.testing.assert_allclose(points.distance_to(X[:2]) * pairs, table[:, :2].min(axis=1))
    assert points.dispersion * pairs == pytest.approx(table.sum() / 20)
    tau = kendalltau(X[0].argsort(), X[1].argsort()).statistic
    assert points.distance_to(X[:1])[1] == pytest.approx((1 - tau) / 2, abs=1e-12)


@given(st.integers(3, 40), st.integers(1, 6), st.sampled_from([1, 2, 5]), st.integers(0, 2**32))
def test_the_icop_is_equation_one(n, n_seeds, power, seed):
    problem = PermutationICOP.random(n, n_seeds, power=power, seed=seed)
    X = np.vstack([orders(n, 3, seed), problem.positions[:1]])
    expected = [exact(x, problem) for x in X.tolist()]
    np.testing.assert_allclose(problem.evaluate(X)[:, 0], expected, rtol=1e-13)


def test_optimum_and_measures_agree_with_all_720_orders():
    problem = PermutationICOP.random(6, 8, seed=3)
    X = np.array(list(itertools.permutations(range(6))))
    f = np.array([exact(x, problem) for x in X.tolist()])
    assert X[f == f.min()].tolist() == problem.pareto_set().tolist()
    assert f.min() == problem.pareto_front()
    fdc = np.corrcoef(f, [kendall(x, X[f.argmin()]) for x in X])[0, 1]
    by_arrays = fitness_distance_correlation(X, f, problem.pareto_set(), space="permutation")
    assert by_arrays == pytest.approx(fdc)
    found = measure(problem)
    assert found.space == "permutation" and abs(found.fdc - fdc) < 4 * found.stderr.fdc < 0.05


def test_dm_is_the_drop_in_mean_distance():
    X = orders(19, 60)
    f = PermutationICOP.random(19, 3, seed=1).evaluate(X)[:, 0]

    def mean(rows):
        return np.mean([kendall(x, y) for x, y in itertools.combinations(rows, 2)]) / 171

    expected = mean(X) - mean(X[f.argsort()[:6]])
    assert dispersion_metric(X, f, space="permutation") == pytest.approx(expected)


def test_files_and_pickles_keep_the_bits(tmp_path):
    problem, X = PermutationICOP.random(18, 5, power=2.5, seed=1), orders(18, 20)
    problem.save(tmp_path / "p.json")
    Suite({"p": problem}).save(tmp_path / "s.json")
    loaded = PermutationICOP.load(tmp_path / "p.json"), Suite.load(tmp_path / "s.json")["p"]
    for copy in (*loaded, pickle.loads(pickle.dumps(problem))):
        assert np.array_equal(copy.evaluate(X), problem.evaluate(X))
    with pytest.raises(ValueError, match="PermutationICOP"):
        ICOP.load(tmp_path / "p.json")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda row: row + 1, "counts from 1"),
        (lambda row: row.clip(1), "holds 1 more than once"),
        (lambda row: row - 0.5, "holds -0.5"),
        (lambda row: row * 2, "holds 500"),
    ],
)
def test_a_row_that_is_no_permutation_is_named_and_not_printed(spoil, cause):
    good = np.arange(500)
    X, problem = np.array([good[::-1], spoil(good)]), PermutationICOP([good], [0])
    calls = (
        lambda: PermutationICOP(X, [0, 1]),
        lambda: problem.evaluate(X),
        lambda: measure(problem, optima=X),
        lambda: fitness_distance_correlation(X, [0, 1], good, space="permutation"),
    )
    for call in calls:
        with pytest.raises(ValueError, match=f"row 1 of .* is no permutation: it {cause}") as error:
            call()
        assert len(str(error.value)) < 200


@pytest.mark.parametrize(
    "problem", [Declared(), Inversions(space="Permutation"), Misdeclared(space="permutation")]
)
def test_a_problem_can_declare_its_space(problem):
    found = measure(problem, n_samples=300)
    assert found.fdc == pytest.approx(1) and found.il == 0
    results = small_study(problem, PermutationGA(10), budget=2000)
    assert results.best_x("p", "a", 0).tolist() == [6, 5, 4, 3, 2, 1, 0]
    assert results.problems.space.tolist() == ["permutation"]


@pytest.mark.parametrize("make", [create_random_tsp_problem, create_random_flowshop_problem])
def test_pymoos_problems_are_measured_on_permutations(make):
    problem = make(6) if make is create_random_tsp_problem else make(3, 6)
    seen = []
    problem.callback = lambda X, out: seen.append((X, out["F"]))
    found = measure(problem, n_samples=400)
    ((X, f),) = seen
    assert found.dm == dispersion_metric(X, f, space="permutation")
    assert np.isnan(found.fdc) and "permutations" in repr(found)


def test_an_undeclared_problem_of_integers_may_still_run_with_permutations():
    problem = Inversions(xl=0, xu=6, vtype=int)
    assert small_study(problem, PermutationGA(10), budget=2000).runs.status[0] == "hit"


class Waiting(Inversions):
    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = X @ np.arange(7)

    def _calc_pareto_front(self):
        return 35


MIXED = Problem(vars={"n": Integer(bounds=(0, 5)), "r": Real(bounds=(0, 1))})
SMALL = PermutationICOP.random(5, 3, seed=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: small_study(SMALL, DE()), "takes permutations and the algorithm is real-valued"),
        (lambda: small_study(SMALL, BGA()), "samples bit strings and the problem takes permut"),
        (lambda: small_study(SMALL, CompactGA()), "needs a binary problem.*PermutationGA"),
        (lambda: small_study(OneMax(5), PermutationGA()), "samples permutations.*bit strings"),
        (lambda: small_study(ICOP.random(5, 3), PermutationGA()), "samples permutations.*real"),
        (lambda: small_study(MIXED, PermutationGA()), "samples permutations.*mixed"),
        (lambda: small_study(SMALL, MixedVariableGA()), "mixed variables.*takes permutations"),
        (lambda: small_study(MIXED, DE()), "samples real vectors.*MixedVariableGA$"),
        (lambda: small_study(Inversions(xl=-9, xu=9), PermutationGA()), "space = 'permutation'"),
        (lambda: small_study(Inversions(xl=0, xu=5), PermutationGA()), "space = 'permutation'"),
        (lambda: small_study(Inversions(xl=0, xu=9, vtype=int), BGA()), "takes integer vectors"),
        (lambda: minimize(SMALL, DE(), ("n_gen", 1)), "no permutation.*PermutationGA"),
        (lambda: minimize(ICOP.random(5, 3), PermutationGA()), "needs a problem over permutations"),
        (lambda: measure(Inversions()), 'space = "binary" or "permutation"'),
        (lambda: measure(Waiting(xl=0, xu=6, vtype=int)), "If it takes permutations"),
        (lambda: measure(MIXED), "has mixed variables"),
        (lambda: measure(Inversions(space="permutaton")), "did you mean 'permutation'"),
        (lambda: plot_landscape(SMALL), "takes permutations"),
        (lambda: evolve_icop(9, 5, {"dm": 0}, space="permutation"), "too little range on permut"),
        (lambda: evolve_icop(3, 7, {"il": 0}, space="permutation"), "6 orders, too few"),
        (lambda: evolve_icop(9, 5, {"il": 0}, space="permutation", xu=8), "do not apply"),
        (lambda: evolve_icop(10**4, 5, {"il": 0}, space="permutation"), "at most 200"),
        (lambda: PermutationICOP.random(10**6, 5), "at most 5,000"),
    ],
)
def test_what_does_not_suit_the_space_says_so(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("targets", [{"fdc": -0.8}, {"fdc": 0.9}, {"il": 0.5}])
def test_an_evolved_landscape_meets_its_target_on_all_orders(targets):
    result = evolve_icop(7, 10, targets, space="permutation", seed=1)
    ((name, goal),) = targets.items()
    X = np.array(list(itertools.permutations(range(7))))
    f = result.problem.evaluate(X)[:, 0]
    distance = [kendall(x, X[f.argmin()]) for x in X.tolist()]
    tau = kendalltau(f, distance).statistic
    true = np.corrcoef(f, distance)[0, 1] if name == "fdc" else (1 - tau) / 2
    assert result.reached and abs(true - goal) < 0.03 and result.n_eval < 5000
    assert result.problem.origin["polish"] is False


def test_equal_keys_still_give_distinct_seeds():
    search = SeedEvolution(3, 6, {"fdc": 0}, space="permutation", seed=1)
    x = np.zeros(search.n_var)
    problem = search.decode(x)
    assert sorted(map(tuple, problem.positions)) == list(itertools.permutations(range(3)))
    f = search.encoding.landscape(x, search.sample).f
    assert np.array_equal(f, problem.evaluate(search.sample.X)[:, 0])


def test_a_suite_of_permutations_is_extended_with_permutations():
    old = Suite({"old": PermutationICOP.random(6, 4, seed=1)})
    suite = extend_suite(old, 2, n_samples=512, seed=1, n_jobs=1)
    assert suite.coverage() == 3 and all(name.startswith("icop-perm6") for name in list(suite)[1:])


@warm_workers()
def test_the_lineup_repeats_on_workers_and_resumes(tmp_path):
    problems = {"icop": PermutationICOP.random(8, 4, seed=1), "tsp": create_random_tsp_problem(8)}
    lineup, options = load_lineup(ROOT / "algorithms/permutation.toml"), {"budget": 130, "runs": 2}
    here = compare(problems, lineup, n_jobs=1, out=tmp_path / "s.db", **options)
    assert_same_runs(here, compare(problems, lineup, n_jobs=2, **options))
    again = compare(problems, lineup, n_jobs=1, out=tmp_path / "s.db", **options)
    assert again.timings().equals(here.timings())
    for run in here.runs.itertuples():
        x = here.best_x(run.problem, run.algorithm, run.run)
        assert sorted(x) == list(range(8)) and problems[run.problem].evaluate(x) == run.best_f
    assert np.ptp(np.diff(here.targets("icop"))) < 1e-12


@pytest.mark.parametrize("crossover", ["order", "edge", "none"])
def test_the_ga_leaves_its_parents_as_they_were_evaluated(crossover):
    problem = PermutationICOP.random(9, 4, seed=1)
    res = minimize(problem, PermutationGA(6, crossover=crossover), ("n_gen", 15), seed=1)
    assert np.array_equal(problem.evaluate(res.pop.get("X")), res.pop.get("F"))


def test_one_best_tour_stands_for_all_its_forms_and_may_have_a_rounded_length():
    tsp, X = create_random_tsp_problem(6), np.array(list(itertools.permutations(range(6))))
    f = tsp.evaluate(X)[:, 0]
    best = X[f <= f.min() + 1e-9]
    fdc = np.corrcoef(f, [min(kendall(x, y) for y in best) for x in X.tolist()])[0, 1]
    found = measure(tsp, optima=best[3], n_samples=4000)
    assert len(best) == 12 and abs(found.fdc - fdc) < 0.05 < fdc / 3
    assert measure(tsp, optima="best", n_samples=4000).fdc == found.fdc
    assert f"{found.fdc:.2f}" in plot_fitness_distance(tsp, n_samples=4000, optima=best).get_title()
    tsp._calc_pareto_front = lambda: f.min() - 1e-9
    res = minimize(tsp, PermutationGA(10), TargetTermination(n_max_evals=2000), seed=1)
    assert res.algorithm.evaluator.n_eval < 1000


@pytest.mark.parametrize(
    ("kind", "algorithm"), [(PermutationICOP, PermutationGA()), (BinaryICOP, CompactGA())]
)
def test_the_default_precision_may_not_take_a_neighbour_for_the_optimum(kind, algorithm):
    problem = kind.random(30, 4, power=9, seed=1)
    with pytest.raises(ValueError, match=r"next to the optimum.*precision=0"):
        small_study(problem, algorithm)
    assert small_study(problem, algorithm, precision=0).runs.status[0] == "budget"
