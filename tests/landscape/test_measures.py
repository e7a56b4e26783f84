import numpy as np
import pytest
from helpers import Function, bowl
from hypothesis import given
from hypothesis import strategies as st
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.problems import get_problem
from scipy.spatial.distance import cdist, pdist

from icop_pymoo import (
    ICOP,
    Jump,
    Measure,
    OneMax,
    dispersion_metric,
    fitness_distance_correlation,
    information_landscape,
    measure,
)
from icop_pymoo.spaces.box import mean_distance_in_cube


@given(
    seed=st.integers(0, 10**6),
    m=st.integers(20, 90),
    n_optima=st.integers(1, 3),
    levels=st.sampled_from([2, 5, 10**6]),
    kind=st.sampled_from(["real", "grid", "bits"]),
)
def test_the_measures_equal_brute_force(seed, m, n_optima, levels, kind):
    rng = np.random.default_rng(seed)
    X = rng.random((m + n_optima, 19 if kind == "bits" else 3))
    X = {"real": X, "grid": np.floor(3 * X), "bits": X < 0.5}[kind]
    X, optima, f = X[:m], X[m:], rng.integers(0, levels, m).astype(float)
    metric = "hamming" if kind == "bits" else "euclidean"
    d = cdist(X, optima, metric).min(axis=1)
    before = X.copy(), f.copy()

    def scores(v):
        return ((v[:, None] < v) + 0.5 * (v[:, None] == v))[np.triu_indices(m, 1)]

    best = np.argsort(f, kind="stable")[: m // 10]
    dm = pdist(X, metric).mean() - pdist(X[best], metric).mean()
    assert fitness_distance_correlation(X, f, optima) == pytest.approx(np.corrcoef(f, d)[0, 1])
    assert information_landscape(X, f, optima) == pytest.approx(abs(scores(f) - scores(d)).mean())
    assert dispersion_metric(X, f) == pytest.approx(dm, abs=1e-12)
    assert np.array_equal(X, before[0]) and np.array_equal(f, before[1])


def test_a_flat_sample():
    found = measure(Function(lambda X: np.full(len(X), 0.1), at=[0.5] * 3), n_samples=500)
    assert np.isnan(found.fdc) and found.il == 0.5


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_fdc_does_not_depend_on_the_scale_of_f(scale, offset):
    X, at = np.random.default_rng(0).random((200, 3)), [[0.3] * 3]
    expected = fitness_distance_correlation(X, bowl(X), at)
    assert fitness_distance_correlation(X, bowl(X) * scale + offset, at) == pytest.approx(expected)


def test_the_box_is_scaled_to_the_unit_cube():
    xl, xu = np.array([-5, 0, 100.0]), np.array([5, 0.01, 900])
    stretched = Function(
        lambda X: bowl((X - xl) / (xu - xl)), xl=xl, xu=xu, at=xl + 0.3 * (xu - xl)
    )
    expected = measure(Function(bowl, at=[0.3] * 3), n_samples=999).values
    assert measure(stretched, n_samples=999).values == pytest.approx(expected)


def test_standard_errors_match_the_spread_over_seeds():
    found = [measure(ICOP.random(5, 20, seed=1), n_samples=2048, seed=s) for s in range(50)]
    for name in ("fdc", "il", "dm"):
        stated = np.mean([each.stderr[name] for each in found])
        assert 0.65 < np.std([each[name] for each in found], ddof=1) / stated < 1.4


def test_an_unknown_optimum_gives_nan_unless_the_best_point_is_asked_for():
    unknown, best = measure(Function(bowl)), measure(Function(bowl), optima="best")
    assert np.isnan([unknown.fdc, unknown.il]).all() and unknown.dm > 0.3
    assert best.fdc > 0.9 and best.optimum == "best" and "best" in repr(best)


def test_wrong_optima_are_caught_and_pymoos_are_mended():
    with pytest.raises(ValueError, match=r"pareto_front\(\) says 0"):
        measure(Function(bowl, optimum=0.0, at=[0.4] * 3))
    with pytest.raises(ValueError, match="a sampled point"):
        measure(Function(bowl, optimum=0.03, at=[0.4] * 3))
    assert measure(get_problem("himmelblau")).fdc > 0.7
    assert measure(get_problem("schwefel")).optimum == "known"


def test_jump_measures_like_onemax_and_says_so():
    assert measure(Jump(50, 5)).values == pytest.approx(measure(OneMax(50)).values)
    assert "Jump measures like OneMax" in repr(measure(Jump(50, 5)))


def test_a_users_measure():
    mean = Measure("mean", lambda X, f: f.mean(), (0, 3))
    assert measure(Function(bowl), measures=[mean]).mean == pytest.approx(0.37, abs=1e-3)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (Function(bowl, xu=None), "finite xl and xu"),
        (Function(lambda X: np.where(X[:, 0] > 0.9, np.nan, 1)), "NaN"),
        (get_problem("zdt1"), "single-objective"),
    ],
)
def test_what_cannot_be_measured_is_refused(problem, message):
    with pytest.raises(ValueError, match=message):
        measure(problem)


def test_equal_distances_tie_on_an_integer_grid():
    sphere = Function(lambda X: (X**2).sum(axis=1), n_var=2, xl=-3, xu=3, vtype=int, at=[0, 0])
    assert measure(sphere, n_samples=2000).il == 0


def test_optima_are_checked_against_the_box_and_the_sample():
    with pytest.raises(ValueError, match="inside the problem's box"):
        measure(Function(bowl), optima=[50, 50, 50])
    with pytest.raises(ValueError, match="outside its space"):
        measure(Function(bowl, xl=0.6, at=[0.3] * 3))
    with pytest.warns(UserWarning, match="better than the given optima"):
        measure(Function(bowl), optima=[0, 0, 0])


def test_a_wrapper_that_drops_the_constraints_is_measured():
    wrapped = ConstraintsAsPenalty(get_problem("g6"), penalty=0.0)
    assert measure(wrapped, n_samples=200).dm == measure(get_problem("g6"), n_samples=200).dm


def test_the_mean_distance_in_a_cube():
    square = (2 + 2**0.5 + 5 * np.arcsinh(1)) / 15
    assert mean_distance_in_cube(2) == pytest.approx(square, rel=1e-11)
    n = 10_000  # The squared distance has the mean n / 6 and the variance 7 n / 180.
    assert mean_distance_in_cube(n) == pytest.approx((n / 6) ** 0.5 * (1 - 7 / 40 / n), rel=1e-8)
