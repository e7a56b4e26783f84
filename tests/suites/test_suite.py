import pickle
import sys

import ioh
import numpy as np
import pytest
from helpers import Function, bowl
from pymoo.problems import get_problem

from icop_pymoo import ICOP, Jump, Suite, evolve_icop, get_suite, run_recipe
from icop_pymoo.spaces.registry import space_of
from icop_pymoo.suites import named
from icop_pymoo.suites.catalogue import named_suites


def test_bbob_is_the_real_ioh_even_after_a_pickle():
    suite, X = get_suite("bbob", n_var=3, instances=[2]), np.random.default_rng(0).random((4, 3))
    for function, problem in enumerate(suite.values(), 1):
        theirs = ioh.get_problem(function, 2, 3)
        assert problem.pareto_front()[0, 0] == theirs.optimum.y
        assert pickle.loads(pickle.dumps(problem)).evaluate(X)[:, 0].tolist() == list(theirs(X))
    assert len(suite) == 24


@pytest.mark.parametrize("name", ["bbob", "ma-bbob", "pymoo", "jump"])
def test_named_suites_state_true_optima_and_reload_to_the_same_values(name, tmp_path):
    suite = get_suite(name, n_var=2, instances=None if name == "pymoo" else 2)
    suite.save(tmp_path / "s.json")
    loaded, X = Suite.load(tmp_path / "s.json"), [[0, 1], [1, 1]]
    assert list(loaded) == list(suite)
    for key, problem in loaded.items():
        assert np.array_equal(problem.evaluate(np.array(X)), suite[key].evaluate(np.array(X)))
        assert abs(problem.evaluate(problem.pareto_set()) - problem.pareto_front()).max() < 1e-10


@pytest.mark.parametrize("suite", named_suites().values(), ids=named_suites())
def test_a_record_describes_its_problems(suite):
    n_var = next(size for size in (9, 2, 5) if size in suite.dimensions)
    n_obj, instances = suite.objectives[0], 1 if suite.n_instances else None
    problems = get_suite(suite.name, n_var=n_var, n_obj=n_obj, instances=instances).values()
    found = {(problem.n_var, problem.n_obj, type(space_of(problem))) for problem in problems}
    assert found == {(n_var, n_obj, suite.space)}
    assert suite.n_functions in (1, len(problems))


NEW_FILE = """
from ...problems.bits.unitation import Cliff
from ...spaces.bits import Bits
from ..named_suite import NamedSuite

def _build(size):
    return {f"cliff-n{size.n_var}-k{k}": Cliff(size.n_var, k) for k in size.instances}

SUITE = NamedSuite("cliff", "Cliffs.", _build, space=Bits, dimensions=(6, 8), n_instances=2)
"""


def test_a_further_suite_is_one_file(tmp_path, monkeypatch):
    (tmp_path / "further.py").write_text(NEW_FILE)
    monkeypatch.setattr(named, "__path__", [*named.__path__, str(tmp_path)])
    names = [f"cliff-n{n}-k{k}" for n in (8, 6) for k in (1, 2)]
    assert list(get_suite("cliff", n_var=[8, 6])) == names
    assert get_suite("Cliff", n_var=6, instances=[3])["cliff-n6-k3"].k == 3
    with pytest.raises(ValueError, match="'cliff' has 6 or 8 dimensions, not 7"):
        get_suite("cliff", n_var=7)
    with pytest.raises(ValueError, match="'cliff' has one objective"):
        get_suite("cliff", n_var=6, n_obj=2)
    (tmp_path / "recipe.toml").write_text("[[suite]]\nname = 'cliff'\nn_var = [8, 6]")
    assert list(run_recipe(tmp_path / "recipe.toml", n_jobs=1)) == names


def test_a_file_records_settings_origin_and_features(tmp_path):
    made = evolve_icop(2, 8, {"fdc": 0.5}, seed=3)
    problems = {"made": made.problem, "A": get_problem("rastrigin", A=3), "g": get_problem("g6")}
    Suite(problems).save(tmp_path / "s.json")
    loaded = Suite.load(tmp_path / "s.json")
    assert loaded["made"].features == made.measured.values and loaded["A"].A == 3
    origin = loaded["made"].origin
    again = evolve_icop(2, 8, origin["targets"], seed=origin["seed"], budget=origin["budget"])
    assert again.problem.settings() == loaded["made"].settings()


def test_what_cannot_be_stored_is_refused_by_name_and_the_old_file_kept(tmp_path):
    narrowed = get_problem("sphere")
    narrowed.xu = narrowed.xu / 2
    (tmp_path / "s.json").write_text("old")
    with pytest.raises(ValueError, match=r"'mine'.*'narrowed'"):
        Suite({"ok": Jump(5, 2), "mine": Function(bowl), "narrowed": narrowed}).save(
            tmp_path / "s.json"
        )
    assert (tmp_path / "s.json").read_text() == "old"


def test_joining_never_drops_a_problem():
    with pytest.raises(ValueError, match="both suites have a problem named 'a'"):
        Suite({"a": Jump(5, 2)}) | {"a": Jump(5, 3)}


def test_features_and_coverage_list_the_unplaced():
    problems = {
        "easy": Function(bowl, at=[0.3] * 3),
        "twin": Function(bowl, at=[0.3] * 3),
        "other": ICOP.random(3, 30, seed=1),
        "unknown": Function(bowl),
        "wrong": Function(bowl, at=[0.9] * 3),
    }
    with pytest.warns(UserWarning, match="'wrong' is unplaced"):
        features, coverage = Suite(problems).features(), Suite(problems).coverage()
    assert features.optimum.tolist() == ["known"] * 3 + ["unknown", "wrong"]
    assert features.fdc.isna().tolist() == [False] * 3 + [True] * 2 and features.dm.notna().all()
    assert coverage == 2 and Suite().coverage() == 0


def test_a_problem_that_cannot_be_measured_is_unplaced_and_stops_no_other():
    problems = {
        "unbounded": Function(bowl, xl=None, xu=None),
        "raises": Function(lambda X: 1 / 0),
        "NaN": Function(lambda X: X[:, 0] * np.nan),
        "fine": ICOP.random(3, 5, seed=1),
    }
    with pytest.warns(UserWarning, match="is unplaced: cannot measure it") as warned:
        features = Suite(problems).features()
    assert len(warned) == 3 and features.optimum.tolist() == ["unmeasured"] * 3 + ["known"]
    assert features.fdc.isna().tolist() == [True, True, True, False]


def test_bad_requests_say_what_is_valid(monkeypatch):
    with pytest.raises(ValueError, match="atlas-1, bbob, dtlz, jump, ma-bbob"):
        get_suite("cec", n_var=2)
    monkeypatch.setitem(sys.modules, "ioh", None)
    with pytest.raises(ImportError, match=r"pip install .*\[bbob\]"):
        get_suite("bbob", n_var=2)
