"""The PBO suite against ioh itself, and its optima against brute force."""

import itertools
import pickle

import ioh
import numpy as np
import pytest
from pymoo.optimize import minimize

from icop_pymoo import CompactGA, OnePlusOneEA, Suite, compare, get_suite, known_optimum
from icop_pymoo.problems.external import pbo
from icop_pymoo.problems.external.pbo import PBO

INSTANCES = [1, 2, 51, 101]  # plain, flipped, reordered, and only rescaled


def fitness(function, instance, X):
    rows = X if isinstance(X, list) else X.astype(int).tolist()
    inner = ioh.get_problem(function, instance, len(rows[0]), ioh.ProblemClass.PBO)
    return np.array(inner(rows))


def as_set(points):
    return set(map(bytes, np.array(points, dtype=np.uint8, order="C")))


@pytest.mark.parametrize("n_var", [4, 7, 9, 10, 11, 13, 14, 16])
def test_optima_equal_brute_force_by_either_method(n_var):
    rows = list(itertools.product([0, 1], repeat=n_var))
    X = np.array(rows)
    instances = INSTANCES if n_var < 13 else [52]
    functions = range(1, 26) if n_var < 14 else range(20, 25)  # whose structure needs the room
    for function, instance in itertools.product(functions, instances):
        if not pbo.exists(function, n_var):
            continue
        F = -fitness(function, instance, rows)
        optima = as_set(X[F.min() + 1e-9 >= F])
        found = known_optimum(PBO(function, instance, n_var))
        assert (found.value, as_set(found.points)) == (F.min(), optima)
        if function == 23 and n_var < 16:  # Boards so small have no solution.
            continue
        rule = pbo.optimum_by_structure(function, instance, n_var)
        assert (rule.value is None) == (function in (18, 25))
        assert rule.value in (None, pytest.approx(F.min(), abs=1e-9)), (function, instance)
        assert rule.points is None or as_set(rule.points) == optima, (function, instance)


def test_at_a_usual_size_the_optima_have_their_textbook_values():
    suite = get_suite("pbo", n_var=100, instances=1)
    values = [known_optimum(problem).value for problem in suite.values()]
    assert len(values) == 25 and values[:3] == [-100, -100, -5050]
    assert values[17:] == [None, -100, -200, -300, -50, -10, -20, None]


@pytest.mark.parametrize("n_var", [23, 36])
@pytest.mark.filterwarnings("ignore:PBO's f21")
def test_no_local_search_beats_an_optimum_of_a_larger_size(n_var):
    suite = get_suite("pbo", n_var=n_var, instances=[53])
    rng = np.random.default_rng(1)
    for problem in suite.values():
        if (optimum := known_optimum(problem).value) is None:
            assert problem.function in (18, 25)
            continue
        x = rng.random(n_var) < 0.5
        for _ in range(60):
            X = x ^ (rng.random((40, n_var)) < 2 / n_var)
            x = X[(F := problem.evaluate(X)).argmin()]
            assert F.min() >= optimum - 1e-9


def test_f_is_minus_iohs_value_also_after_storing(tmp_path):
    suite, X = get_suite("pbo", n_var=25, instances=[3]), np.eye(25, dtype=bool)
    suite.save(tmp_path / "s.json")
    for problem in Suite.load(tmp_path / "s.json").values():
        F = pickle.loads(pickle.dumps(problem)).evaluate(X)[:, 0]
        assert np.array_equal(F, -fitness(problem.function, 3, X))


def test_runs_hit_and_instances_share_a_block():
    suite = get_suite("pbo", n_var=9, instances=2).filter(lambda _, p: p.function in (1, 22))
    algorithms = {"EA": OnePlusOneEA(), "cGA": CompactGA()}
    results = compare(suite, algorithms, budget=5000, runs=2, n_jobs=1)
    assert set(results.runs.status) == {"hit"} and results.overall().n_blocks == 2
    assert minimize(PBO(1, 2, 30), CompactGA(), seed=1).success


def test_bad_requests():
    with pytest.warns(UserWarning, match="f21 and f23 are left out.*16 or 25"):
        assert len(get_suite("pbo", n_var=20, instances=1)) == 23
    with pytest.raises(ValueError, match="at most 2,500"):
        get_suite("pbo", n_var=2501)
    with pytest.raises(ValueError, match="only bits"):
        PBO(1, 1, 4).evaluate([0.5, 1, 0, 0])


def trap(ones, size):
    return 1.0 if ones == size else (size - 1 - ones) / size


@pytest.mark.parametrize("n", [n for n in (*range(17, 90), 256, 1024) if n % 5])
def test_the_traps_optimum_equals_dynamic_programming(n):
    """ioh's last, short block overlaps the others. The state is the number of ones in it."""
    starts, tail, rest = range(0, n - n % 5, 5), 4 * (n // 5), n % 5
    x = np.random.default_rng(n).integers(0, 2, n)
    formula = sum(trap(x[i : i + 5].sum(), 5) for i in starts) + trap(x[tail:].sum(), rest)
    assert fitness(24, 1, x[None]) == pytest.approx(formula)
    best = dict.fromkeys(range(rest + 1), 0.0)
    for start in starts:
        inside, before, best = int(np.clip(start + 5 - tail, 0, 5)), best, {}
        for ones, a, b in itertools.product(before, range(inside + 1), range(6 - inside)):
            best[ones + a] = max(best.get(ones + a, -np.inf), before[ones] + trap(a + b, 5))
    exact = max(value + trap(ones, rest) for ones, value in best.items())
    assert known_optimum(PBO(24, 1, n)).value == pytest.approx(-exact, abs=1e-9)
