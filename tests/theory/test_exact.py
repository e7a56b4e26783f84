import itertools
import math
from copy import deepcopy
from functools import partial

import mpmath
import numpy as np
import pytest
from helpers import all_strings, exact_runtimes, z_score
from pymoo.optimize import minimize

from icop_pymoo import (
    UMDA,
    Cliff,
    CompactGA,
    Jump,
    LeadingOnes,
    OneMax,
    OnePlusOneEA,
    Plateau,
    Unitation,
    expected_drift,
    expected_runtime,
    lemma1_bound,
    optimum_probability,
    rise_probability,
)
from icop_pymoo.theory import runtime


@pytest.mark.parametrize(("n", "k", "mu", "evaluations", "iterations"), exact_runtimes())
def test_the_reference_runtimes(n, k, mu, evaluations, iterations, monkeypatch):
    pair = Jump(n, k), CompactGA(mu)
    chain = runtime.cga_chain(*pair)  # It is slow to build, and the same for both units.
    monkeypatch.setattr(runtime, "cga_chain", lambda *pair: deepcopy(chain))
    assert expected_runtime(*pair) == pytest.approx(evaluations, abs=1e-8)
    assert expected_runtime(*pair, unit="iterations") == pytest.approx(iterations, abs=1e-8)


@pytest.mark.parametrize(
    ("problem", "make"),
    [
        (
            Cliff(5, 2, seed=1),
            partial(CompactGA, 5, borders=0.1, initial_frequencies=[0.1, 0.3, 0.5, 0.9, 0.9]),
        ),
        (Unitation([3, 0, 1, 2, 0, 3], seed=2), partial(CompactGA, 10 / 3)),
        (Jump(6, 2), OnePlusOneEA),
        (Plateau(8, 3, seed=1), partial(OnePlusOneEA, beta=1.5)),
        (
            OneMax(2),
            partial(OnePlusOneEA, 0.3),
        ),  # where the first point and idle offspring weigh most
    ],
)
def test_simulation_agrees(problem, make):
    runs = (minimize(problem, make(), seed=s, copy_algorithm=False) for s in range(1500))
    times = [run.data["hit_evaluation"] for run in runs]
    assert abs(z_score(times, expected_runtime(problem, make()))) < 4


def test_the_ea_equals_80_digit_arithmetic_at_1e30():
    n, problem = 30, Jump(30, 21)
    with mpmath.workdps(80):
        p, A = mpmath.mpf(1) / n, mpmath.zeros(n)
        for i, gained, lost in itertools.product(range(n), range(n + 1), range(n)):
            j = i + gained - lost
            if lost <= i and gained <= n - i and problem.values[j] >= problem.values[i]:
                flips = gained + lost
                chance = (
                    math.comb(n - i, gained)
                    * math.comb(i, lost)
                    * p**flips
                    * (1 - p) ** (n - flips)
                )
                A[i, i] += chance
                if j < n:
                    A[i, j] -= chance
        times = mpmath.lu_solve(A, [1] * n)
        exact = 1 + sum(math.comb(n, i) * times[i] for i in range(n)) / 2**n
    assert exact > 1e30
    assert expected_runtime(problem, OnePlusOneEA()) == pytest.approx(float(exact), rel=1e-11)


def test_the_ea_at_n_1000_waits_for_the_jump():
    waiting = 1000.0**10 / (1 - 1 / 1000) ** 990
    assert expected_runtime(Jump(1000, 10), OnePlusOneEA()) == pytest.approx(waiting, rel=1e-9)


@pytest.mark.parametrize(
    ("problem", "algorithm", "message"),
    [
        (Jump(50, 3), CompactGA(), "too large"),
        (Jump(4, 2), CompactGA(1e9), "too large"),
        (Jump(10**5, 2), CompactGA(), "too large"),
        (Jump(1001, 3), OnePlusOneEA(), "limited to n <= 1,000"),
        (Jump(4, 2), CompactGA(4, borders=False), "infinite.*freeze"),
        (OneMax(4), OnePlusOneEA(1), "infinite"),
        (Jump(200, 150), OnePlusOneEA(), "beyond the range of a float"),
        (LeadingOnes(4), OnePlusOneEA(), "unitation"),
        (OneMax(4), UMDA(), "knows CompactGA and OnePlusOneEA"),
    ],
)
def test_what_cannot_be_computed_is_refused(problem, algorithm, message):
    with pytest.raises(ValueError, match=message):
        expected_runtime(problem, algorithm)


def test_one_step_equals_brute_force():
    problem, X = Unitation([1, 3, 3, 0, 3], seed=3), all_strings(4)
    f, mu = np.array([0.25, 0.4, 0.5, 0.7]), 6
    chance, fitness = np.where(X, f, 1 - f).prod(axis=1), problem.fitness(X)
    rise, drift = np.zeros(4), 0
    for i, j in itertools.product(range(16), repeat=2):
        step = (1.0 * X[i] - X[j]) * (1 if fitness[i] >= fitness[j] else -1)
        rise += chance[i] * chance[j] * (step > 0)
        drift += chance[i] * chance[j] * (f - (f + step / mu).clip(0.25, 0.75)).sum()
    assert rise_probability(problem, f) == pytest.approx(rise)
    assert expected_drift(problem, f, mu) == pytest.approx(drift)
    assert optimum_probability(problem, f) == pytest.approx(chance[fitness == 3].sum())


def test_the_second_example_of_section_4():
    assert rise_probability(OneMax(100), [0.5] + [0.01] * 99)[0] == pytest.approx(
        0.381721, abs=1e-6
    )


def test_optima_too_many_to_list_still_have_a_probability():
    problem = Unitation(np.arange(61) == 30)
    assert optimum_probability(problem, [0.5] * 60) == pytest.approx(math.comb(60, 30) / 2**60)


def test_lemma_1():
    assert lemma1_bound(20, 1e6) == pytest.approx((1.3**20, 1.0))
    assert lemma1_bound(30, 40) == pytest.approx((10, 20 * 0.75**30))
