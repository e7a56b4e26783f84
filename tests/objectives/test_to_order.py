"""Multi-objective problems to order, and their suites."""

import hashlib
import json
import urllib.request

import moocore
import numpy as np
import pytest
from scipy.optimize import approx_fprime

from icop_pymoo import SeedEvolution, Suite, evolve_icop, extend_suite, get_suite, measure
from icop_pymoo.cli.main import run
from icop_pymoo.generation.loss import Loss


@pytest.mark.parametrize(
    "options",
    [{"n_obj": 2, "xu": [1, 5, 2, 9]}, {"n_obj": 3, "ruggedness": 0.2, "front": "convex"}],
)
def test_targets_are_met_by_the_problem_itself(options):
    made = evolve_icop(4, 12, {"fdc": -0.4}, seed=1, **options)
    problem = made.problem
    assert made.reached and problem.n_obj == options["n_obj"] and len(problem.positions) == 12
    assert measure(problem, seed=5).fdc == pytest.approx(-0.4, abs=0.03)
    assert np.allclose(problem.evaluate(problem.pareto_set(50)), problem.pareto_front(50))


@pytest.mark.parametrize("options", [{}, {"weighted": False}, {"condition": 30, "power": 3}])
def test_the_search_sees_the_excess_and_its_gradient(options):
    search = SeedEvolution(3, 4, {"fdc": 0.2, "dm": 0}, n_obj=3, seed=1, n_samples=256, **options)
    x = search.with_optimum(np.random.default_rng(0).random(search.n_var))
    seen = search.encoding.landscape(x, search.sample).f
    assert np.allclose(seen, search.decode(x).excess(search.sample.X), rtol=1e-10, atol=1e-14)
    loss = Loss(search.encoding, search.targets, search.sample)
    numeric = approx_fprime(x[3:], lambda rest: loss(np.append(x[:3], rest), 0.3)[0], 1e-7)
    assert np.allclose(loss(x, 0.3)[1][3:], numeric, rtol=1e-3, atol=1e-4 * abs(numeric).max())


def test_the_command_makes_and_extends_a_suite(tmp_path):
    command = "generate --n-var 3 --n-obj 2 --front Concave --fdc 0.7 --n-seeds 8 --budget 200 -j 1"
    assert run([*command.split(), "-o", str(tmp_path / "s.json")]) == 0
    quick = {"n_seeds": 8, "budget": 200, "n_samples": 256, "seed": 1, "n_jobs": 1}
    suite = extend_suite(Suite.load(tmp_path / "s.json"), 1, **quick)
    assert [(p.n_obj, p.front) for p in suite.values()] == [(2, "concave"), (2, "linear")]


def test_the_atlas_never_changes_and_has_the_features_it_states():
    atlas = get_suite("mo-atlas", n_var=[5, 10])
    content = json.dumps([[name, problem.settings()] for name, problem in atlas.items()])
    assert hashlib.sha256(content.encode()).hexdigest().startswith("40111f772e8211c7")
    for n_obj in (2, 3):
        part = list(get_suite("mo-atlas", n_obj=n_obj).values())
        assert len(part) == 30 and {(p.n_obj, p.n_var) for p in part} == {(n_obj, 5)}
        assert part[0].features["fdc"] > 0.85 and part[-1].features["fdc"] < -0.75
        for problem in part[::7]:
            found = measure(problem, seed=9, n_samples=4096)
            assert found.fdc == pytest.approx(problem.features["fdc"], abs=0.04)


@pytest.mark.parametrize(("name", "n_obj"), [("zdt", 2), ("dtlz", 2), ("dtlz", 3), ("dtlz", 5)])
def test_zdt_and_dtlz_have_their_fronts_without_a_download(name, n_obj, monkeypatch, tmp_path):
    monkeypatch.setattr(urllib.request, "urlretrieve", None)
    get_suite(name, n_obj=n_obj).save(tmp_path / "s.json")
    suite = Suite.load(tmp_path / "s.json")
    assert len(suite) == (5 if name == "zdt" else 7)
    for problem in suite.values():
        if n_obj > 3 and problem.function in ("dtlz5", "dtlz6"):
            assert problem.pareto_front() is None
            continue
        # Their Pareto sets have the variables of distance at 0, or at 1/2.
        X = np.random.default_rng(0).random((20_000 if n_obj < 5 else 4000, problem.n_var))
        X[:, n_obj - 1 :] = 0.5 if problem.function in [f"dtlz{i}" for i in range(1, 6)] else 0
        if problem.function == "dtlz4":
            X[:, : n_obj - 1] **= 0.01
        front, F = problem.pareto_front(), problem.evaluate(X)
        ideal, unit = front.min(axis=0), np.ptp(front, axis=0)
        front, F = (front - ideal) / unit, (F - ideal) / unit
        assert moocore.is_nondominated(np.vstack([front, F + 1e-6]))[: len(front)].all()
        assert moocore.igd(F, front) < (0.01 if n_obj < 5 else 0.15)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: evolve_icop(2, 5, {"fdc": 0}, n_obj=4), "at least 3 variables"),
        (lambda: evolve_icop(9, 5, {"fdc": 0}, n_obj=2, space="binary"), "need real vectors"),
        (lambda: evolve_icop(2, 5, {"fdc": 0}, front="convex"), "give n_obj too"),
        (lambda: get_suite("dtlz", n_var=3, n_obj=4), "at least 4 variables"),
        (lambda: get_suite("zdt", n_obj=3), "at most 2"),
        (lambda: get_suite("zdt", instances=2), "no instances"),
        (lambda: get_suite("mo-atlas", n_var=7), "5 or 10 dimensions"),
        (lambda: get_suite("pymoo", n_var=3, n_obj=2), "has one objective"),
        (lambda: get_suite("pymoo"), "needs a dimension"),
    ],
)
def test_bad_input_is_refused_in_words(call, words):
    with pytest.raises(ValueError, match=words):
        call()
