import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from scipy import stats

from icop_pymoo import SeedEvolution, Shape, evolve_discriminating, evolve_icop, measure

QUICK = {"n_samples": 512, "explore_share": 0.01, "seed": 1}
ALIGNED = {"condition": 50, "ruggedness": 0.2, "rotated": False}


def test_targets_are_reached_under_the_shape_asked_for():
    targets, shape = {"fdc": -0.4, "dm": 0.1}, {"condition": 1e4, "ruggedness": 0.5}
    result = evolve_icop(5, 30, targets, xl=-5, xu=[5, 6, 20, 1, 5], **shape, **QUICK)
    problem, fresh = result.problem, measure(result.problem, seed=9)
    assert result.reached and abs(fresh.fdc + 0.4) < 0.03 and abs(fresh.dm - 0.1) < 0.02
    assert (problem.condition, problem.ruggedness, problem.rotated) == (1e4, 0.5, True)
    assert problem.weights.std() > 0 and problem.evaluate(problem.pareto_set()) == 0


def test_ela_features_are_reached():
    targets = {"ela_meta.lin_simple.adj_r2": 0.1, "ela_distr.skewness": 1.5, "fdc": 0.3}
    results = [evolve_icop(3, 15, targets, seed=seed, budget=1000) for seed in range(3)]
    reached = [result.problem for result in results if result.reached]
    assert len(reached) >= 2  # About one search in twenty misses, and rounding decides which.
    assert all(problem.features.keys() >= targets.keys() for problem in reached)
    fresh = [measure(problem, measures=list(targets), seed=9) for problem in reached]
    means = [np.mean([each[name] for each in fresh]) for name in targets]
    assert means == pytest.approx([0.1, 1.5, 0.3], rel=0.25 / 1.5, abs=0.03)


def test_the_optimum_is_uniform_whatever_the_genes():
    searches = [SeedEvolution(5, 2, {"fdc": 0}, seed=seed, n_samples=100) for seed in range(100)]
    optima = np.ravel([each.decode(np.ones(each.n_var)).pareto_set() for each in searches])
    assert stats.kstest(optima, "uniform", (0.05, 0.9)).pvalue > 0.05


@pytest.mark.parametrize("options", [{}, {"polish": False}, {"ruggedness": 0.3}])
def test_the_optimum_stays_where_it_was_drawn_and_decoys_stay_off_the_faces(options):
    problem = evolve_icop(4, 12, {"fdc": -0.6}, **QUICK, **options).problem
    drawn = SeedEvolution(4, 12, {"fdc": -0.6}, seed=1)
    assert np.array_equal(problem.pareto_set(), drawn.decode(np.zeros(drawn.n_var)).pareto_set())
    assert abs(problem.positions - 0.5).max() <= 0.45 + 1e-8
    if "polish" not in options:
        assert abs(problem.positions[problem.values.argsort()[1]] - 0.5).max() < 0.44


@pytest.mark.parametrize("polish", [True, False])
def test_an_optimum_that_cannot_meet_the_targets_is_drawn_again(polish, monkeypatch):
    """f must rise with the distance from the optimum, and be nearly linear too."""
    draw = SeedEvolution.draw_optimum

    def first_at_the_centre(self, attempt):
        draw(self, attempt)
        self._optimum[:] = 0.0 if attempt else 0.5

    monkeypatch.setattr(SeedEvolution, "draw_optimum", first_at_the_centre)
    slope = {"fdc": 0.95, "ela_meta.lin_simple.adj_r2": 0.9}
    result = evolve_icop(1, 3, slope, polish=polish, budget=2000, **{**QUICK, "n_samples": 250})
    assert result.reached and result.problem.pareto_set().tolist() == [[0.05]]


@pytest.mark.parametrize("how", [ALIGNED, {"shape": Shape(**ALIGNED)}])
def test_a_discriminating_problem_takes_a_shape(how):
    size = {"budget": 10, "run_budget": 5, "runs": 1, "test_runs": 5, "n_jobs": 1, "seed": 1}
    problem = evolve_discriminating(RandomSearch(), RandomSearch(), n_var=2, **size, **how).problem
    assert problem.shape == Shape(**ALIGNED, fade=10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"condition": 0.9}, "condition must be between 1 and"),
        ({"ruggedness": 2}, "ruggedness must be between 0 and 1"),
        ({"condition": 10, "space": "binary"}, "needs real vectors, not bit strings"),
        ({"shape": Shape(condition=10), "space": "binary"}, "not bit strings; leave out condition"),
        ({"shape": Shape(condition=10, rotation=np.eye(2))}, r"2 rows.*shape \(6, 6\)"),
        ({"ruggedness": 0.5, "space": "permutation"}, "needs real vectors, not permutations"),
        ({"targets": {"ela_distr.skewness": 1}, "space": "binary"}, "need real vectors"),
        ({"targets": {"ela_distr.skewness": "max"}}, "must be a number"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        evolve_icop(**{"n_var": 6, "n_seeds": 5, "targets": {"fdc": 0}, **arguments})
