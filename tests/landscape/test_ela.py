import json
from itertools import combinations

import numpy as np
import pytest
from helpers import DATA, Function, bowl
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from icop_pymoo import ICOP, Jump, Suite, ela_distance, ela_features, measure, plot_coverage
from icop_pymoo.landscape.base import Landscape
from icop_pymoo.landscape.ela.designs import Designs
from icop_pymoo.landscape.ela.measures import ELA, Novelty

QUAD = "ela_meta.quad_simple.adj_r2"


@pytest.mark.parametrize("case", json.loads((DATA / "ela_values.json").read_text()))
def test_the_features_equal_pflaccos(case):
    """The values are those of pflacco 1.2.2, on f scaled to [0, 1]."""
    assert ela_features(case["X"], case["f"]) == pytest.approx(case["features"], abs=1e-12)


def by_definition(X, f):
    n, f = len(f), (f - f.min()) / np.ptp(f)
    D = cdist(X, X) + np.diag(np.full(n, np.inf))
    to_better = np.where(f[None] < f[:, None], D, np.inf)
    best = f == 0
    values = [
        stats.skew(f) * (1 - 1 / n) ** 1.5,
        np.sort(f)[: round(0.1 * n)].std(ddof=1),
        D.min(axis=1).std() / np.where(best, D.min(axis=1), to_better.min(axis=1)).std(),
        np.corrcoef(f, np.bincount(to_better.argmin(axis=1)[~best], minlength=n))[0, 1],
    ]
    for columns in (list(X.T), [*X.T, *X.T**2]):
        for products in ([], [a * b for a, b in combinations(columns, 2)]):
            A = np.column_stack([np.ones(n), *columns, *products])
            left = np.var(f - A @ np.linalg.lstsq(A, f)[0]) / f.var()
            values.append(1 - left * (n - 1) / (n - A.shape[1]))
    return values


@settings(max_examples=25)
@given(st.integers(1, 4), st.integers(40, 99), st.sampled_from([3, 30, None]), st.integers(0, 99))
def test_they_match_the_definitions_with_ties_and_redundant_terms(n_var, n, levels, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((n, n_var))
    if levels:  # Ties in f and in distance; repeated points; with 3 levels, x**3 is redundant.
        X = np.floor(X * levels) / 32
        X[0] = 1 if levels > 3 else X[0]
    f = np.round(X.sum(axis=1) ** 2 + rng.random(n), 1 if levels else 15)
    with np.errstate(invalid="ignore"):
        expected = by_definition(X, f)
    np.testing.assert_allclose(list(ela_features(X, f).values()), expected, atol=1e-8)


def test_units_change_nothing_and_a_flat_sample_gives_nan():
    X = np.random.default_rng(0).random((100, 3))
    f = np.sin(9 * X).sum(axis=1)
    for factor in (1e-200, 1e200):
        scaled = ela_features(factor * (X + 1000), factor * f)
        assert scaled == pytest.approx(ela_features(X, f), abs=1e-9)
    assert np.isnan(list(ela_features(X, np.full(100, 0.1)).values())).all()


def test_points_along_a_narrow_valley_keep_their_digits():
    rng = np.random.default_rng(0)
    along, across = rng.random((2, 200))
    X = np.column_stack([along, along + 1e-4 * across])
    assert ela_features(X, across**2)["ela_meta.quad_w_interact.adj_r2"] > 1 - 1e-9


def test_a_design_is_a_latin_hypercube_of_250_points_per_variable():
    designs = Designs.draw(3, 1500, seed=1).designs
    assert len(designs) == 2 and not np.array_equal(designs[0].X, designs[1].X)
    for design in designs:
        assert (np.arange(750) == np.sort(np.floor(design.X * 750), axis=0).T).all()


def test_measure_needs_no_optimum_and_leaves_the_other_measures_alone():
    found = measure(Function(bowl), measures="ELA", n_samples=2000)
    assert list(found.values) == ["fdc", "il", "dm", *ELA]
    assert np.isnan(found.fdc) and found[QUAD] == pytest.approx(1)
    assert found.dm == measure(Function(bowl), n_samples=2000).dm
    assert measure(Function(bowl), measures=[QUAD], n_samples=2000)[QUAD] == found[QUAD]


def test_the_standard_error_is_the_spread_between_samples():
    problem, name = ICOP.random(2, 20, seed=1), "ela_distr.skewness"
    found = [measure(problem, measures=name, n_samples=4000, seed=seed) for seed in range(40)]
    stated = np.mean([each.stderr[name] for each in found])
    assert np.std([each[name] for each in found]) == pytest.approx(stated, rel=0.3)


def test_a_suite_is_tabled_and_projected():
    suite = Suite({f"p{i}": ICOP.random(2, 9, seed=i) for i in range(3)})
    with pytest.warns(UserWarning, match="'bits' has no ELA features.*real vectors"):
        table = (suite | {"bits": Jump(9, 2)}).features(measures="ela", n_samples=500)
    assert table.fdc["bits"] > 0.5 and np.isnan(table[QUAD]["bits"])
    distances = ela_distance(table[:3], table[:3], n_var=2)
    assert distances[0, 1] == pytest.approx(ela_distance(*table[:2].to_dict("records"), n_var=2))
    ax = plot_coverage({"mine": table}, measures="ela")
    drawn = ax.collections[0].get_offsets()
    assert np.allclose(cdist(drawn, drawn), distances)  # Three points lie in a plane.
    assert "bits" in ax.get_xlabel()
    with pytest.raises(ValueError, match='measures="ela"'):
        plot_coverage(table.drop(columns=QUAD), measures="ela")


def test_the_distance_divides_by_the_published_ranges():
    zero = dict.fromkeys(ELA, 0.0)
    other = {**zero, "ela_distr.skewness": 28.3491, "nbc.nn_nb.sd_ratio": 0.4981}
    assert ela_distance(zero, other, n_var=20) == pytest.approx(2**0.5)


@pytest.mark.parametrize("each", [*ELA.values(), Novelty(np.eye(3, 8), 2)], ids=lambda m: m.name)
def test_a_stand_in_has_the_right_gradient_and_nears_the_feature(each):
    points = Designs.draw(2, 1000, seed=1)
    z = ICOP.random(2, 20, seed=1, ruggedness=0.3).evaluate(points.X)[:, 0]
    smooth = each.smooth_on(points)
    for h in 1e-9 * np.random.default_rng(0).standard_normal((3, len(z))):
        change = smooth(z + h, z, 0.3).value - smooth(z - h, z, 0.3).value
        assert 2 * smooth(z, z, 0.3).by_z @ h == pytest.approx(change, rel=1e-4, abs=0)
    assert smooth(z, z, 0.01).value == pytest.approx(each.of(Landscape(points, z, None)), abs=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ela_features(np.eye(56, 5), range(56)), "at least 57 points.*quad_w_interact"),
        (lambda: ela_features(np.eye(14, 1), range(14)), "at least 15 points.*best tenth"),
        (lambda: ela_features(np.eye(99, 2), [np.nan] * 99), "f must be finite"),
        (lambda: measure(ICOP.random(51, 2), measures="ela"), "at most 50"),
        (lambda: measure(Jump(9, 2), measures="ela"), "real vectors, not bit strings"),
        (lambda: measure(ICOP.random(2, 2), measures="elas"), "did you mean 'ela'"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
