"""Workers compute on what the caller holds, or the study is refused."""

import importlib
import os
import sys
import threading
from multiprocessing.pool import ThreadPool

import joblib
import numpy as np
import pytest
from distributed import Client
from helpers import Function, Simulation, Visits, assert_same_runs, bowl, small_study
from pymoo.parallelization import StarmapParallelization
from pymoo.problems.functional import FunctionalProblem
from warm_workers import warm_workers

from icop_pymoo import compare

SETTINGS = """
import threading
LOAD = 0
UNUSED_LOCK = threading.Lock()
def set_load(value):
    global LOAD
    LOAD = value
"""
MODEL = """
import dataclasses, enum, functools
import numba
from pymoo.core.problem import Problem
import my_settings
CONFIG, SCALE = {"load": 0}, 0
class Unit(enum.Enum):
    KILO = 1
@dataclasses.dataclass
class Part:
    unit: Unit = Unit.KILO
def in_dict(X): return X[:, 0] + CONFIG["load"]
def in_module(X): return X[:, 0] + my_settings.LOAD
def by_name(X): return X[:, 0] + globals().get("SCALE", 0)
def imported_late(X):
    from my_settings import LOAD
    return X[:, 0] + LOAD
def imported_by_name(X):
    import importlib
    return X[:, 0] + importlib.import_module("my_settings").LOAD
def through_a_setter(X):
    my_settings.set_load(my_settings.LOAD + 1)
    my_settings.LOAD -= 1
    return X[:, 0] + my_settings.LOAD
@functools.cache
def scale(): return SCALE
def cached(X): return X[:, 0] + scale()
@numba.njit
def compiled(X): return X[:, 0] + SCALE
class OnClass(Problem):
    load, part = 0, Part()
    @functools.cached_property
    def shift(self): return self.load * (self.part.unit is Unit.KILO)
    def _evaluate(self, X, out, *args, **kwargs): out["F"] = X[:, 0] + self.shift
"""
LOCKED = """
import threading
LOCK, LOAD = threading.Lock(), 0
def cost(X):
    with LOCK:
        return X[:, 0] + LOAD
"""
HALF = Visits([0.5] * 3)


@pytest.fixture
def load(tmp_path, monkeypatch):
    names = []

    def call(name, text, folder=""):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path / folder)
        names.append(name)
        return importlib.import_module(name)

    yield call
    for name in names:
        del sys.modules[name]


@pytest.fixture
def problems(load, monkeypatch):
    """Each is x + 100, by a setting that was made at run time. Their files are gone."""
    # imported_by_name takes all of a user's modules along, and the other tests would count as such.
    for name in [name for name in sys.modules if name.startswith("tests.") and name != __name__]:
        monkeypatch.delitem(sys.modules, name)
    settings, model = load("my_settings", SETTINGS), load("my_model", MODEL)
    settings.LOAD = model.CONFIG["load"] = model.SCALE = model.OnClass.load = 100
    for module in (settings, model):
        os.unlink(module.__file__)
    names = [
        "in_dict",
        "in_module",
        "by_name",
        "imported_late",
        "imported_by_name",
        "through_a_setter",
        "cached",
        "compiled",
    ]
    made = {name: Function(getattr(model, name)) for name in names}
    return made | {"on class": model.OnClass(n_var=3, xl=0, xu=1)}


@warm_workers()
def test_workers_see_what_was_set_at_run_time(problems):
    results = compare(problems, {"a": HALF}, budget=2, runs=2, n_jobs=2)
    assert results.runs.best_f.tolist() == [100.5] * 18


@warm_workers()
def test_a_worker_in_the_callers_process_leaves_its_classes_alone(problems):
    cls = type(problems["on class"])
    before = dict(vars(cls))
    with Client(processes=False, threads_per_worker=2, dashboard_address=None) as client:
        results = compare(problems, {"a": HALF}, budget=2, runs=1, executor=client.get_executor())
    assert (results.runs.best_f == 100.5).all()
    assert all(vars(cls)[name] is member for name, member in before.items())


@warm_workers()
def test_a_relative_import_inside_a_function_finds_the_callers_module(load, tmp_path):
    (tmp_path / "my_package").mkdir()
    (tmp_path / "my_package" / "settings.py").write_text(SETTINGS)
    text = "def cost(X):\n    from .settings import LOAD\n    return X[:, 0] + LOAD"
    (tmp_path / "my_package" / "__init__.py").write_text(text)
    load("my_start", "import my_package.settings; my_package.settings.LOAD = 100")
    problem = Function(sys.modules["my_package"].cost)
    assert small_study(problem, HALF, budget=1, n_jobs=2).runs.best_f[0] == 100.5


class Drifting(Simulation):
    shared = 0

    def _evaluate(self, X, out, *args, **kwargs):
        super()._evaluate(X, out)
        Drifting.shared += 1
        out["F"] += self.calls + Drifting.shared


@warm_workers()
def test_the_default_runs_on_fresh_copies_even_on_one_core(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 1)
    results = small_study(problem := Drifting(0), Visits([0, 0]), n_jobs=-1, runs=3, budget=4)
    assert results.runs.best_f.tolist() == [2] * 3 and problem.calls == Drifting.shared == 0
    small_study(problem, Visits([0, 0]), n_jobs=1, budget=4)
    assert problem.calls == 4


@warm_workers()
def test_a_long_chain_of_objects_is_sent():
    class Link:
        def __init__(self, following, size):
            self.following, self.size = following, size

    def total(link):
        found = 0
        while link:
            link, found = link.following, found + link.size
        return found

    first = None
    for _ in range(5000):
        first = Link(first, 1)
    problem = Function(lambda X: X[:, 0] + total(first))
    assert small_study(problem, HALF, budget=1, n_jobs=2).runs.best_f[0] == 5000.5


def test_what_cannot_be_pickled_is_refused_before_any_run(tmp_path):
    locked = Function(bowl)
    locked.lock = threading.Lock()
    with ThreadPool(1) as pool:
        runner = StarmapParallelization(pool.starmap)
        pooled = FunctionalProblem(3, sum, xl=0, xu=1, elementwise_runner=runner)
        for problem in (pooled, locked):
            with pytest.raises(ValueError, match=r"'p' cannot be sent.*n_jobs=1"):
                small_study(problem, n_jobs=-1, out=tmp_path / "s.db")
            assert not list(tmp_path.iterdir())
            assert small_study(problem, HALF, budget=2).runs.status[0] == "budget"


@warm_workers()
def test_a_copy_that_has_lost_something_is_refused_only_if_that_shows():
    class Forgets(Function):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = bowl(X) + (self.load or 0)

    problem = Forgets(bowl)
    problem.load, problem.handle, problem.exclude_from_serialization = 9, object(), ["handle"]
    assert_same_runs(small_study(problem, n_jobs=2), small_study(problem))
    problem.exclude_from_serialization = ["load"]
    with pytest.raises(ValueError, match=r"evaluates differently.*n_jobs=1"):
        small_study(problem, n_jobs=2)


@pytest.mark.parametrize("folder", ["", "site-packages"])
def test_a_module_that_must_be_imported_is_refused_once_it_differs(load, folder):
    module = load("my_locked", LOCKED, folder)
    assert small_study(Function(module.cost), HALF, budget=2, n_jobs=2).runs.best_f[0] == 0.5
    module.LOAD = np.float64(100)
    with pytest.raises(ValueError, match=r"LOAD was 100 and is now 0.*n_jobs=1"):
        small_study(Function(module.cost), HALF, n_jobs=2)
