"""A size past its limit is refused before anything that large is made."""

import tracemalloc

import numpy as np
import pytest
from helpers import small_study
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.optimize import minimize

from icop_pymoo import (
    ICOP,
    UMDA,
    Jump,
    MultiObjectiveICOP,
    PermutationGA,
    PermutationICOP,
    ela_features,
    evolve_discriminating,
    evolve_icop,
    extend_suite,
    fit_icop,
    get_suite,
    load_lineup,
    lookalike,
    run_recipe,
    sweep,
)

TWO = MultiObjectiveICOP.random(3, 4, seed=1)
SMALL = ICOP.random(2, 4, seed=1)
HUGE = 10**9
FDC = {"fdc": 0}


def toml(read, text):
    with open("typed.toml", "w") as file:
        file.write(text)
    return read("typed.toml")


def lineup(settings):
    return toml(load_lineup, f"[algorithms.a]\n{settings}")["a"]


CALLS = {
    "a suite's variables": lambda: get_suite("jump", n_var=10**7, instances=1000),
    "a suite's problems": lambda: get_suite("bbob", n_var=[2, 3], instances=10_000),
    "its last dimension": lambda: get_suite("bbob", n_var=[2, HUGE], instances=5000),
    "its dimensions": lambda: get_suite("pymoo", n_var=range(2, HUGE)),
    "its instances": lambda: get_suite("ma-bbob", n_var=2, instances=range(1, HUGE)),
    "its objectives": lambda: get_suite("dtlz", n_obj=HUGE),
    "its numbers of objectives": lambda: get_suite("dtlz", n_obj=range(2, HUGE)),
    "the variables of zdt": lambda: get_suite("zdt", n_var=HUGE),
    "a recipe's suites together": lambda: toml(
        run_recipe, f"[[suite]]\nname = 'jump'\nn_var = {list(range(10**7 - 9, 10**7))}"
    ),
    "a sweep's problems together": lambda: sweep(
        Jump, UMDA, {"n_var": 10**7, "k": range(1, 1000)}, budget=10
    ),
    "their seeds": lambda: sweep(
        ICOP.random, DE, {"n_var": 1000, "n_seeds": 10_000, "seed": range(200)}, budget=10
    ),
    "new problems": lambda: extend_suite({}, HUGE, n_var=2),
    "bits of PBO": lambda: get_suite("pbo", n_var=10_000),
    "items": lambda: PermutationICOP.random(HUGE, 4),
    "items to evolve": lambda: evolve_icop(5000, 4, FDC, space="permutation"),
    "rotated variables": lambda: ICOP.random(10_000, 4, condition=10),
    "objectives": lambda: MultiObjectiveICOP.random(3, 4, n_obj=HUGE),
    "pieces": lambda: evolve_icop(3, 4, FDC, n_obj=2, n_pieces=HUGE),
    "points of a front": lambda: TWO.pareto_front(n_points=HUGE),
    "variables of ELA": lambda: ela_features(np.zeros((9, 500)), np.zeros(9)),
    "variables of a copy": lambda: fit_icop(np.zeros((9, 500)), np.zeros(9)),
    "budget of a copy": lambda: lookalike(SMALL, budget=HUGE),
    "population": lambda: PermutationGA(HUGE),
    "population of a line-up": lambda: lineup(f"type = 'de'\npop_size = {HUGE}"),
    "population times items": lambda: minimize(
        PermutationICOP.random(200, 2, seed=1), PermutationGA(10**6)
    ),
    "directions": lambda: small_study(TWO, lineup("type = 'moead'\npop_size = 100_000")),
    "runs": lambda: small_study(SMALL, runs=HUGE),
    "runs to discriminate": lambda: evolve_discriminating(DE(), DE(), n_var=2, runs=HUGE),
    "runs to confirm that": lambda: evolve_discriminating(DE(), DE(), n_var=2, test_runs=HUGE),
}


@pytest.mark.parametrize("size", CALLS)
def test_a_size_past_its_limit_is_refused_at_once(size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"limit|from [\d,]+ to [\d,]+|at most [\d,]+"):
            CALLS[size]()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
