from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch

from icop_pymoo import CompactGA, OnePlusOneEA, compare, evolve_discriminating

QUICK = {"n_var": 24, "space": "binary", "run_budget": 400, "seed": 1, "n_jobs": 1}


def test_the_winner_also_wins_in_an_independent_study():
    pair = {"ea": OnePlusOneEA(), "cga": CompactGA(300)}
    made = evolve_discriminating(*pair.values(), **QUICK)
    assert made.confirmed and made.p_value < 0.01 and len(made.results.runs) == 80
    study = compare({"p": made.problem}, pair, budget=400, runs=30, n_jobs=1)
    assert study.tests().better[0] == "ea"


def test_a_failure_is_reported_as_one():
    same = RandomSearch(n_points_per_iteration=10)
    made = evolve_discriminating(same, same, n_var=2, budget=20, run_budget=10, seed=1, n_jobs=1)
    assert not made.confirmed and made.message.startswith("Not confirmed") and made.n_eval == 20


def test_with_several_objectives():
    options = {"n_var": 3, "n_obj": 2, "front": "convex", "budget": 20, "runs": 1, "test_runs": 5}
    made = evolve_discriminating(
        NSGA2(10), RandomSearch(), run_budget=20, seed=1, n_jobs=1, **options
    )
    assert (made.problem.n_obj, made.problem.front) == (2, "convex")
    assert made.results.indicators().front_size.min() > 0
