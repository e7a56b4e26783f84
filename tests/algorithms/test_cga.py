import math

import numpy as np
import pytest
from helpers import exact_runtimes, z_score
from hypothesis import given
from hypothesis import strategies as st
from pymoo.optimize import minimize
from scipy import stats

from icop_pymoo import CompactGA, Jump, OneMax, Unitation, well_behaved_mu
from icop_pymoo.algorithms.bits import _cga, _sampling
from icop_pymoo.spaces._hamming import unpack


def kernel_hitting_times(n, k, mu, runs):
    """Many runs of the very kernel that `minimize` calls, without pymoo's cost for each."""
    objective, cga = Jump(n, k).objective(), CompactGA(mu).setup(Jump(n, k), seed=1)
    F, start, times = np.empty(2), cga._f.copy(), []
    for _ in range(runs):
        cga._f[:] = start
        t = cga._iterate(objective, 10**9, 0.5 - n - k, F)
        times.append((2 * t - (F[0] == -n - k), t))
    return np.array(times).T


@pytest.mark.parametrize(("n", "k", "mu", "evaluations", "iterations"), exact_runtimes())
def test_mean_hitting_time_is_that_of_the_markov_chain(n, k, mu, evaluations, iterations):
    found = kernel_hitting_times(n, k, mu, 100_000)  # a standard error of about 0.3%
    assert abs(z_score(found[0], evaluations)) < 4
    assert abs(z_score(found[1], iterations)) < 4
    runs = [minimize(Jump(n, k), CompactGA(mu), seed=s).data for s in range(300)]
    assert abs(z_score([run["hit_evaluation"] for run in runs], evaluations)) < 4
    assert all(run["hit_iteration"] == math.ceil(run["hit_evaluation"] / 2) for run in runs)


def plain_runs(n, k, mu, runs, seed, slip=None):
    """Algorithm 1 in numpy, many runs side by side, or a version with one of the usual slips."""
    rng, table = np.random.default_rng(seed), Jump(n, k).values
    mu = well_behaved_mu(n, mu) if slip == "round mu" else mu
    f, times, t = np.full((runs, n), 0.5), [], 0
    while len(f):
        t += 1
        x1, x2 = rng.random((2, *f.shape)) < f
        while slip == "redraw" and (same := (x1 == x2).all(axis=1)).any():
            x2[same] = rng.random(f[same].shape) < f[same]
        a, b = table[x1.sum(axis=1)], table[x2.sum(axis=1)]
        sign = np.sign(a - b) if slip == "skip ties" else np.where(a >= b, 1, -1)
        f = (f + sign[:, None] * (1.0 * x1 - x2) / mu).clip(1 / n, 1 - 1 / n)
        hit = np.maximum(a, b) == n + k
        times += (2 * t - (a[hit] == n + k)).tolist()
        f = f[~hit]
    return times


@pytest.mark.parametrize("slip", ["skip ties", "redraw", "round mu"])
def test_the_markov_chain_test_would_catch_a_slip(slip):
    rows = [row for row in exact_runtimes() if row[0] == 4]
    assert max(abs(z_score(plain_runs(*r[:3], 25_000, 1, slip), r[3])) for r in rows) > 4


def test_runtimes_at_n_50_match_plain_numpy():
    ours = [
        minimize(Jump(50, 3), CompactGA(100), seed=s).data["hit_evaluation"] for s in range(600)
    ]
    assert stats.ks_2samp(ours, plain_runs(50, 3, 100, 600, 1)).pvalue > 0.01


@pytest.mark.parametrize("mu", [1, 2.5, 7])
def test_each_step_is_algorithm_1(mu):
    problem = Jump(5, 2)
    algorithm, f = CompactGA(mu).setup(problem, termination=("n_gen", 200), seed=1), 0.5
    while algorithm.has_next():
        algorithm.next()
        x1, x2 = algorithm.pop.get("X").astype(int)
        y1, y2 = (x1, x2) if problem.fitness(x1) >= problem.fitness(x2) else (x2, x1)
        f = np.clip(f + (y1 - y2) / mu, 1 / 5, 4 / 5)
        np.testing.assert_allclose(algorithm.frequencies, f, atol=1e-12)


def samples(f, count, seed=1):
    algorithm = CompactGA(initial_frequencies=f).setup(OneMax(len(f)), seed=seed)
    for _ in range(count):
        algorithm._sample()
        yield unpack(algorithm._samples, len(f))


def test_the_generator_is_numpys_sfc64():
    state = _sampling.new_state(np.random.default_rng(1))
    draws = []
    for lane in state.T:
        generator = np.random.SFC64()
        generator.state = {**generator.state, "state": {"state": lane.copy()}}
        draws.append(generator.random_raw(50))
    numbers = np.ascontiguousarray(np.transpose(draws)).view(np.uint32).reshape(50, 2, 16)
    f, X = np.random.default_rng(2).random(800), np.zeros((2, 50), np.uint16)
    _cga.sample(state, _sampling.to_fixed(f), X, np.zeros(3, np.uint64))
    expected = numbers.transpose(1, 0, 2).reshape(2, 800) < np.floor(f * 2**32)
    assert np.array_equal(unpack(X, 800), expected)


def test_frequencies_of_0_and_1_are_certain_even_for_the_extreme_draws():
    for word in (0, 2**64 - 1):
        cga = CompactGA(borders=False, initial_frequencies=[0, 1, 1]).setup(OneMax(3), seed=1)
        cga._state[:], cga._state[0] = 0, word
        assert cga.ask().get("X").tolist() == [[False, True, True]] * 2


def test_the_flip_rate_at_the_borders_is_right_at_n_100000():
    n = 100_000
    f = np.repeat([1 / n, 1 - 1 / n], n // 2)
    ones = np.sum([X.reshape(2, 2, -1).sum(axis=2) for X in samples(f, 3000)], axis=0)
    flips = np.array([ones[:, 0], 3000 * n // 2 - ones[:, 1]])
    assert (abs(flips - 1500) < 4 * math.sqrt(1500)).all()  # 16 bits would give 2289 or 0


def test_positions_samples_and_consecutive_seeds_are_independent():
    f = np.full(40, 0.5)
    by_time = np.array([X.ravel() for X in samples(f, 3001)])
    by_seed = np.array([next(samples(f, 1, seed)).ravel() for seed in range(3001)])
    for bits in (by_time, by_seed):
        r = np.corrcoef(np.hstack([bits[1:], bits[:-1]]).T)[:80]
        z = r[np.triu_indices(80, 1, 160)] * math.sqrt(3000)
        assert abs(z).max() < 4.9 and 0.96 < z.std() < 1.04


@given(n=st.integers(3, 10_000), least=st.floats(1, 1e6))
def test_well_behaved_mu_is_the_least_that_lands_on_the_borders(n, least):
    mu = well_behaved_mu(n, least)
    steps = mu * (1 / 2 - 1 / n)
    assert steps == pytest.approx(round(steps), abs=1e-8)
    assert mu - 2 * n / (n - 2) < least + 1e-8 and least <= mu
    assert well_behaved_mu(n, mu) == mu


def test_the_default_mu_is_stated():
    res = minimize(OneMax(100), CompactGA(), seed=1)
    assert res.algorithm.mu == well_behaved_mu(100, 4 * 10 * math.log(100))


def test_without_borders_a_frozen_model_stops_and_says_so():
    flat = Unitation([0] * 30 + [1])
    res = minimize(flat, CompactGA(10, borders=False), ("n_gen", 10**9), seed=1)
    assert not res.success and "froze" in res.message
    assert set(res.algorithm.frequencies) == {0.0, 1.0}


def test_other_borders_and_starting_frequencies():
    start = np.linspace(0.2, 0.8, 10)
    algorithm = CompactGA(7, borders=0.2, initial_frequencies=start)
    assert np.allclose(CompactGA(**algorithm.settings()).setup(OneMax(10)).frequencies, start)
    assert (
        minimize(OneMax(10), algorithm, ("n_gen", 500), seed=1).algorithm.frequencies.max() == 0.8
    )


@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (5, {"mu": 0.9}, "mu must be between 1"),
        (5, {"mu": np.nan}, "finite"),
        (2, {}, "n_var >= 3"),
        (1, {}, "n_var >= 3"),
        (3, {"initial_frequencies": [0.5, 0.5]}, "3 entries"),
        (3, {"initial_frequencies": [0.5, 0.1, 0.5]}, "within the borders.*entry 1"),
    ],
)
def test_bad_parameters_are_refused(n, options, message):
    with pytest.raises(ValueError, match=message):
        minimize(OneMax(n), CompactGA(**options))
