import numpy as np
import pytest
from helpers import FAILED, fake_results, hit, miss
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.algorithms.soo.nonconvex.de import DE
from scipy import stats
from statsmodels.stats.multitest import multipletests

from icop_pymoo import ICOP, CompactGA, Jump, compare
from icop_pymoo.experiments import metrics
from icop_pymoo.experiments.rank_tests import holm


def test_ert_charges_unfinished_runs_what_they_spent():
    runs = [hit(10), hit(30), miss(1.0), miss(2.0, n_eval=20), FAILED]
    summary = fake_results({("p", "a"): runs, ("p", "b"): [miss(1.0)]}).summary()
    assert summary.ert.tolist() == [(10 + 30 + 100 + 20 + 100) / 2, np.inf]
    assert summary.success_rate.tolist() == [0.4, 0]
    assert summary.ert_low[0] < 130 and summary.ert_high[0] == np.inf
    assert summary.median_f[0] == 1


def test_the_bootstrap_interval_covers_the_true_ert():
    times = np.random.default_rng(1).exponential(100, (300, 60))
    bounds = np.array([metrics.ert(np.minimum(t, 120), t < 120)[1:] for t in times])
    assert 0.9 < np.mean((bounds[:, 0] < 100) & (bounds[:, 1] > 100)) < 0.985


def test_ecdf_and_area_equal_brute_force():
    runs = [hit(7), miss(0.5), miss(1e-4, n_eval=20), FAILED]
    results = fake_results({("p", "a"): runs})
    best = [
        [min([f for at, f in trace.items() if at <= t], default=np.inf) for t in range(1, 101)]
        for _, _, trace in runs
    ]
    reached = (np.array(best)[:, :, None] <= results.targets("p")).mean(axis=(0, 2))
    assert np.allclose(results.ecdf().a, reached[results.ecdf().index - 1])
    assert results.summary().aocc[0] == pytest.approx(reached.mean())


def test_hits_rank_first_then_values_and_failures_last():
    runs = [FAILED, miss(-5.0), hit(90), miss(3.0), hit(20), ("budget", 100, {}), hit(20)]
    assert metrics.ranks(fake_results({("p", "a"): runs}).runs).tolist() == [
        7,
        4,
        3,
        5,
        1.5,
        6,
        1.5,
    ]


@settings(max_examples=12)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_equals_statsmodels(p):
    assert np.allclose(holm(p), multipletests(p, method="holm")[1])


def study(rng, speeds, n_problems, n_runs):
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
    results = study(np.random.default_rng(1), {"slow": 1, "fast": 10}, n_problems, 15)
    assert "fast is significantly better than slow" in results.verdict()
    assert (results.tests().better == "fast").all() and results.tests().a12.max() < 0.05


@pytest.mark.parametrize("n_problems", [4, 20])
def test_an_algorithm_against_itself_is_seldom_called_different(n_problems):
    rng = np.random.default_rng(1)
    verdicts = [study(rng, {"a": 1, "b": 1}, n_problems, 10).verdict() for _ in range(100)]
    called = sum("is significantly better than a" in v or "better than b" in v for v in verdicts)
    called -= sum("than another" in v for v in verdicts)
    assert stats.binomtest(called, 100, 0.05, alternative="greater").pvalue > 0.05


def test_friedman_takes_problems_as_blocks():
    results = study(np.random.default_rng(1), {"a": 1, "b": 10, "c": 100}, 7, 5)
    assert results.overall().friedman_p == pytest.approx(stats.chi2.sf(14, 2))
    assert results.overall().pairs.p.tolist() == [2 / 2**7] * 3


def test_too_few_runs_or_problems_are_pointed_out():
    verdict = study(np.random.default_rng(1), {"a": 1, "b": 100}, 2, 3).verdict()
    assert "too few runs" in verdict and "2 problems are too few" in verdict
    assert "it takes 6" in verdict


def test_an_unknown_optimum_has_no_ert_and_targets_from_the_best_found():
    results = fake_results({("p", "a"): [miss(4.0)], ("p", "b"): [miss(3.0)]}, optimum=None)
    assert results.summary().ert.isna().all() and "unknown" in " ".join(results.notes())
    assert results.targets("p")[[0, -1]] == pytest.approx([3, 10])


def test_targets_suit_the_problem():
    problems = {"icop": ICOP([[0], [0.5], [1]], [100, 300, 900]), "jump": Jump(10, 3)}
    algorithms = {"a": lambda problem: CompactGA() if problem.n_var == 10 else DE()}
    results = compare(problems, algorithms, budget=9, runs=1, n_jobs=1, precision=1e-6)
    assert results.targets("icop")[[0, -2, -1]] == pytest.approx(
        np.add([100, 300, 900], 1e-6), 1e-12
    )
    assert results.targets("jump") == pytest.approx([-13, -10, -9, -8])


def test_a_few_tied_runs_are_not_significant():
    results = fake_results({("p", "a"): [miss(1.0)] * 3, ("p", "b"): [miss(2.0)] * 3})
    assert results.tests().p[0] == pytest.approx(2 / 20) and results.tests().better.isna().all()


def test_a_problem_that_lacks_an_algorithm_keeps_its_own_ecdf_and_is_noted():
    results = fake_results({("p", "a"): [hit(5)], ("q", "b"): [hit(5)]})
    assert results.ecdf("p").iloc[-1].to_dict() == {"a": 1.0}
    assert "p and q, so overall figures leave them out" in " ".join(results.notes())
