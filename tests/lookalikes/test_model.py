"""The fitted problem, and the gradients on which fitting rests."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from icop_pymoo import ICOP, FittedICOP, Suite, known_optimum
from icop_pymoo.lookalikes.fitting import features
from icop_pymoo.lookalikes.fitting.model import Model, ModelAt
from icop_pymoo.lookalikes.fitting.ranks import rank_correlation
from icop_pymoo.lookalikes.fitting.ripples import Ripples
from icop_pymoo.lookalikes.fitting.training import Trend, TrendLoss
from icop_pymoo.lookalikes.fitting.values import basis, fit_value_map


def random_model(rng, n=3, n_decoys=3):
    return Model(
        rng.random((1 + n_decoys, n)),
        *rng.normal(size=(2, n_decoys)),
        *rng.normal(size=(3, n, n)),
        exponents=rng.uniform(1, 2, n),
        skews=rng.normal(size=n),
    )


def random_problem(rng, n=3, **changes):
    model = random_model(rng, n)
    settings = {name: getattr(model, name) for name in ("linear", "bend", "bend_axes", "levels")}
    settings |= {name: getattr(model, name) for name in ("exponents", "skews", "weights")}
    settings |= {"floor": np.full(n, 1e-6), "waves": rng.normal(0, 9, (2, n)), "amplitudes": [1, 2]}
    settings |= {"least": -7.0, "intercept": 0.0, "knots": [0.0], "slopes": [1.0], "xl": 0, "xu": 1}
    return model, FittedICOP(model.seeds, **settings | changes)


def assert_is_gradient(loss, arrays, rng):
    """Against central differences, along a random direction in each array."""
    gradient = loss(arrays)[1]
    for name, start in arrays.items():
        step = 1e-6 * rng.normal(size=np.shape(start))
        up, down = (loss(arrays | {name: start + sign * step})[0] for sign in (1, -1))
        assert np.sum(gradient[name] * step) == pytest.approx((up - down) / 2, rel=1e-4), name


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_first_seed_is_the_one_optimum(seed, n):
    rng = np.random.default_rng(seed)
    _, problem = random_problem(rng, n)
    optimum = known_optimum(problem)
    assert optimum.value == -7
    assert np.array_equal(optimum.points, problem.positions[:1])
    near = optimum.points + rng.normal(size=(40, n)) * 10.0 ** rng.integers(-14, 0, (40, 1))
    X = np.vstack([near, rng.random((40, n)), problem.positions[1:]])
    f = problem.evaluate(X)[:, 0]
    assert (f > -7).all()
    assert f.tolist() == [problem.evaluate(x)[0] for x in X]
    assert f[-3:] == pytest.approx(np.array(problem.settings()["levels"][1:]) - 7)


def test_the_problem_is_the_model_that_was_fitted():
    rng = np.random.default_rng(1)
    model, problem = random_problem(rng)
    settings, X = problem.settings(), rng.random((50, 3))
    ripples = Ripples(1e-6, np.array(settings["waves"]), np.array(settings["amplitudes"]))
    assert problem.evaluate(X)[:, 0] + 7 == pytest.approx(ripples.heights(model, X), rel=1e-10)
    knots, slopes = np.array([-0.5, 0.0, 0.3]), np.array([2.0, 0.5, 1.0])
    mapped = FittedICOP(**settings | {"knots": knots, "slopes": slopes, "intercept": 0.2})
    rise, _ = basis(np.log(ripples.heights(model, X)), knots)
    assert mapped.evaluate(X)[:, 0] + 7 == pytest.approx(np.exp(0.2 + rise @ slopes), rel=1e-10)


def test_it_is_stored_and_pickled_to_the_same_bits(tmp_path):
    rng = np.random.default_rng(2)
    for changes in ({}, {"waves": [], "amplitudes": []}):
        _, problem = random_problem(rng, **changes)
        problem.save(tmp_path / "p.json")
        Suite({"p": problem}).save(tmp_path / "s.json")
        X = rng.random((9, 3))
        for again in (
            ICOP.load(tmp_path / "p.json"),
            Suite.load(tmp_path / "s.json")["p"],
            pickle.loads(pickle.dumps(problem)),
        ):
            assert np.array_equal(again.evaluate(X), problem.evaluate(X))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"levels": [0, 1, 0, 1]}, "positive for the others"),
        ({"slopes": [-1.0]}, "slopes must be positive"),
        ({"amplitudes": [1, -1]}, "not be negative"),
        ({"floor": [1, 0, 1]}, "each variable that is used"),
        ({"knots": [1, 0], "slopes": [1, 1]}, "knots must increase"),
        ({"linear": np.eye(2)}, r"shape \(3, 3\)"),
    ],
)
def test_settings_that_would_move_the_optimum_are_refused(changes, words):
    with pytest.raises(ValueError, match=words):
        random_problem(np.random.default_rng(3), **changes)


@pytest.mark.parametrize("warped", [True, False])
def test_the_gradient_of_the_trends_loss(warped):
    rng = np.random.default_rng(4)
    model = random_model(rng)
    if not warped:
        model = model._replace(bend=np.zeros((3, 3)), exponents=np.ones(3), skews=np.zeros(3))
    search = rng.random((30, 3)), rng.random(30)
    loss = TrendLoss(rng.random((60, 3)), rng.integers(0, 20, 60).astype(float), search, 0.5)
    arrays = model._asdict() | {"scoring": rng.normal(size=(2, 2))}
    if not warped:
        del arrays["bend_axes"]  # Nothing depends on them yet.
    assert_is_gradient(lambda each: loss(model.updated(each), each["scoring"]), arrays, rng)


@pytest.mark.parametrize("loose", [True, False])
def test_the_gradient_of_the_loss_with_the_features(loose, monkeypatch):
    rng = np.random.default_rng(5)
    model, X = random_model(rng, n=2), rng.random((150, 2))
    f = ModelAt(random_model(rng, n=2), X).heights
    ripples = Ripples.none(model, X).along(model, np.eye(2), 5, None)
    copy = features.Parts(
        model, ripples, fit_value_map(ripples.heights(model, X), f, np.ones(1), f.min())
    )
    checked = []

    def check(loss, free, calls):
        arrays = {name: np.asarray(each.start, float) for name, each in free.items()}
        assert_is_gradient(loss, arrays, rng)
        checked.extend(arrays)
        return arrays, 0.0

    monkeypatch.setattr(features, "descend", check)
    trend, loss = Trend(model, np.zeros((2, 2))), features.FeatureLoss(X, f, loose, rng)
    features.match_features(trend, copy, loss, TrendLoss(X, f), values_only=False)
    assert {"linear", "bend", "log_factor", "slopes"} < set(checked)


def test_the_rank_correlation_is_scipys():
    a, b = np.random.default_rng(6).integers(0, 9, (2, 50)).astype(float)
    assert rank_correlation(a, a + b) == pytest.approx(spearmanr(a, a + b).statistic)
