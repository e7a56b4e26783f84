import json
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
from helpers import DATA, all_strings
from hypothesis import example, given
from hypothesis import strategies as st
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA
from pymoo.optimize import minimize

from icop_pymoo import ICOP, BinaryICOP, Jump, OnePlusOneEA
from icop_pymoo._numba.compiling import one_thread

METRICS = {
    "euclidean": lambda d: mpmath.sqrt(sum(x**2 for x in d)),
    "manhattan": sum,
    "chebyshev": max,
}


def equation_1(x, positions, values, power, metric="euclidean"):
    with mpmath.workdps(60):
        steps = [[abs(mpmath.mpf(a) - b) for a, b in zip(x, s, strict=True)] for s in positions]
        distances = [METRICS[metric](step) for step in steps]
        if 0 in distances:
            return values[distances.index(0)]
        weights = [d ** -mpmath.mpf(power) for d in distances]
        return float(mpmath.fdot(weights, values) / sum(weights))


def assert_accurate(found, exact, least):
    exact = np.asarray(exact)
    allowed = 1e-11 * (exact - least) + 2 * np.spacing(abs(exact)) + 1e-300
    assert (abs(found.ravel() - exact) <= allowed).all(), (found, exact)


@pytest.mark.parametrize("case", json.loads((DATA / "icop_values.json").read_text()))
def test_matches_120_digit_arithmetic_at_awkward_points(case):
    options = {key: case[key] for key in ("power", "xl", "xu")}
    problem = ICOP(case["positions"], case["values"], **options)
    assert_accurate(problem.evaluate(case["points"]), case["f"], min(case["values"]))


@example(seed=0, power=2, metric="euclidean", scale=1e-40, height=1)  # Four squares underflow.
@example(seed=0, power=2, metric="euclidean", scale=1e39, height=1e90)  # They overflow.
@example(seed=0, power=3.5, metric="euclidean", scale=1e-200, height=1e90)
@given(
    seed=st.integers(0, 1000),
    power=st.sampled_from([0.01, 0.5, 1, 2, 3, 7, 16]) | st.floats(0.05, 300),
    metric=st.sampled_from(list(METRICS)),
    scale=st.sampled_from([1e-200, 1e-60, 1e-3, 1, 1e4, 1e90]),
    height=st.sampled_from([1e-150, 1, 1e90]),
)
def test_is_accurate_for_any_power_metric_and_scale(seed, power, metric, scale, height):
    rng = np.random.default_rng(seed)
    positions, values = rng.random((5, 3)) * scale, rng.random(5) * height
    positions[0] = values[0] = 0
    X = np.vstack([rng.random((3, 3)), [[1e-9, 0, 1e-10], [1e-100, 0, 0], [-1e9, 0, 0]]]) * scale
    problem = ICOP(positions, values, power=power, xu=scale, metric=metric)
    exact = [equation_1(x, positions.tolist(), values.tolist(), power, metric) for x in X.tolist()]
    assert_accurate(problem.evaluate(X), exact, 0)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("power", [2, 3, 2.7, 400])
def test_a_point_gets_the_same_bits_in_any_batch(metric, power):
    problem = ICOP.random(7, 40, seed=1, power=power, metric=metric)
    X = np.vstack([problem.positions, np.random.default_rng(0).random((61, 7))])
    F = problem.evaluate(X)[:, 0]
    assert np.array_equal(F[:40], problem.values)
    assert problem.values.min() <= F.min() and F.max() <= problem.values.max()
    assert np.array_equal(F, [problem.evaluate(x)[0] for x in X])
    assert np.array_equal(F[::-1], problem.evaluate(np.asfortranarray(X[::-1]))[:, 0])


def test_threads_change_no_bit():
    problem, X = ICOP.random(10, 100, seed=1), np.random.default_rng(0).random((50_001, 10))
    with one_thread():
        alone = problem.evaluate(X)
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(F, alone) for F in pool.map(problem.evaluate, [X] * 3))


def test_no_array_of_points_by_seeds_is_made():
    problem, X = ICOP.random(2, 1000, seed=1), np.random.default_rng(0).random((20_000, 2))
    problem.evaluate(X[:1])
    tracemalloc.start()
    problem.evaluate(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.02 * 20_000 * 1000 * 8


@pytest.mark.parametrize("metric", [*METRICS, lambda a, b: abs(a - b).sum()])
@pytest.mark.parametrize("point", [[np.nan, 0.0], [0.0, np.nan], [np.inf, 0.0]])
def test_a_nan_point_gives_nan(metric, point):
    assert np.isnan(ICOP([[0, 0], [1, 1]], [0, 1], metric=metric).evaluate(point)[0])


def test_the_optima_are_the_seeds_of_least_value_and_cannot_be_changed():
    positions = np.array([[0.0], [0.5], [1.0]])
    problem = pickle.loads(pickle.dumps(ICOP(positions, [1, 2, 1])))
    problem.pareto_set()[:] = problem.pareto_front()[:] = positions[:] = 9
    assert problem.pareto_set().tolist() == [[0], [1]]
    assert problem.pareto_front().tolist() == [[1]]
    with pytest.raises(ValueError, match="read-only"):
        problem.values[0] = 0
    with pytest.raises(AttributeError):
        problem.power = 3


def test_a_callable_metric_evaluates_but_is_not_saved(tmp_path):
    named = ICOP.random(3, 6, seed=1, metric="manhattan")
    own = ICOP(named.positions, named.values, metric=lambda a, b: abs(a - b).sum())
    X = np.random.default_rng(0).random((9, 3))
    np.testing.assert_allclose(own.evaluate(X), named.evaluate(X), rtol=1e-13)
    with pytest.raises(ValueError, match="callable metric"):
        own.save(tmp_path / "p.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("power", [1, 2, 2.5, 900])
def test_binary_icop_uses_hamming_distance(power):
    problem, X = BinaryICOP.random(6, 9, seed=1, power=power), all_strings(6)
    seeds, values = problem.positions.astype(int).tolist(), problem.values.tolist()
    exact = [equation_1(x, seeds, values, power, "manhattan") for x in X.astype(int).tolist()]
    assert_accurate(problem.evaluate(X), exact, min(values))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": [[0, np.nan], [1, 1]]}, "row 0 holds NaN"),
        ({"values": [0, np.inf]}, "row 1 holds NaN or infinity"),
        ({"positions": [[0.0, 0], [-0.0, 0]]}, "rows 0 and 1"),
        ({"positions": [[0, 0], [1, 2]]}, "row 1 .* outside the box"),
        ({"positions": [[0, 0], [1]]}, "rectangular"),
        ({"values": [0, 1, 2]}, "one value for each seed"),
        ({"power": 0}, "power must be positive"),
        ({"metric": "cosine"}, "euclidean, manhattan, chebyshev"),
        ({"metric": lambda a, b: 0.0}, "zero from a seed to itself"),
        ({"metric": lambda a, b: -1.0}, "at least 0"),
        ({"xl": [0, 0, 0]}, "one number or 2"),
        ({"xl": 1}, "below xu"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        ICOP(**{"positions": [[0, 0], [1, 1]], "values": [0, 1], **arguments})


def test_a_list_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="2 variables"):
        ICOP.random(2, 3, seed=1).evaluate([0.1, 0.2, 0.3])


@pytest.mark.parametrize(
    "problem",
    [
        ICOP.random(3, 9, seed=1, power=2.7, xl=[-1, 0, 5], xu=7.1, metric="chebyshev"),
        BinaryICOP.random(20, 5, seed=1),
        Jump(20, 3, seed=1),
    ],
    ids=type,
)
def test_a_file_reloads_to_the_same_bits(problem, tmp_path):
    problem.save(path := tmp_path / "p.json")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b",", b",\r\n"))
    X = np.random.default_rng(0).integers(0, 2, (20, problem.n_var))
    loaded = type(problem).load(path)
    assert loaded.settings() == problem.settings()
    assert np.array_equal(loaded.evaluate(X), problem.evaluate(X))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:50], "truncated"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[]", "not an icop_pymoo problem"),
        (lambda text: text.replace('"version":1', '"version":2'), "upgrade"),
        (lambda text: text.replace('"power":2.0,', ""), "'power' is missing"),
        (lambda text: text.replace('"ICOP"', '"os.system"'), "of type 'os.system'"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(damage, message, tmp_path):
    ICOP.random(2, 3, seed=1).save(path := tmp_path / "p.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=message):
        ICOP.load(path)


def test_an_algorithm_with_the_problems_seed_does_not_start_on_its_optimum():
    cases = [
        (ICOP.random(10, 20, seed=1), DE()),
        (BinaryICOP.random(100, 20, seed=1), BGA()),
        (Jump(100, 1, seed=1), OnePlusOneEA()),
    ]
    for problem, algorithm in cases:
        X = minimize(problem, algorithm, ("n_gen", 1), seed=1).pop.get("X")
        special = getattr(problem, "positions", None)
        special = problem.mask[None] if special is None else special
        assert not (X[:, None] == special).all(axis=2).any()


@pytest.mark.parametrize("cls", [ICOP, BinaryICOP])
@pytest.mark.parametrize("power", [20, 900])
def test_only_seeds_reach_the_least_value(cls, power):
    problem = cls([[0] * 100, [1] * 100], [0.3, 1.0], power=power)
    assert (problem.evaluate(np.eye(100)) > 0.3).all()


def test_the_kernel_never_gets_the_wrong_width():
    with pytest.raises(ValueError, match="5 variables"):
        ICOP.random(5, 3, seed=1).do(np.zeros((2, 3)), ["F"])
