import numpy as np
import pytest
from helpers import FAILED, Function, bowl, fake_results, hit, miss, small_study
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pymoo.algorithms.soo.nonconvex.de import DE

from icop_pymoo import ICOP, CompactGA, Jump, OneMax, compare, plot_ecdf
from icop_pymoo.analysis import metrics


def test_ert_charges_unfinished_runs_what_they_spent():
    runs = [hit(10), hit(30), miss(1.0), miss(2.0, n_eval=20), FAILED]
    summary = fake_results({("p", "a"): runs, ("p", "b"): [miss(1.0)]}).summary()
    assert summary.ert.tolist() == [(10 + 30 + 100 + 20 + 100) / 2, np.inf]
    assert summary.success_rate.tolist() == [0.4, 0]
    assert summary.ert_low[0] < 130 and summary.ert_high[0] == np.inf
    assert summary.median_f[0] == 1


def test_the_bootstrap_interval_covers_the_true_ert():
    times = np.random.default_rng(1).exponential(100, (300, 60))
    bounds = np.array([metrics.ert_interval(np.minimum(t, 120), t < 120) for t in times])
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
    assert metrics.Standing.of(fake_results({("p", "a"): runs}).runs).ranks(0.0).tolist() == [
        7,
        4,
        3,
        5,
        1.5,
        6,
        1.5,
    ]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=9))
def test_ranks_with_ties_equal_brute_force(steps):
    runs = fake_results({("p", "a"): [miss(1.0 + step) for step in steps]}).runs
    beaten = [sum(1 if b < a - 2 else 0.5 * (b <= a + 2) for b in steps) for a in steps]
    assert (metrics.Standing.of(runs).ranks(2.0) - 0.5).tolist() == beaten


def test_the_summarys_rank_is_the_plots_and_no_count_is_called_budget():
    results = fake_results({("p", "a"): [hit(5), hit(6), miss(2.0)], ("p", "b"): [miss(1.0)] * 3})
    summary = results.summary()
    assert summary["rank"].tolist() == results.overall().ranks.loc["p"].tolist() == [1, 2]
    assert summary.mean_run_rank.tolist() == [3, 4] and summary.out_of_budget.tolist() == [1, 3]
    assert not {"budget", "mean_rank"} & set(summary)


def test_an_unknown_optimum_has_no_ert_and_targets_from_the_best_found():
    runs = {"a": {1: 90.0, 9: 8.0, 50: 4.0}, "b": {1: 70.0, 5: 6.0, 11: 3.0}}
    results = fake_results({("p", a): [("budget", 100, runs[a])] for a in runs}, optimum=None)
    assert results.summary().ert.isna().all() and "unknown" in " ".join(results.notes())
    assert results.targets("p") == pytest.approx([3, 4, 6, 8])


def test_targets_suit_the_problem():
    icop = ICOP(np.linspace(0, 1, 40)[:, None], 100 * np.arange(1, 41))
    problems = {"icop": icop, "jump": Jump(20, 3)}
    algorithms = {"a": lambda problem: CompactGA() if problem.n_var == 20 else DE()}
    results = compare(problems, algorithms, budget=9, runs=1, n_jobs=1, precision=1e-6)
    assert results.targets("icop")[[0, 26, 27]] == pytest.approx(
        np.add([100, 200, 300], 1e-6), 1e-12
    )
    assert results.targets("jump") == pytest.approx([-23, -20, -19, -18, -17])


@pytest.mark.parametrize("problem", [ICOP.random(5, 50, seed=1), OneMax(40)], ids=type)
def test_the_first_evaluation_reaches_next_to_no_target(problem):
    algorithm = CompactGA() if problem.vtype is bool else DE(pop_size=10)
    assert small_study(problem, algorithm, budget=1, runs=40).ecdf().a[1] < 0.02


@pytest.mark.parametrize("optimum", [0.0, None])
@pytest.mark.parametrize("slope", [0, 1])
def test_the_ecdf_does_not_depend_on_the_size_of_a_penalty(optimum, slope):
    def shares(penalty):
        def f(X):
            return np.where(X[:, 0] > 0.35, penalty * (1 + slope * X[:, 0]), bowl(X))

        return small_study(Function(f, optimum=optimum), runs=9).ecdf().a.tolist()

    ordinary = shares(1e6)
    assert ordinary[0] < 0.1 < 0.5 < ordinary[-1]
    for penalty in (10, 1e30) + (() if slope else (1e300, np.inf)):
        assert shares(penalty) == ordinary


@given(st.lists(st.lists(st.integers(1, 99), min_size=1, unique=True), min_size=1, max_size=4))
def test_targets_by_rank_follow_any_increasing_map(courses):
    def targets(change):
        traces = [{1 + i * i: change(f) for i, f in enumerate(sorted(c)[::-1])} for c in courses]
        runs = [("budget", 100, trace) for trace in traces]
        return fake_results({("p", "a"): runs}, optimum=None).targets("p")

    plain = targets(float)
    if np.isfinite(plain).all():
        assert np.log(targets(np.exp)) == pytest.approx(plain)
        assert set(plain.round()) <= {f for course in courses for f in course}


@pytest.mark.parametrize("optimum", [0.0, None])
def test_runs_that_never_leave_a_penalty_reach_no_target(optimum):
    results = fake_results({("p", "a"): [("budget", 100, {1: 1e6})] * 3}, optimum=optimum)
    assert results.summary().aocc[0] == 0


def test_the_ecdf_shows_where_each_budget_ends():
    problems = {"small": OneMax(30), "large": OneMax(90)}
    results = compare(problems, {"a": CompactGA()}, budget=lambda p: p.n_var, runs=1, n_jobs=1)
    lines = plot_ecdf(results, ax=Figure().subplots()).lines
    assert [line.get_xdata()[0] for line in lines if line.get_linestyle() == ":"] == [30, 90]


def test_a_problem_that_lacks_an_algorithm_keeps_its_own_ecdf_and_is_noted():
    results = fake_results({("p", "a"): [hit(5)], ("q", "b"): [hit(5)]})
    assert results.ecdf("p").iloc[-1].to_dict() == {"a": 1.0}
    assert "p and q, so overall figures leave them out" in " ".join(results.notes())
