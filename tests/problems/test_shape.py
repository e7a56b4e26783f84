import json
import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from icop_pymoo import (
    ICOP,
    BinaryICOP,
    FittedICOP,
    MultiObjectiveICOP,
    PermutationICOP,
    SeedEvolution,
    Shape,
    Suite,
    plot_landscape,
)
from icop_pymoo.problems.base import point_function
from icop_pymoo.studies.identity.fingerprints.description import describe

FULL = {"condition": 1e3, "ruggedness": 0.4, "fade": 10, "weighted": True, "background": 2.0}


def exact(problem, x):
    with mpmath.workdps(50):
        n, rugged, width = problem.n_var, mpmath.mpf(problem.ruggedness), problem.xu - problem.xl
        a, k = rugged / 10 + 2 * rugged**8, 6 * 5**rugged
        stretch = [mpmath.mpf(problem.condition) ** (mpmath.mpf(i) / (n - 1)) - 1 for i in range(n)]
        w = []
        for seed, weight in zip(problem.positions, problem.weights, strict=True):
            step = [(mpmath.mpf(x[i]) - seed[i]) / width[i] for i in range(n)]
            z = [mpmath.fdot(row, step) for row in problem.rotation]
            h = [t**2 + a * mpmath.sinpi(k * t) ** 2 for t in z]
            e = mpmath.fdot(stretch, h)
            w.append(weight * (sum(h) + e / (1 + problem.fade * 6 * e / n)) ** (-problem.power / 2))
        w.append(mpmath.mpf(problem.background))
        return float(mpmath.fdot(w, [*problem.values, problem.values.max()]) / sum(w))


@settings(max_examples=40)
@given(
    n_var=st.integers(2, 5),
    condition=st.sampled_from([1.5, 100, 1e6]),
    ruggedness=st.sampled_from([0, 0.3, 1]),
    rotated=st.booleans(),
    fade=st.sampled_from([0, 10]),
    background=st.sampled_from([0, 3]),
    power=st.sampled_from([0.7, 2, 3.3, 9]),
    seed=st.integers(0, 1000),
)
def test_it_matches_50_digit_arithmetic_right_up_to_the_seeds(n_var, seed, **shape):
    box = {"xl": 1000, "xu": 1000 + 10.0 ** np.arange(n_var)}
    drawn = ICOP.random(n_var, 4, seed=seed, weighted=True, **box, **shape)
    problem = ICOP(**{**drawn.settings(), "values": [0, 0, 0.5, 1]})
    steps = np.random.default_rng(seed).standard_normal((8, n_var)) * (problem.xu - problem.xl)
    X = np.tile(problem.positions, (2, 1))
    X += steps * 10.0 ** -np.array([[11, 7, 9, 5, 2.9, 0, 2.5, 1]]).T
    np.testing.assert_allclose(problem.evaluate(X)[:, 0], [exact(problem, x) for x in X], rtol=1e-8)
    assert np.array_equal(problem.evaluate(problem.positions)[:, 0], problem.values)


def test_it_is_safe_at_any_scale():
    problem = ICOP([[0, 0], [1, 1]], [0, 1], power=0.5, condition=50, ruggedness=0.2, fade=3)
    f = problem.evaluate([[1e-300, 0], [1e200, 0], [np.nan, 0], [np.inf, 0]])[:, 0]
    assert f[0] == pytest.approx(exact(problem, [1e-300, 0]), rel=1e-11, abs=0)
    assert f[1] == pytest.approx(0.5) and np.isnan(f[2:]).all()
    steep = ICOP([[0, 0], [1, 1]], [0, 1], power=3000, condition=4)
    assert 0 < steep.evaluate([0.01, 0.01])[0] < 1e-300  # Only the seed itself is optimal.


@pytest.mark.parametrize("condition", [1, 30, 1e6])
@pytest.mark.parametrize("more", [{}, {"rotated": False, "ruggedness": 0.8}, FULL])
def test_the_hessian_has_the_condition_number_asked_for(condition, more):
    drawn = ICOP.random(4, 9, seed=2, xl=-5, xu=5, **{**more, "condition": condition})
    best = drawn.pareto_set()[0]  # Moved to the origin and to 0, tiny steps keep their digits.
    moved = {"positions": drawn.positions - best, "xl": -5 - best, "xu": 5 - best}
    problem = ICOP(**{**drawn.settings(), **moved, "values": drawn.values - drawn.values.min()})
    steps = 1e-11 * np.eye(4)
    hessian = np.array([problem.evaluate(h + steps) - problem.evaluate(h - steps) for h in steps])
    assert np.linalg.cond(hessian[..., 0]) == pytest.approx(condition, rel=1e-4)
    diagonal = np.allclose(hessian[..., 0] / hessian.max() * (1 - np.eye(4)), 0, atol=1e-6)
    assert diagonal == (condition == 1 or not problem.rotated)


def test_more_ruggedness_gives_more_local_minima():
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 300)] * 2), axis=-1).reshape(-1, 2)
    counts = []
    for ruggedness in (0, 0.15, 0.3, 0.5, 0.75, 1):
        f = ICOP.random(2, 6, seed=1, ruggedness=ruggedness).evaluate(grid).reshape(300, 300)
        counts.append((f == ndimage.minimum_filter(f, 3)).sum())
    assert (np.diff(counts) > 0).all() and counts[0] < 10 and counts[-1] > 500


def test_a_point_has_the_same_bits_on_every_route(tmp_path):
    problem, X = ICOP.random(5, 20, seed=1, **FULL), np.random.default_rng(0).random((37, 5))
    X[3] = problem.positions[0] + 1e-7
    f = problem.evaluate(X)[:, 0].tolist()
    assert [problem.evaluate(x)[0] for x in X] == f == [point_function(problem)(x) for x in X]
    problem.save(tmp_path / "p.json")
    Suite({"p": problem}).save(tmp_path / "s.json")
    copies = ICOP.load(tmp_path / "p.json"), Suite.load(tmp_path / "s.json")["p"]
    for copy in (*copies, pickle.loads(pickle.dumps(problem))):
        assert copy.evaluate(X)[:, 0].tolist() == f
        assert (copy.condition, copy.ruggedness, copy.rotated) == (1e3, 0.4, True)


def test_a_plain_icop_shows_no_trace_of_shapes():
    plain = ICOP.random(3, 5, seed=1)
    assert list(plain.settings()) == ["positions", "values", "power", "xl", "xu", "metric"]
    same = ICOP(**plain.settings(), condition=1, rotated=False, fade=5, weights=[1] * 5)
    assert json.dumps(same.settings()) == json.dumps(plain.settings())
    assert np.array_equal(ICOP.random(3, 5, seed=1, **FULL).positions, plain.positions)


def test_a_study_tells_every_part_of_a_shape_apart():
    changes = [{}, {"condition": 5}, {"ruggedness": 0}, {"fade": 1}, {"rotated": False}]
    changes += [{"weighted": False}, {"background": 0}]
    problems = [ICOP.random(2, 3, seed=1, **{**FULL, **change}) for change in changes]
    assert len({repr(describe(problem).fingerprint) for problem in problems}) == len(changes)


def test_weights_alone_keep_the_boxs_own_distance():
    problem = ICOP([[0, 0], [1, 10]], [0, 1], xu=[1, 10], weights=[3, 1], background=0.01)
    w = 3 / 0.1**2, 1 / 1**2, 0.01  # Distances are in units of the longest side.
    assert problem.evaluate([1, 0])[0] == pytest.approx((w[1] + w[2]) / sum(w))


def test_the_plot_names_the_shape_and_sizes_the_seeds():
    problem = ICOP.random(2, 5, seed=1, **FULL)
    ax = plot_landscape(problem, resolution=5)
    assert ax.get_title() == "Condition 1000, ruggedness 0.4, rotated"
    assert ax.collections[1].get_sizes().argmax() == problem.weights.argmax()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"condition": 0.5}, "condition must be between 1 and"),
        ({"condition": np.nan}, "condition must be finite"),
        ({"ruggedness": 1.1}, "ruggedness must be between 0 and 1"),
        ({"ruggedness": -0.1}, "ruggedness must be between 0 and 1"),
        ({"rotated": "false"}, "rotated must be true or false"),
        ({"weights": [1, 0]}, "each of weights must be between"),
        ({"weights": [1, 2, 3]}, "3 entries for 2 seeds"),
        ({"background": -1}, "background must be"),
        ({"condition": 2, "rotation": [[1, 1], [0, 1]]}, "orthogonal"),
        ({"rotation": np.eye(2)[::-1], "rotated": False}, "leave one of them out"),
        ({"ruggedness": 0.5, "metric": "manhattan"}, "Euclidean"),
        ({"positions": [[0], [1]], "condition": 2}, "with one variable"),
        ({"positions": np.eye(2, 1001), "condition": 2}, "rotated=False"),
    ],
)
def test_a_bad_shape_names_its_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ICOP(**{"positions": [[0, 0], [1, 1]], "values": [0, 1], **options})


@pytest.mark.parametrize("kind", [BinaryICOP, PermutationICOP])
def test_other_spaces_refuse_a_shape(kind):
    with pytest.raises(ValueError, match=r"a shape needs real vectors.*leave out ruggedness"):
        kind.random(5, 3, ruggedness=0.5)
    with pytest.raises(ValueError, match=r"a shape needs real vectors.*leave out shape"):
        kind.random(5, 3, shape=Shape(ruggedness=0.5))
    with pytest.raises(TypeError, match="unexpected keyword argument 'sed'"):
        kind.random(5, 3, sed=1)


def evolved(n_obj, **options):
    search = SeedEvolution(2, 3, {"fdc": 0}, n_obj=n_obj, n_samples=100, seed=1, **options)
    return search.decode(np.linspace(0, 1, search.n_var))


SEGMENT = [[[0, 0], [0.5, 0]]], [[[0, 1], [1, 0]]]
ROUTES = [
    lambda **options: ICOP([[0, 0], [1, 1]], [0, 1], **options),
    lambda **options: ICOP.random(2, 3, seed=1, **options),
    lambda **options: evolved(1, **options),
    lambda **options: MultiObjectiveICOP(*SEGMENT, [[1, 1]], [[1, 1]], **options),
    lambda **options: MultiObjectiveICOP.random(2, 3, seed=1, **options),
    lambda **options: evolved(2, **options),
]


@pytest.mark.parametrize("make", ROUTES)
def test_a_shape_is_the_same_as_its_keywords_and_excludes_them(make):
    for keywords in ({}, {"condition": 30}, {"condition": 9, "ruggedness": 0.2, "fade": 3}):
        for rotated in (True, False):
            problem = make(**keywords, rotated=rotated)
            assert {name: getattr(problem.shape, name) for name in keywords} == keywords
            for shape in (Shape(**keywords, rotated=rotated), problem.shape):
                assert make(shape=shape).settings() == problem.settings()
    with pytest.raises(TypeError, match="set rotated in the Shape instead"):
        make(shape=Shape(condition=30), rotated=True)
    with pytest.raises(TypeError, match="shape must be a Shape"):
        make(shape={"condition": 30})


@pytest.mark.parametrize("make", ROUTES)
def test_a_shapes_own_rotation_is_kept(make):
    turned = [[0.6, 0.8], [-0.8, 0.6]]
    assert make(shape=Shape(condition=30, rotation=turned)).rotation.tolist() == turned


def test_a_shape_is_checked_and_cannot_be_changed():
    with pytest.raises(ValueError, match="ruggedness must be between 0 and 1"):
        Shape(ruggedness=2)
    matrix = np.eye(2)
    given = Shape(condition=4, fade=0, rotation=matrix)
    problem = ICOP.random(2, 3, shape=given)
    matrix[:] = 7
    assert len({given, problem.shape, Shape(4.0, 0.0, True, 0.0, np.eye(2))}) == 1
    assert given != Shape(condition=4, fade=0, rotation=np.eye(2)[::-1])
    for shape in (given, problem.shape):
        with pytest.raises(AttributeError):
            shape.condition = 5
        with pytest.raises(ValueError, match="read-only"):
            shape.rotation[0, 0] = 5


def test_a_subclass_keeps_the_fingerprint_that_stored_studies_hold_of_its_shape():
    class Mine(ICOP):
        pass

    nodes = describe(Mine([[0, 0], [1, 1]], [0, 1], condition=4, rotated=False)).fingerprint
    shape = nodes[nodes[0].parts["_shape"]].parts
    state = {"condition": "4", "ruggedness": "0", "rotated": "False", "fade": "0"}
    assert shape["class"] == "'Shape'"
    assert list(nodes[shape["state"]].parts.items())[:-1] == [*state.items(), ("rotation", "None")]


def test_a_fitted_icop_claims_only_what_it_has():
    assert not [name for name in ("random", "metric", "background") if hasattr(FittedICOP, name)]


def test_an_unrotated_problem_of_any_size_takes_its_own_rotation_back():
    problem = ICOP.random(1001, 2, condition=10, rotated=False, seed=1)
    shape = {"condition": 10, "rotated": problem.rotated, "rotation": problem.rotation}
    assert ICOP(problem.positions, problem.values, **shape).settings() == problem.settings()
