"""Multi-objective ICOPs, against brute force, scipy and moocore."""

from math import comb

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from scipy.optimize import nnls
from scipy.spatial import KDTree

from icop_pymoo import ICOP, MultiObjectiveICOP, Suite, known_optimum, measure
from icop_pymoo.problems.icop.pareto.fronts import EXPONENTS
from icop_pymoo.problems.icop.pareto.pieces import Pieces

random = MultiObjectiveICOP.random


@st.composite
def problems(draw):
    n_obj, n_pieces = draw(st.integers(2, 5)), draw(st.integers(1, 5))
    n_var = n_obj - 1 + draw(st.integers(0, 4))
    return random(
        n_var,
        draw(st.integers(1, 20)),
        n_obj=n_obj,
        front=draw(st.sampled_from(list(EXPONENTS))),
        seed=draw(st.integers(0, 10**6)),
        n_pieces=n_pieces,
        connected=n_pieces == 1 or draw(st.booleans()),
        power=draw(st.sampled_from([0.3, 1, 2, 7.5])),
        xl=draw(st.sampled_from([0, -5])),
        xu=draw(st.sampled_from([1, np.arange(1, n_var + 1) * 100])),
        condition=draw(st.sampled_from([1, 1e8])) if n_var > 1 else 1,
        ruggedness=draw(st.sampled_from([0, 0.7])),
        weighted=draw(st.booleans()),
        background=draw(st.sampled_from([0, 3])),
    )


@given(problems(), st.integers(1, 200))
def test_the_pareto_set_gives_the_front_row_for_row(problem, n_points):
    X, front = problem.pareto_set(n_points), problem.pareto_front(n_points)
    assert len(np.unique(front, axis=0)) == n_points
    assert np.allclose(problem.evaluate(X), front, rtol=0, atol=1e-11)
    assert np.allclose((front ** (1 / EXPONENTS[problem.front])).sum(axis=1), 1, rtol=0, atol=1e-14)


@given(problems())
def test_no_point_dominates_any_of_the_front(problem):
    rng, width = np.random.default_rng(0), problem.xu - problem.xl
    on_it = problem.pareto_set(300)
    near = on_it + rng.normal(size=on_it.shape) * width * 10 ** rng.uniform(-12, -1, (300, 1))
    X = np.vstack([near, problem.xl + rng.random(on_it.shape) * width, problem.positions])
    F = problem.evaluate(X)
    assert (F >= 0).all()
    # The whole front, and not a sample of it: no F lies below the surface.
    assert ((F ** (1 / EXPONENTS[problem.front])).sum(axis=1) >= 1 - 1e-14).all()
    assert moocore.is_nondominated(np.vstack([problem.pareto_front(300), F + 1e-7]))[:300].all()
    assert (problem.excess(problem.positions) > 0).all()


@pytest.mark.parametrize("front", EXPONENTS)
@pytest.mark.parametrize(
    ("n_obj", "steps"),
    [(2, (500, 1000, 2000)), (3, (40, 80, 160)), (4, (8, 16, 32)), (5, (4, 8, 16))],
)
def test_the_hypervolume_is_the_limit_of_ever_denser_samples(n_obj, steps, front):
    problem = random(5, 3, n_obj=n_obj, front=front, seed=1)
    samples = [problem.pareto_set(comb(h + n_obj - 1, h)) for h in steps]
    gaps = [problem.hypervolume() - moocore.hypervolume(problem.evaluate(X), 1.1) for X in samples]
    assert gaps[0] > gaps[1] > gaps[2] > 0
    # The gap is a series in 1 / steps, so Richardson's extrapolation leaves next to nothing.
    # The convex front of five objectives is too coarse for that, but its gap is tiny as it is.
    assert abs(gaps[0] - 6 * gaps[1] + 8 * gaps[2]) / 3 < 0.25 * gaps[2] or gaps[2] < 3e-5


@given(st.integers(2, 5), st.integers(0, 3), st.integers(0, 10**6))
def test_projection_agrees_with_least_squares(n_obj, spare, seed):
    rng = np.random.default_rng(seed)
    piece, X = rng.random((n_obj, n_obj - 1 + spare)), rng.uniform(-1, 2, (9, n_obj - 1 + spare))
    system = np.vstack([piece.T, np.full(n_obj, 1e5)])
    nearest = np.array([nnls(system, np.append(x, 1e5))[0] @ piece for x in X])
    assert np.allclose(Pieces(piece[None]).offsets(X), X - nearest, atol=1e-7)


def test_a_shape_applies_to_what_is_left_after_projecting():
    problem = random(4, 6, condition=100, ruggedness=0.5, weighted=True, background=2, seed=1)
    shape = {"condition": 100, "ruggedness": 0.5, "rotation": problem.rotation, "background": 2}
    for x in np.random.default_rng(0).random((10, 4)):
        nearest = [x - Pieces(piece[None].copy()).offsets(x[None])[0] for piece in problem.pieces]
        nearest, counts = np.unique(np.round(nearest, 13), axis=0, return_counts=True)
        seeds = np.vstack([nearest, problem.positions])
        values = np.append(np.zeros(len(nearest)), problem.values.sum(axis=1) - 1)
        single = ICOP(seeds, values, weights=np.append(counts, problem.weights), **shape)
        assert problem.excess(x) == pytest.approx(single.evaluate(x)[0], rel=1e-8)


def test_decoys_make_local_fronts():
    problem, ticks = random(2, 20, seed=1), np.linspace(0, 1, 150)
    X = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    F = problem.evaluate(X).reshape(150, 150, 2)
    windows = np.lib.stride_tricks.sliding_window_view(F, (9, 9), axis=(0, 1))
    dominated = (windows < F[4:-4, 4:-4, :, None, None]).all(axis=2).any(axis=(2, 3))
    local = F[4:-4, 4:-4][~dominated]
    assert (local.sum(axis=1) > 1.1).sum() > 100


def test_a_set_is_bent_or_apart():
    bent, apart = (random(5, 3, connected=joined, seed=1).pieces for joined in (True, False))
    assert np.array_equal(bent[:-1, 1], bent[1:, 0])
    assert np.linalg.matrix_rank(bent[:, 1] - bent[:, 0], tol=0.01) == 3
    assert np.linalg.norm(apart[:-1, 1] - apart[1:, 0], axis=1).min() > 0.05


def test_bits_do_not_depend_on_the_batch_and_survive_a_file(tmp_path):
    problem = random(6, 20, n_obj=3, front="concave", ruggedness=0.3, weighted=True, seed=1)
    X = np.random.default_rng(0).random((40, 6))
    F = problem.evaluate(X)
    assert np.array_equal(F, [problem.evaluate(x) for x in X])
    problem.save(tmp_path / "p.json")
    Suite({"p": problem}).save(tmp_path / "s.json")
    for copy in (
        MultiObjectiveICOP.load(tmp_path / "p.json"),
        Suite.load(tmp_path / "s.json")["p"],
    ):
        assert np.array_equal(copy.evaluate(X), F)
    assert np.isnan(problem.evaluate([[np.nan] * 6, [np.inf] * 6])).all()


def test_it_works_in_pymoo(capsys):
    problem = random(3, 5, seed=1)
    minimize(problem, NSGA2(10), ("n_gen", 2), seed=1, verbose=True)
    assert "igd" in capsys.readouterr().out
    assert problem.ideal_point().tolist() == [0, 0] and problem.nadir_point().tolist() == [1, 1]


def test_measure_takes_the_distance_to_the_pieces():
    problem = random(3, 10, xl=-2, xu=[1, 10, 100], connected=False, seed=1)
    unit = np.random.default_rng(0).random((20_000, 3))
    width = problem.xu - problem.xl
    distance = KDTree((problem.pareto_set(3000) - problem.xl) / width).query(unit)[0]
    excess = problem.evaluate(problem.xl + unit * width).sum(axis=1) - 1
    assert measure(problem).fdc == pytest.approx(np.corrcoef(excess, distance)[0, 1], abs=0.015)


HALVES = [[[0, 1], [0.5, 0.5]], [[0.5, 0.5], [1, 0]]]
APART = [[[0.1, 0.1], [0.3, 0.1]], [[0.1, 0.5], [0.3, 0.5]]]


def build(pieces=APART, piece_values=HALVES, positions=((0.9, 0.8),), values=((1, 1),)):
    return MultiObjectiveICOP(pieces, piece_values, positions, values)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: random(2, 5, n_obj=4), "at least 3 variables, not 2"),
        (lambda: random(9, 5, n_obj=6), "n_obj must be at most 5"),
        (lambda: random(9, 5, n_obj=1), "n_obj must be at least 2"),
        (lambda: random(3, 5, front="round"), "linear, convex, concave"),
        (lambda: random(3, 5, n_pieces=1, connected=False), "one piece is connected"),
        (lambda: random(3, 5).pareto_front(n_pareto_points=5), "valid ones: n_points"),
        (lambda: build([[[0, 0], [0.6, 0.6]], [[0, 0.6], [0.6, 0]]]), "pieces 0 and 1 cross"),
        (lambda: build([[[0, 0], [0.6, 0]], [[0.3, 0], [0.3, 0.5]]]), "cross or touch"),
        (lambda: build([[[0, 0], [0.6, 0]], [[0.6, 0], [0.3, 0]]]), "cross or touch"),
        (lambda: build([[[0, 0], [0.6, 0]], [[0, 0], [0, 0.5]]]), "two values"),
        (lambda: build([[[0, 0], [0, 0]], APART[1]]), "coincide"),
        (lambda: build(piece_values=[HALVES[0], [[0.7, 0.3], [1, 0]]]), "cover 80.0%"),
        (lambda: build(piece_values=[HALVES[0], HALVES[0]]), "overlap"),
        (lambda: build(piece_values=np.multiply(HALVES, 2)), "sum to 1"),
        (lambda: build(values=[[0.5, 0.5]]), "more than 1"),
        (lambda: build(values=[[-1, 3]]), "at least 0"),
        (lambda: build(values=[[1, 1, 1]]), r"shape \(1, 2\)"),
        (lambda: build(positions=[[0.2, 0.1]]), "lies on the Pareto set"),
        (lambda: build(positions=[[2, 0.1]]), "outside the box"),
        (lambda: known_optimum(build()), "single-objective"),
    ],
)
def test_bad_input_is_refused_in_words(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


def test_triangles_that_pierce_each_other_are_refused():
    values = [[[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]], [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]]]
    flat = [[0, 0, 0.5], [1, 0, 0.5], [0, 1, 0.5]]
    for low, crosses in ((0.4, True), (0.6, False)):
        arguments = [flat, [[0.2, 0.2, low], [0.2, 0.3, 1], [0.3, 0.2, 1]]], values
        try:
            MultiObjectiveICOP(*arguments, [[1, 1, 0]], [[1, 1, 1]])
        except ValueError as error:
            assert crosses and "cross" in str(error)
        else:
            assert not crosses
