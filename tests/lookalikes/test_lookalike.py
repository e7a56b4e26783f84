import copy
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from helpers import DATA, Function, Simulation, bowl
from hypothesis import given
from hypothesis import strategies as st
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.problems import get_problem

from icop_pymoo import Jump, Noisy, lookalike
from icop_pymoo._util import files
from icop_pymoo.lookalikes import fit
from icop_pymoo.lookalikes.fitting.stages import fit_copy
from icop_pymoo.lookalikes.probing.sampling import Budgets
from icop_pymoo.lookalikes.samples import least_points

TURN = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]


def rastrigin(X, axes):
    z = (X - 0.4) @ axes * 10
    return (z**2 + 10 * (1 - np.cos(2 * np.pi * z))).sum(axis=1)


def assert_same(a, b):
    assert np.array_equal(a.X, b.X)
    assert np.array_equal(a.f, b.f, equal_nan=True)
    assert a.problem.settings() == b.problem.settings()


@given(st.integers(1, 100), st.integers(0, 200_000) | st.integers(0, 200))
def test_the_stages_add_up_to_the_budget(n_var, spare):
    budget = least_points(n_var) + spare
    stages = Budgets.of(budget, n_var)
    assert stages.sample >= least_points(n_var)
    assert stages.total == budget


@pytest.mark.parametrize(("n_var", "budget"), [(2, 21), (1, 160), (3, 300)])
def test_every_evaluation_is_counted_and_comes_back(n_var, budget):
    problem = Function(bowl, n_var, xl=-2.0, xu=1.0)
    state = np.random.get_state()[1].copy()
    result = lookalike(problem, budget=budget, seed=1)
    assert result.n_eval == len(problem.seen) == budget - 1
    assert result.f.tolist() == problem.seen == bowl(result.X).tolist()
    assert -2 <= result.X.min() < result.X.max() <= 1
    assert result.agreement > 0.9
    assert np.array_equal(state, np.random.get_state()[1])


def test_held_out_points_steer_neither_the_search_nor_the_fit():
    first = lookalike(Function(bowl, 2), budget=200, seed=1)
    held_out = first.X[first.held_out]

    def changed(X):
        return np.where((X[:, None] == held_out).all(axis=2).any(axis=1), -X[:, 0], bowl(X))

    second = lookalike(Function(changed, 2), budget=200, seed=1)
    assert np.array_equal(second.X, first.X)
    assert second.problem.settings() == first.problem.settings()
    assert second.agreement < 0.5


@pytest.mark.parametrize("rotated", [False, True])
def test_lines_show_ripples_and_their_axes(rotated):
    axes = TURN if rotated else np.eye(3)
    result = lookalike(Function(lambda X: rastrigin(X, axes)), budget=900, seed=1)
    assert "original is rugged" in result.message
    waves = np.array(result.problem.settings()["waves"])
    assert 4 < np.linalg.norm(waves[0]) < 30  # The original's is 10.
    assert (np.count_nonzero(waves[0]) > 1) == rotated


def test_a_curved_valley_gets_no_ripples():
    result = lookalike(get_problem("rosenbrock", n_var=3), budget=900, seed=1)
    assert result.problem.ruggedness == 0
    assert "original is smooth" in result.message
    assert result.agreement > 0.98


def test_a_penalty_gives_a_ridge():
    def penalised(X):
        return bowl(X) + 10 * np.maximum(1.5 - X.sum(axis=1), 0)

    result = lookalike(Function(penalised), budget=1500, seed=1)
    assert "so the copy has a sharp ridge" in result.message
    assert min(result.problem.settings()["exponents"]) == 0.5


def test_failures_and_a_fixed_variable():
    def failing(X):
        return np.where(X[:, 0] > 0.8, np.nan, np.where(X[:, 2] < 0.1, np.inf, bowl(X)))

    result = lookalike(
        Function(failing, xl=np.array([0, 2, 0]), xu=np.array([1, 2, 1])), budget=300, seed=1
    )
    assert f"{np.sum(~np.isfinite(result.f))} failed evaluations of 299" in result.message
    assert set(result.X[:, 1]) == {2}
    assert result.problem.pareto_set()[0] == pytest.approx([0.3, 2, 0.3], abs=0.02)


def test_a_flat_problem_is_refused():
    with pytest.raises(ValueError, match="1 at every point"):
        lookalike(Function(lambda X: np.ones(len(X))), budget=200)


def test_where_most_points_fail_the_whole_budget_samples_the_box():
    problem = Function(lambda X: np.where(X[:, 0] < 0.12, bowl(X), np.nan), 2)
    result = lookalike(problem, budget=300, seed=1)
    assert np.isfinite(result.f).sum() == pytest.approx(0.12 * 299, abs=2)
    assert result.agreement > 0.9


def test_a_huge_value_in_the_search_counts_as_failed():
    result = lookalike(
        Function(lambda X: np.where(bowl(X) < 1e-4, 1e300, bowl(X))), budget=300, seed=1
    )
    assert np.isinf(result.f).any()
    assert result.agreement > 0.99


@pytest.mark.parametrize(
    ("problem", "budget", "words"),
    [
        (Jump(8, 2), 100, "real vectors"),
        (get_problem("g6"), 100, "ConstraintsAsPenalty"),
        (get_problem("zdt1"), 500, "single-objective"),
        (Function(bowl, xu=np.inf), 100, "finite bounds"),
        (Function(bowl), 20, "budget must be at least 21"),
        (Function(bowl), 10**6, "at most 250,000"),
    ],
)
def test_what_cannot_be_copied_is_refused(problem, budget, words):
    with pytest.raises(ValueError, match=words):
        lookalike(problem, budget=budget)


def test_the_remedy_for_constraints_works():
    assert (
        lookalike(ConstraintsAsPenalty(get_problem("g6"), penalty=1e3), budget=60, seed=1).agreement
        > 0.9
    )


FITS = {}


def fit_once(*arguments):
    """A fit is made again only if its arguments, or the state of its generator, differ in a bit."""
    key = pickle.dumps(arguments)
    if key not in FITS:
        FITS[key] = fit_copy(*arguments)
    return copy.deepcopy(FITS[key])


@pytest.fixture
def reusing_fits(monkeypatch):
    monkeypatch.setattr(fit, "fit_copy", fit_once)


@pytest.fixture(scope="module")
def whole():
    with mock.patch.object(fit, "fit_copy", fit_once):
        return lookalike(Simulation(1), budget=200, seed=5)


@pytest.mark.usefixtures("reusing_fits")
@pytest.mark.parametrize("stop_at", [0, 1, 90, 190])
def test_resuming_repeats_no_evaluation_and_gives_the_same_copy(stop_at, whole, tmp_path):
    class Stopping(Simulation):
        def _evaluate(self, X, out, *args, **kwargs):
            if self.calls == stop_at and not (tmp_path / "resumed").exists():
                raise KeyboardInterrupt
            super()._evaluate(X, out)

    path, problem = tmp_path / "samples.csv", Stopping(1)
    with pytest.raises(KeyboardInterrupt):
        lookalike(problem, budget=200, seed=5, out=path)
    assert len(path.read_text().splitlines()) == 2 + stop_at
    (tmp_path / "resumed").touch()
    with path.open("a") as file:
        file.write(f"{stop_at + 1},0.25,0.5,0.1")  # a row that was cut short
    assert_same(lookalike(problem, budget=200, seed=5, out=path), whole)
    assert problem.calls == 199
    assert np.array_equal(
        np.loadtxt(path, delimiter=",", skiprows=2)[:, 1:], np.c_[whole.X, whole.f]
    )


@pytest.mark.usefixtures("reusing_fits")
def test_noise_follows_the_seed_across_a_resume(tmp_path):
    def call():
        return lookalike(Noisy(Simulation(1), 0.1), budget=50, seed=1, out=tmp_path / "s.csv")

    first, lines = call(), (tmp_path / "s.csv").read_text().splitlines(keepends=True)
    (tmp_path / "s.csv").write_text("".join(lines[:20]))
    assert_same(call(), first)
    assert len(set((first.f - (first.X**2).sum(axis=1)).round(9))) == 49


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    path = tmp_path_factory.mktemp("finished") / "s.csv"
    with mock.patch.object(fit, "fit_copy", fit_once):
        return path, lookalike(Simulation(1), budget=40, out=path)


@pytest.fixture
def stored(finished, tmp_path):
    """A sample file of this test's own, and the result of the call that wrote it."""
    return Path(shutil.copy(finished[0], tmp_path)), finished[1]


@pytest.mark.usefixtures("reusing_fits")
def test_a_finished_file_costs_nothing_and_gives_its_seed(stored):
    path, first = stored
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert_same(lookalike(problem := Simulation(1), budget=40, out=path), first)
    assert problem.calls == 0


@pytest.mark.usefixtures("reusing_fits")
def test_a_changed_problem_resumes_on_the_users_word(stored):
    (path, first), problem = stored, Simulation(1)
    problem.note = "new"
    with pytest.raises(ValueError, match="same_problem=True"):
        lookalike(problem, budget=40, out=path)
    assert_same(lookalike(problem, budget=40, out=path, same_problem=True), first)
    assert_same(lookalike(problem, budget=40, out=path), first)
    assert problem.calls == 0


def test_a_killed_job_resumes(whole, tmp_path):
    """This test fits again, so it also shows that the same samples give the same copy."""
    code = """if True:
        import os, sys
        from helpers import Simulation
        from icop_pymoo import lookalike
        from icop_pymoo.lookalikes.probing.sample_file import SampleFile
        append = SampleFile.append
        SampleFile.append = lambda *given: append(*given) if given[1] <= 50 else os._exit(9)
        lookalike(Simulation(1), budget=200, seed=5, out=sys.argv[1])
    """
    job = subprocess.run([sys.executable, "-c", code, tmp_path / "s.csv"], cwd=DATA.parent)
    assert job.returncode == 9
    assert_same(lookalike(problem := Simulation(1), budget=200, out=tmp_path / "s.csv"), whole)
    assert problem.calls == 149


@pytest.mark.parametrize(
    ("problem", "options", "words"),
    [
        (Simulation(2), {}, "other code or settings"),
        (Function(bowl, 2), {}, "another box"),
        (Simulation(1), {"budget": 50}, "budget=40"),
        (Simulation(1), {"seed": 2**40}, "seed="),
    ],
)
def test_another_call_is_refused_and_the_file_kept(stored, problem, options, words):
    before = stored[0].read_bytes()
    with pytest.raises(ValueError, match=words):
        lookalike(problem, **{"budget": 40, "out": stored[0], **options})
    assert stored[0].read_bytes() == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: "a,b\n1,2\n", "did not write it"),
        (lambda text: text.replace("version=1", "version=2"), "newer"),
        (lambda text: text.replace("\n", ",,\n", 1), "spreadsheet"),
        (lambda text: re.sub("\n7,.*", "", text), "8 in place of 7"),
        (lambda text: text + "1,2\n", "evaluation 40 .* damaged"),
    ],
)
def test_other_files_are_refused_and_kept(stored, change, words):
    path = stored[0]
    path.write_text(text := change(path.read_text()))
    with pytest.raises(ValueError, match=words):
        lookalike(Simulation(1), budget=40, out=path)
    assert path.read_text() == text


def test_a_file_has_one_writer(tmp_path):
    with files.exclusive(tmp_path / "s.csv"), pytest.raises(ValueError, match="in use"):
        lookalike(Simulation(1), out=tmp_path / "s.csv")


def test_a_changed_penalty_is_noticed(tmp_path):
    def call(weight):
        problem = Function(lambda X: bowl(X) + weight * np.maximum(X[:, 0] - 0.6, 0))
        return lookalike(problem, budget=40, seed=1, out=tmp_path / "s.csv")

    call(5)
    with pytest.raises(ValueError, match="other code or settings"):
        call(50)


def test_sample_file_version_1(tmp_path):
    path = shutil.copy(DATA / "formats" / "samples-1.csv", tmp_path)
    stored = np.loadtxt(path, delimiter=",", skiprows=2)[:, 1:]
    result = lookalike(problem := Simulation(1), budget=30, out=path, same_problem=True)
    assert np.array_equal(np.c_[result.X, result.f][:20], stored)
    assert problem.calls == 9
