from functools import partial

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.pattern import PatternSearch
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize

from icop_pymoo import CompactGA, Measure, SeedEvolution, evolve_icop, measure
from icop_pymoo.generation.loss import Loss


def fresh(result):
    return measure(result.problem, seed=99)


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_de_alone_reaches_both_ends_of_fdc(goal, sign):
    result = evolve_icop(2, 10, {"fdc": goal}, polish=False, n_samples=512, seed=1)
    assert sign * fresh(result).fdc > 0.98
    assert result.n_eval == 10_000 and result.reached is None


@pytest.mark.parametrize(
    ("n_var", "targets", "options"),
    [
        (2, {"fdc": 0.3, "dm": -0.1}, {}),
        (5, {"FDC": -0.6, "dm": 0.1}, {"xl": -5, "xu": [5, 6, 20, 1, 5]}),
        (10, {"il": 0.8}, {"power": 3.5}),
        (40, {"fdc": -0.95}, {}),
        (30, {"fdc": -0.7}, {"space": "binary"}),
    ],
)
def test_targets_are_reached_on_a_sound_landscape(n_var, targets, options):
    result = evolve_icop(n_var, 30, targets, seed=1, **options)
    assert result.reached and result.n_eval < 5000
    measured = fresh(result)
    for name, goal in targets.items():
        assert measured[name.lower()] == pytest.approx(goal, abs=0.03)
    problem = result.problem
    values = np.sort(problem.values)
    assert values[0] == 0 and values[1] >= 0.25 and values[-1] == 1
    X = np.random.default_rng(0).uniform(problem.xl, problem.xu, (5000, n_var))
    assert problem.evaluate(X > 0.5 if "space" in options else X).std() >= 0.01


def test_polishing_succeeds_with_100_seeds_where_the_paper_fails():
    assert fresh(evolve_icop(3, 100, {"fdc": "min"}, seed=1)).fdc < -0.99


def test_the_history_holds_true_measures_not_their_stand_ins():
    result = evolve_icop(5, 30, {"dm": "max"}, seed=1, budget=200)
    assert result.fitted.dm in result.history.dm.tolist()


def test_an_extreme_is_sought_within_the_numbers():
    result = evolve_icop(5, 30, {"fdc": 0.2, "dm": "min"}, seed=1)
    assert result.reached and fresh(result).dm < -0.15


def test_an_unreachable_target_gives_the_nearest_and_says_so():
    result = evolve_icop(5, 10, {"fdc": 0.95, "dm": -0.25}, budget=1200, n_samples=512, seed=1)
    assert result.reached is False and "Not reached" in result.message
    assert result.n_eval <= 1200


def test_seeds_give_different_landscapes_with_wide_basins_and_repeat_exactly():
    problems = [evolve_icop(2, 15, {"fdc": 0.3}, seed=s).problem for s in (0, 0, 1, 2, 3, 4, 5)]
    assert problems[0].settings() == problems[1].settings()
    optima = np.vstack([problem.pareto_set() for problem in problems[1:]])
    assert (optima.std(axis=0) > 0.15).all() and (abs(optima - 0.5) <= 0.45 + 1e-9).all()
    X = np.random.default_rng(0).random((5000, 2))
    for problem in problems:
        assert (problem.evaluate(X) < np.sort(problem.values)[1]).mean() > 0.02


@pytest.mark.parametrize("algorithm", [None, PSO(), CMAES(), PatternSearch()], ids=type)
def test_any_algorithm_keeps_the_budget_exactly(algorithm, monkeypatch):
    counts, original = [], SeedEvolution._evaluate

    def counted(self, X, out):
        counts.append(len(X))
        original(self, X, out)

    monkeypatch.setattr(SeedEvolution, "_evaluate", counted)
    options = {"budget": 211, "seed": 1, "algorithm": algorithm, "polish": False}
    result = evolve_icop(2, 6, {"dm": "min"}, **options)
    assert sum(counts) == result.n_eval == 211
    assert evolve_icop(2, 6, {"dm": "min"}, **options).measured == result.measured


@pytest.mark.parametrize("budget", [50, 51, 53, 97, 300])
def test_polishing_counts_every_gradient_against_the_budget(budget, monkeypatch):
    calls, original = [], Loss.__call__
    monkeypatch.setattr(Loss, "__call__", lambda *a, **k: calls.append(1) or original(*a, **k))
    result = evolve_icop(3, 50, {"fdc": 0.9, "dm": -0.2}, budget=budget, seed=1)
    assert 50 + len(calls) == result.n_eval <= budget


def test_callbacks_fire_in_both_phases_and_can_stop_the_search():
    log = []

    def callback(algorithm):
        log.append((algorithm.data["phase"], algorithm.evaluator.n_eval, algorithm.opt[0].f))
        if algorithm.evaluator.n_eval == 230:
            algorithm.termination.terminate()

    result = evolve_icop(3, 20, {"dm": "max"}, explore_share=0.02, seed=1, callback=callback)
    phases, counts, scores = zip(*log, strict=True)
    assert phases == ("explore",) * 4 + ("polish",) * 30
    assert counts == (50, 100, 150, *range(200, 231)) and result.n_eval == 230
    assert scores[4] == pytest.approx(scores[3]) and scores[-1] < scores[3]


def test_a_users_measure_is_reached_and_measured_on_unseen_points():
    samples = []

    def slope(X, f):
        samples.append(X[0].tobytes())
        return np.corrcoef(X[:, 0], f)[0, 1]

    result = evolve_icop(2, 8, {Measure("slope", slope, (-1, 1)): 0.6}, seed=1)
    X = np.random.default_rng(0).random((9000, 2))
    assert result.reached and result.n_eval < 10_000
    assert np.corrcoef(X[:, 0], result.problem.evaluate(X)[:, 0])[0, 1] == pytest.approx(
        0.6, abs=0.05
    )
    fit, check, fresh_points = list(dict.fromkeys(samples))[:3]
    assert check not in samples[samples.index(fresh_points) :] and samples[0] == fit


def test_the_cga_runs_on_a_generated_binary_problem():
    problem = evolve_icop(20, 8, {"fdc": "max"}, space="binary", budget=400, seed=1).problem
    assert minimize(problem, CompactGA(), ("n_eval", 10**5), seed=1).F[0] == 0


@pytest.mark.parametrize("space", ["real", "binary"])
@pytest.mark.parametrize("gene", [0.0, 1.0])
def test_decode_always_gives_distinct_seeds(space, gene):
    search = SeedEvolution(3, 8, {"fdc": 0}, space=space, seed=1)
    assert len(np.unique(search.decode(np.full(search.n_var, gene)).positions, axis=0)) == 8


def test_seed_evolution_runs_in_minimize():
    search = SeedEvolution(2, 6, {"fdc": -0.5}, seed=1)
    res = minimize(search, DE(pop_size=20), ("n_gen", 30), seed=1)
    assert measure(search.decode(res.X)).fdc == pytest.approx(-0.5, abs=0.03)


@pytest.mark.parametrize(
    ("targets", "options"),
    [
        ({"fdc": 0.3}, {}),
        ({"il": 0.3}, {"power": 3}),
        ({"dm": 0.1}, {"xu": [1, 2, 5]}),
        ({"fdc": 0.1, "dm": "min", "il": "max"}, {"power": 1.3}),
        ({"fdc": "min"}, {"gap": 0.01, "power": 0.05}),  # so flat that it is penalised
        ({"fdc": -0.5}, {"space": "binary"}),
        ({"fdc": 0.3}, {"condition": 30, "ruggedness": 0.3, "xu": [1, 2, 5]}),
        ({"dm": 0.1}, {"condition": 30, "fade": 0, "rotated": False, "weighted": False}),
        ({"il": "max"}, {"weighted": True, "power": 3, "xu": [1, 2, 5]}),
    ],
)
def test_gradients_match_finite_differences(targets, options):
    search = SeedEvolution(3, 6, targets, seed=1, n_samples=600, **options)
    loss = Loss(search.encoding, search.targets, search.sample)
    loss = partial(loss, softness=0.5, corner_weight=0.1)
    x = np.random.default_rng(1).uniform(0.1, 0.9, search.n_var)
    numeric = [(loss(x + h)[0] - loss(x - h)[0]) / 2e-6 for h in 1e-6 * np.eye(len(x))]
    free = slice(3 if search.encoding.margin else 0, None)  # A drawn optimum stays.
    slack = 1e-6 * np.abs(numeric[free]).max()
    np.testing.assert_allclose(loss(x)[1][free], numeric[free], rtol=1e-5, atol=slack)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": {"fcd": 0}}, "fdc, il, dm"),
        ({"targets": {"fdc": 1.5}}, "between -1 and 1"),
        ({"targets": {"il": "high"}}, "'min', 'max' or a number"),
        ({"targets": {"dm": 0}, "space": "binary"}, "DM has too little range"),
        ({"targets": {Measure("m", lambda X, f: np.nan, (0, 1)): "max"}}, "'m' returned NaN"),
        ({"targets": {Measure("m", lambda X, f: 1 / 0, (0, 1)): "max"}}, "'m' failed"),
        ({"n_seeds": 1}, "at least 2"),
        ({"budget": 49}, "one generation"),
        ({"gap": 0.001}, "gap must be"),
        ({"powr": 3}, "unexpected keyword argument 'powr'"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evolve_icop(**{"n_var": 4, "n_seeds": 5, "targets": {"fdc": 0}, **arguments})
