import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.soo.nonconvex.de import DE
from scipy.spatial.distance import pdist
from scipy.stats import qmc, spearmanr

from icop_pymoo import (
    ICOP,
    FittedICOP,
    Suite,
    compare,
    ela_distance,
    ela_features,
    fit_icop,
    plot_landscape,
    plot_lookalike,
)
from icop_pymoo.lookalikes.fitting import stages
from icop_pymoo.problems.external.ioh_problem import BBOB

XL, XU = np.array([1e-6, -4e5, 20]), np.array([3e-6, 4e5, 30])
CENTRE = np.array([0.3, 0.6, 0.45])
AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]


def ellipsoid(X):
    """Of condition 100, in variables of very different scales."""
    return 5000 + 40 * (((X - XL) / (XU - XL) - CENTRE) @ AXES) ** 2 @ [1, 10, 100]


def points(size, seed=1):
    return np.random.default_rng(seed).uniform(XL, XU, (size, 3))


def small(size=40):
    X = np.random.default_rng(1).random((size, 2))
    return X, ((X - 0.4) ** 2) @ [1, 3]


@pytest.fixture(scope="module")
def copy():
    return fit_icop(X := points(500), ellipsoid(X), xl=XL, xu=XU, seed=1)


@pytest.fixture(scope="module")
def small_copy():
    return fit_icop(*small(), seed=1)


def test_an_ellipsoid_is_recovered_in_its_own_box_and_units(copy):
    problem, X = copy.problem, points(300, seed=2)
    assert "Condition" in plot_landscape(problem, resolution=5).get_title()
    assert isinstance(problem, FittedICOP)
    assert np.array_equal([problem.xl, problem.xu], [XL, XU])
    assert problem.evaluate(X)[:, 0] - 5000 == pytest.approx(ellipsoid(X) - 5000, rel=0.05, abs=1)
    assert (problem.pareto_set()[0] - XL) / (XU - XL) == pytest.approx(CENTRE, abs=0.01)
    assert problem.condition == pytest.approx(100, rel=0.1)
    assert (problem.ruggedness, len(problem.positions), copy.n_eval) == (0, 1, 500)
    assert "closely" in copy.message
    assert "optimum is not an estimate" in copy.message


def test_held_out_points_play_no_part():
    X, f = small(150)
    first = fit_icop(X, f, seed=3)
    f[first.held_out] = np.random.default_rng(1).normal(0, 100, len(first.held_out))
    second = fit_icop(X, f, seed=3)
    assert second.problem.settings() == first.problem.settings()
    values = second.problem.evaluate(X[second.held_out])[:, 0]
    assert second.agreement == pytest.approx(spearmanr(values, f[second.held_out]).statistic)
    assert second.agreement < 0.5 < 0.99 < first.agreement


def test_noise_has_no_trend_even_if_its_points_are_repeated():
    rng = np.random.default_rng(2)
    X, f = rng.random((100, 2)), rng.random(100)
    result = fit_icop(np.tile(X, (4, 1)), np.tile(f, 4), seed=1)
    assert result.message.startswith("No trend was found")
    assert "in 300 rows" in result.message
    assert result.problem.settings() == fit_icop(X, f, seed=1).problem.settings()


def test_a_seed_fixes_the_copy_and_the_input_stays_as_it_was():
    X, f = small()
    state = np.random.get_state()[1].copy()
    first = fit_icop(X, f, seed=None)
    assert (
        fit_icop(X.tolist(), f[:, None], seed=first.seed).problem.settings()
        == first.problem.settings()
    )
    assert np.array_equal(state, np.random.get_state()[1])
    assert np.array_equal(np.column_stack([X, f]), np.column_stack(small()))


def test_maximising_fits_the_negated_values(small_copy):
    X, f = small()
    result = fit_icop(X, -f, maximise=True, seed=1)
    assert result.problem.settings() == small_copy.problem.settings()
    assert "negated" in result.message


@pytest.mark.parametrize(("function", "rugged"), [(8, False), (13, False), (24, True)])
def test_a_copy_of_bbob_has_its_features(function, rugged):
    original = BBOB(function, 11, 3)
    X, *fresh = (qmc.LatinHypercube(3, rng=seed).random(750) * 10 - 5 for seed in range(6))
    problem = fit_icop(X, original.evaluate(X), xl=-5, xu=5, seed=1).problem
    a, b = (
        pd.DataFrame([ela_features(X, each.evaluate(X)[:, 0]) for X in fresh]).median()
        for each in (original, problem)
    )
    assert ela_distance(a, b, n_var=3) < 0.13
    assert (problem.ruggedness > 0) == rugged
    correlation = spearmanr(original.evaluate(fresh[0]), problem.evaluate(fresh[0])).statistic
    assert correlation > (0.5 if rugged else 0.99)


def test_two_basins_need_a_decoy():
    X = np.random.default_rng(1).random((400, 2))
    f = ICOP([[0.2, 0.3], [0.8, 0.7], [0.8, 0.2], [0.3, 0.8]], [0, 0.2, 1, 0.6]).evaluate(X)
    result = fit_icop(X, f, xl=0, xu=1, seed=1)
    assert len(result.problem.positions) > 1
    assert result.problem.ruggedness == 0
    assert result.agreement > 0.97


def test_a_slope_has_its_optimum_in_the_corner():
    X = np.random.default_rng(1).random((200, 3))
    problem = fit_icop(X, X @ [1, -2, 3], xl=0, xu=1, seed=1).problem
    assert problem.pareto_set().tolist() == [[0, 1, 0]]


def test_a_large_table_is_thinned(monkeypatch):
    monkeypatch.setattr(stages, "_MOST_POINTS", 500)
    result = fit_icop(*small(20_000), seed=1)
    assert (result.n_eval, len(result.held_out)) == (20_000, 3000)
    assert result.agreement > 0.999


def test_failed_evaluations_are_left_out_and_counted(small_copy):
    X, f = small()
    more_X, more_f = [[0.5, 0.5]] * 4 + [[None, 0.5]], [np.nan, -np.inf, None, "", 1.0]
    result = fit_icop([*more_X, *X.tolist()], [*more_f, *f], seed=1)
    assert "left out 5 failed evaluations of 45" in result.message
    assert result.problem.settings() == small_copy.problem.settings()


@pytest.mark.parametrize("bounds", [{}, {"xl": [0, 7, 0], "xu": [1, 7, 1]}, {"xl": 0, "xu": 9}])
def test_a_constant_column_is_ignored(bounds):
    X, f = small(60)
    table = pd.DataFrame({"a": X[:, 0], "b": 7, "c": X[:, 1]})
    result = fit_icop(table, f, seed=1, **bounds)
    assert result.agreement > 0.95
    assert "ignores column 'b'" in result.message
    for problem in (result.problem, *result.variants(2).values()):
        assert problem.xl[1] < 7 < problem.xu[1]
        assert np.array_equal(problem.evaluate(table), problem.evaluate(table.assign(b=8)))


@pytest.mark.parametrize(
    "change",
    [
        np.round,
        lambda f: f > 0.05,
        lambda f: f + 1e10 * (f > 1),
        lambda f: 1e9 + f,
        lambda f: 1e-200 * f,
    ],
    ids=["steps", "two values", "penalty", "offset", "tiny"],
)
def test_awkward_values_give_a_finite_copy(change):
    X, f = small(130)
    values = change(f) * 1.0
    result = fit_icop(X, values, seed=1)
    assert np.isfinite(fitted := result.problem.evaluate(X)[:, 0]).all()
    assert spearmanr(fitted, values).statistic > 0.9 * spearmanr(f, values).statistic


@pytest.mark.parametrize(
    ("n_var", "size", "seed"), [(2, 30, 0), (2, 30, 2), (2, 500, 1), (5, 1250, 0)]
)
def test_a_jump_to_a_penalty_spares_the_order_of_the_other_points(n_var, size, seed):
    X = np.random.default_rng(seed).uniform(-5, 5, (size + 500, n_var))
    f = np.where(X[:, 0] > 2, 1e10, ((X - 1) ** 2).sum(axis=1))
    problem = fit_icop(X[:size], f[:size], xl=-5, xu=5, seed=seed).problem
    assert spearmanr(problem.evaluate(X[size:])[:, 0], f[size:]).statistic > (
        0.95 if size > 30 else 0.6
    )


def test_values_that_differ_only_where_they_are_held_out_are_refused(small_copy):
    X, row = small_copy.X, small_copy.held_out[0]
    with pytest.raises(ValueError, match="nothing to fit"):
        fit_icop(X, np.arange(40) == row, seed=1)


def test_the_agreement_of_a_log_is_about_the_box():
    """The search ends in a smooth bowl, and outside that the values are noise."""
    rng = np.random.default_rng(1)
    X = np.vstack([rng.random((30, 2)), rng.normal(0.5, 0.01, (150, 2))])
    f = np.append(1 + rng.random(30), ((X[30:] - 0.5) ** 2).sum(axis=1))
    result = fit_icop(X, f, xl=0, xu=1, seed=1)
    assert np.mean(result.held_out < 30) > 0.5
    assert "closely" not in result.message


def test_labelled_bounds_go_to_their_columns():
    X, f = small()
    table, upper = pd.DataFrame(X, columns=["a", "b"]), pd.Series({"b": 2, "a": 1})
    problem = fit_icop(table, f, xl=[None, -1], xu=upper, seed=1).problem
    assert problem.xu.tolist() == [1, 2]
    assert problem.xl.tolist() == [X[:, 0].min(), -1]
    with pytest.raises(ValueError, match="labels of xu"):
        fit_icop(table, f, xu=upper.rename({"a": "c"}))
    with pytest.raises(ValueError, match="'b' is also a column"):
        fit_icop(table, table["b"])


def with_cell(row, column, cell):
    table = np.column_stack(small()).astype(object)
    table[row, column] = cell
    return table[:, :2], table[:, 2]


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (small(19), {}, "too few rows.* 20 distinct points, and there are 19 rows"),
        (
            with_cell(slice(5, None), 1, None),
            {},
            "35 of them with a missing value .most often in column 1",
        ),
        ((np.ones((40, 2)), small()[1]), {}, "39 of them repeating a point"),
        ((small()[0], np.full(40, 2.5)), {}, "f is 2.5 at every point"),
        (with_cell(7, 1, "abc"), {}, "row 7 of column 1 holds 'abc'"),
        (with_cell(8, 2, 2j), {}, "row 8 of f holds 2j"),
        (with_cell(9, 2, 1e308), {}, "row 9 of f is 1e.308.*make it NaN"),
        (with_cell(3, 0, 1.5), {"xl": 0, "xu": 1}, "row 3 of column 0 is 1.5, outside"),
        (small(), {"xl": 1, "xu": 0}, "column 0, 1, is above its upper"),
        (small(), {"xl": [0, 0, 0]}, "one number or 2"),
        ((small()[0], small(39)[1]), {}, "each of the 40 rows"),
        ((small()[1], small()[1]), {}, "single variable as a column"),
        ((np.zeros((500, 101)), np.zeros(500)), {}, "at most 100"),
        ((np.zeros((250_001, 1)), np.zeros(250_001)), {}, "at most 250,000"),
        ((pd.DataFrame(small()[0]), pd.Series(small()[1]).sort_values()), {}, "different indices"),
    ],
)
def test_bad_samples_are_named(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        fit_icop(*arguments, **options)


def test_variants_keep_the_character_and_move_the_optimum(copy):
    variants, X = copy.variants(8), points(750, seed=3)
    optima = np.vstack([each.pareto_set() for each in (copy.problem, *variants.values())])
    assert pdist((optima - XL) / (XU - XL)).min() > 0.15
    for problem in variants.values():
        assert np.array_equal([problem.xl, problem.xu], [XL, XU])
        assert problem.condition == copy.problem.condition
        assert problem.evaluate(problem.pareto_set()) == copy.problem.pareto_front()
        assert 0.5 < np.median(problem.evaluate(X) - 5000) / np.median(ellipsoid(X) - 5000) < 2
    assert copy.variants(3).records() == variants.records()[:3]


def test_variants_of_an_optimum_in_a_corner_use_the_other_corners_first():
    X, _ = small(200)
    variants = fit_icop(X, X @ [1, 2], xl=0, xu=1, seed=1).variants(6)
    optima = [tuple(problem.pareto_set()[0]) for problem in variants.values()]
    assert set(optima[:3]) == {(0, 1), (1, 0), (1, 1)}
    assert len(set(optima)) == 6


def test_a_copy_and_its_variants_are_one_block_even_from_a_file(copy, small_copy, tmp_path):
    suite = copy.variants(2) | {"copy": copy.problem} | small_copy.variants(2)
    suite.save(tmp_path / "s.json")
    algorithms = {"a": DE(pop_size=10), "b": DE(pop_size=5)}
    results = compare(Suite.load(tmp_path / "s.json"), algorithms, budget=20, runs=1, n_jobs=1)
    assert sorted(results.overall().blocks.value_counts()) == [2, 3]


def test_the_plot_shows_the_held_out_points(copy):
    shown = plot_lookalike(copy).collections[0].get_offsets()
    X = copy.X[copy.held_out]
    assert np.array_equal(shown, np.column_stack([ellipsoid(X), copy.problem.evaluate(X)]))
