"""Verdicts say what was ranked, claim no more than was shown, and are seldom false."""

import itertools
import re

import numpy as np
import pytest
from helpers import Visits, fake_results, hit, miss
from pymoo.algorithms.soo.nonconvex.de import DE
from scipy import stats

from icop_pymoo import ICOP, Noisy, Results, compare, get_suite

CLAIM = re.compile(r"is best|leads across|(?<!No algorithm) is significantly better")


def on_problems(n, **runs):
    return fake_results({(f"p{i}", name): runs[name] for i in range(n) for name in runs})


def timed(rng, speeds, n_problems, n_runs):
    return fake_results(
        {
            (f"p{i}", name): [hit(int(t)) for t in 2 + rng.gamma(4, 1000 / speed, n_runs)]
            for i in range(n_problems)
            for name, speed in speeds.items()
        },
        budget=10**6,
    )


@pytest.mark.parametrize("n_problems", [1, 8])
def test_a_solver_ten_times_as_fast_wins(n_problems):
    results = timed(np.random.default_rng(1), {"slow": 1, "fast": 10}, n_problems, 15)
    assert "fast is significantly better than slow" in results.verdict()
    assert ("fast is best" in results.verdict()) == (n_problems == 8)
    assert (results.tests().better == "fast").all() and results.tests().a12.max() < 0.05


def test_friedman_takes_problems_as_blocks():
    results = timed(np.random.default_rng(1), {"a": 1, "b": 10, "c": 100}, 7, 5)
    assert results.overall().friedman_p == pytest.approx(stats.chi2.sf(14, 2))
    assert results.overall().pairs.p.tolist() == [2 / 2**7] * 3


def test_too_few_runs_or_problems_are_pointed_out():
    verdict = timed(np.random.default_rng(1), {"a": 1, "b": 100}, 2, 3).verdict()
    assert "too few runs" in verdict and "2 problems are too few" in verdict
    assert "needs at least 6 problems" in verdict


def test_a_few_tied_runs_are_not_significant():
    results = on_problems(1, a=[miss(1.0)] * 3, b=[miss(2.0)] * 3)
    assert results.tests().p[0] == pytest.approx(2 / 20) and results.tests().better.isna().all()


def test_values_within_the_precision_tie():
    results = on_problems(8, a=[miss(1.0)] * 9, b=[miss(1 + 9e-9)] * 9)
    assert (results.tests().a12 == 0.5).all() and not CLAIM.search(results.verdict())
    assert results.overall().mean_ranks.tolist() == [1.5, 1.5]
    assert (
        "are level in" in results.verdict() and "tie if they are within 1e-08" in results.verdict()
    )


def test_a_chain_of_near_values_does_not_tie_its_ends():
    runs = {name: [miss(1 + 7e-9 * step)] * 9 for step, name in enumerate("abc")}
    assert on_problems(1, **runs).tests().a12.tolist() == [0.5, 1, 0.5]


@pytest.mark.parametrize("penalty", [1e-10, 1.0])
def test_tiny_values_with_no_known_optimum_do_not_all_tie(penalty):
    def runs(last):
        return [("budget", 100, {1: penalty, 2: 9e-12, 3: 5e-12, 4: last})] * 9

    results = fake_results({("p", "a"): runs(1e-12), ("p", "b"): runs(2e-12)}, optimum=None)
    assert results.tests().better[0] == "a" and "gains less than the" in " ".join(results.notes())


def test_a_problem_with_more_runs_does_not_decide_the_lead_in_hits():
    cells = {("easy", "a"): [hit(9)] * 40, ("easy", "b"): [hit(9)] * 10}
    cells |= {("hard", "a"): [miss(1.0)] * 10, ("hard", "b"): [hit(9), miss(1.0)] * 5}
    verdict = fake_results(cells).verdict()
    assert "b solved the most runs" in verdict and "b 75%, a 50%" in verdict


def test_the_headline_says_so_when_ranks_and_measures_disagree():
    verdict = on_problems(10, sure=[hit(50)] * 5, quick=[hit(40)] * 3 + [miss(1.0)] * 2).verdict()
    assert verdict.startswith("quick has the best mean rank") and "is best" not in verdict
    assert "but does not lead in all of" in verdict


def test_runs_too_few_for_the_whole_studys_correction_are_pointed_out():
    runs = {name: [miss(f)] * 5 for f, name in enumerate("abc", 1)}
    assert "too few runs" in on_problems(3, **runs).verdict()


def test_an_algorithm_that_never_hits_is_not_best_beside_one_that_does():
    results = on_problems(10, steady=[miss(1.0)] * 15, bold=[hit(50)] * 3 + [miss(2.0)] * 12)
    verdict = results.verdict()
    assert (
        "is best" not in verdict
        and "no algorithm leads in all of hits, speed and final values" in verdict
    )
    assert "bold solved the most runs and ranked first by expected running time. " in verdict
    assert "steady ended lowest. These leads were not tested for significance." in verdict
    assert "bold 20% (30 of 150), steady 0% (0 of 150)" in verdict
    assert "ranked by the evaluations that they needed" in verdict


def test_a_fast_algorithm_that_fails_more_often_is_not_best():
    verdict = on_problems(10, fast=[hit(9)] * 12 + [miss(2.0)] * 3, sure=[hit(90)] * 15).verdict()
    assert "is best" not in verdict
    assert "sure solved the most runs and ended lowest. fast ranked first by expected" in verdict


def test_only_no_hit_is_0_percent_and_only_all_are_100():
    results = on_problems(1, a=[hit(9)] * 299 + [miss(1.0)], b=[hit(9)] + [miss(1.0)] * 299)
    assert "a >99% (299 of 300), b <1% (1 of 300)" in results.verdict()


def test_the_instances_of_a_bbob_function_are_one_block(tmp_path):
    suite = get_suite("bbob", n_var=2, instances=5).filter(lambda _, p: p.function <= 2)
    renamed = {f"p{i}": problem for i, problem in enumerate(suite.values())}
    algorithms = {"DE": DE(pop_size=10), "first points": DE(pop_size=200)}
    made = compare(renamed, algorithms, budget=200, runs=1, n_jobs=1, out=tmp_path / "s.db")
    for results in (made, Results.load(tmp_path / "s.db")):
        assert results.overall().n_blocks == 2 and results.overall().pairs.p[0] == 0.5
        assert "10 problems from 2 functions are too few" in results.verdict()


def shapes_study(problems):
    algorithms = {"DE": DE(pop_size=5), "one point": Visits([0.0, 0.0])}
    return compare(problems, algorithms, budget=50, runs=1, n_jobs=1)


def test_the_shapes_of_one_set_of_seeds_are_one_block():
    shapes = [{}, {"condition": 9}, {"ruggedness": 0.5}, {"weighted": True}, {"power": 3}]
    problems = {
        f"{seed}-{number}": ICOP.random(2, 4, seed=seed, **shape)
        for seed in range(2)
        for number, shape in enumerate(shapes)
    }
    problems["noisy"] = Noisy(problems["0-0"], 0.1)
    problems["labelled"] = ICOP.random(2, 4, seed=2)
    problems["1-4"].function = problems["labelled"].function = "mine"
    assert sorted(shapes_study(problems).overall().blocks.value_counts()) == [6, 6]


def test_a_study_of_one_function_is_tested_across_its_instances_and_says_so():
    suite = get_suite("bbob", n_var=2, instances=8).filter(lambda _, p: p.function == 1)
    results = shapes_study(suite)
    assert results.overall().n_blocks == 1 and results.overall().pairs.p[0] == 2 / 2**8
    assert results.verdict().startswith("DE is best across the 8 instances of one function.")
    assert "function BBOB f1, so any claim holds for that function only" in results.verdict()
    assert "3 instances of one function are too few" in results.select(list(suite)[:3]).verdict()


@pytest.mark.parametrize("n", [6, 16, 24])
def test_with_one_run_at_most_5_percent_of_all_outcomes_get_a_false_verdict(n):
    def claims(wins):
        cells = {
            (f"p{i}", a): [miss(f)]
            for i in range(n)
            for a, f in [("a", 1 + 2 * (i >= wins)), ("b", 2)]
        }
        return bool(CLAIM.search(fake_results(cells).verdict()))

    assert (
        0 < 2 * sum(stats.binom.pmf(wins, n, 0.5) for wins in range(n // 2) if claims(wins)) <= 0.05
    )


@pytest.mark.parametrize("n", [3, 8])
def test_with_two_values_at_most_5_percent_of_all_outcomes_get_a_false_verdict(n):
    def claims(i, j):
        runs = {a: [miss(1.0)] * k + [miss(2.0)] * (n - k) for a, k in [("a", i), ("b", j)]}
        return bool(CLAIM.search(on_problems(1, **runs).verdict()))

    false = [pair for pair in itertools.combinations(range(n + 1), 2) if claims(*pair)]
    for share in (0.1, 0.3, 0.5):
        assert 2 * sum(stats.binom.pmf(pair, n, share).prod() for pair in false) <= 0.05


@pytest.mark.parametrize("n_problems", [3, 12])
def test_equal_algorithms_with_ties_are_seldom_called_different(n_problems):
    rng = np.random.default_rng(1)

    def run():
        return (
            hit(rng.choice([9, 20])) if rng.random() < 0.3 else miss(rng.choice([1, 1 + 7e-9, 2]))
        )

    names = list(itertools.product(map(str, range(n_problems)), "abc"))
    studies = (fake_results({key: [run() for _ in range(8)] for key in names}) for _ in range(100))
    called = sum(bool(CLAIM.search(results.verdict())) for results in studies)
    assert stats.binomtest(called, 100, 0.05, alternative="greater").pvalue > 0.05
