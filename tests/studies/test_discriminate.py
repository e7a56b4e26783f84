import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch

from icop_pymoo import CompactGA, OnePlusOneEA, Optimiser, Restarted, compare, evolve_discriminating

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


def corner(f, xl, xu, budget, rng):
    f(xl)


def beside(f, xl, xu, budget, rng):
    f(xl + 1e-4)


def grid(f, xl, xu, budget, rng):
    f(np.linspace(xl, xu, budget))


def test_a_difference_that_does_not_matter_is_not_confirmed_either_way():
    options = {"n_var": 1, "budget": 10, "runs": 1, "run_budget": 1, "seed": 1, "n_jobs": 1}
    made = evolve_discriminating(Optimiser(corner), Optimiser(beside), **options)
    assert made.results.tests().p[0] < 1e-9 and not made.confirmed and made.a12 == 0.5
    assert "corner beats beside" in made.message and "opposite" not in made.message


def test_the_message_says_so_if_the_opposite_is_significant():
    options = {"n_var": 1, "budget": 10, "runs": 1, "run_budget": 500, "seed": 1, "n_jobs": 1}
    made = evolve_discriminating(Optimiser(corner), Restarted(Optimiser(grid)), **options)
    assert not made.confirmed
    assert made.message.endswith("The opposite is significant: Restarted(grid) beats corner.")
