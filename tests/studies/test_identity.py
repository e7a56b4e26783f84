"""A store never passes off the runs of one problem or algorithm as another's."""

import collections
import cProfile
import functools
import os
import random
import time

import numpy as np
import pytest
import scipy.stats
from helpers import Function, Simulation, Visits, assert_same_runs, bowl, small_study
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.meta import Meta
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.variable import Choice, Real

import icop_pymoo
from icop_pymoo import compare
from icop_pymoo.studies.identity.fingerprints.changes import changes
from icop_pymoo.studies.identity.fingerprints.description import describe


@pytest.fixture
def study(tmp_path):
    return functools.partial(small_study, out=tmp_path / "s.db")


def test_a_setting_beside_a_written_key_is_compared(study):
    study(problem := Simulation(1))
    assert_same_runs(study(problem, runs=2), small_study(Simulation(1), runs=2))
    with pytest.raises(ValueError, match=r"inputs\.load was 1 and is now 100"):
        study(Simulation(100))


def test_a_setting_that_evaluation_might_write_but_does_not_is_compared(study):
    class Late(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            if len(X) > 10**6:
                self.limit = 0
            out["F"] = np.minimum(bowl(X), self.limit)

    problem = Late(n_var=2, xl=0, xu=1)
    problem.limit = 50
    study(problem)
    problem.limit = 60  # No evaluation would show it.
    with pytest.raises(ValueError, match="limit was 50 and is now 60"):
        study(problem)


def read(name):
    return float(os.environ[name])


READERS = {
    "shift": lambda: Function(lambda X: bowl(X) + read("LOAD")),
    "scale": lambda: Function(lambda X: bowl(X) * read("LOAD")),
    "tiny values": lambda: Function(lambda X: bowl(X) * read("LOAD") * 1e-30),
    "loosened constraint": lambda: Function(bowl, g=lambda X: X[:, 0] - read("LOAD")),
    "nothing feasible": lambda: Function(bowl, g=lambda X: X[:, 0] + read("LOAD")),
    "mostly penalty": lambda: Function(
        lambda X: np.where(X[:, 0] > 0.1, 1e30, bowl(X) + read("LOAD"))
    ),
    "seeded noise": lambda: Function(
        lambda X: read("LOAD") * np.random.rand(len(X)) + 9 * np.random.rand(len(X))
    ),
    "noise of its own": lambda: Function(
        lambda X, rng=np.random.default_rng(): read("LOAD") + rng.normal(size=len(X))  # noqa: B008
    ),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_change_outside_the_settings_shows_in_a_handful_of_evaluations(kind, study, monkeypatch):
    monkeypatch.setenv("LOAD", "1")
    study(READERS[kind](), budget=300)
    study(problem := READERS[kind](), budget=300)
    assert 0 < len(problem.seen) <= 4
    monkeypatch.setenv("LOAD", "1.001")
    with pytest.raises(ValueError, match=r"problem 'p' has changed.* at a point where it is now"):
        study(problem := READERS[kind](), budget=300)
    assert len(problem.seen) <= 8


def test_noise_that_no_seed_fixes_resumes_until_the_values_move(study, monkeypatch):
    def noisy(X):
        return read("LOAD") + np.frombuffer(os.urandom(4 * len(X)), np.uint32) / 2**32

    monkeypatch.setenv("LOAD", "1")
    study(Function(noisy))
    assert len(study(Function(noisy), runs=2).runs) == 2
    monkeypatch.setenv("LOAD", "100")
    with pytest.raises(ValueError, match="has changed"):
        study(Function(noisy))


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-14), (np.float32, 1e-6)])
def test_another_rounding_is_no_change(dtype, error, study, monkeypatch):
    problem = Function(lambda X: (bowl(X) * read("LOAD")).astype(dtype))
    for load in (1.0, 1 + error):
        monkeypatch.setenv("LOAD", repr(load))
        assert study(problem).runs.status[0] == "budget"


def test_a_problem_that_no_longer_evaluates_is_not_resumed(study, monkeypatch):
    monkeypatch.setenv("LOAD", "1")
    study(READERS["shift"]())
    monkeypatch.delenv("LOAD")
    with pytest.raises(ValueError, match=r"could not be checked.*KeyError"):
        study(READERS["shift"]())


def test_an_algorithm_that_reads_its_step_from_outside_is_replayed(study, monkeypatch):
    class Steps(Visits):
        def _infill(self):
            step = read("STEP") * self.random_state.normal(size=(4, 3))
            return Population.new(X=self.pop[np.argmin(self.pop.get("f"))].X + step)

        def _advance(self, infills=None, **kwargs):
            self.pop = infills

    monkeypatch.setenv("STEP", "0.1")
    study(Function(bowl), Steps([0.5] * 3))
    study(problem := Function(bowl), Steps([0.5] * 3))
    assert len(problem.seen) == 4
    monkeypatch.setenv("STEP", "0.2")
    with pytest.raises(ValueError, match=r"algorithm 'a' has changed.*other points in step 2"):
        study(Function(bowl), Steps([0.5] * 3))


def test_mixed_variables_are_checked_and_kept(study, monkeypatch):
    class Mixed(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = x["size"] + len(x["metal"]) + read("LOAD")

    variables = {"size": Real(bounds=(0, 1)), "metal": Choice(options=["tin", "steel"])}
    problem = Mixed(vars=variables, elementwise=True)
    monkeypatch.setenv("LOAD", "1")
    results = study(problem, MixedVariableGA(10))
    assert results.best_x("p", "a", 0)["size"] + 4 == pytest.approx(results.runs.best_f[0])
    monkeypatch.setenv("LOAD", "2")
    with pytest.raises(ValueError, match="has changed"):
        study(problem, MixedVariableGA(10))


class Logging(Problem):
    """Keeps track of its evaluations in every way that comes to mind."""

    total = 0

    def __init__(self):
        super().__init__(n_var=2, xl=0, xu=1)
        self.log, self.memo, self.recent, self.best = [], {}, collections.deque(maxlen=3), np.inf
        self.stats = {"calls": np.zeros(1), "weight": 2}

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = f = self.stats["weight"] * bowl(X)
        type(self).total += 1
        self.log.append({"x": X, "at": time.time()})
        self.memo.update(zip(map(tuple, X), f, strict=True))
        self.recent.append(X)
        self.best, self.last = min(self.best, f.min()), X
        np.add(self.stats["calls"], 1, out=self.stats["calls"])


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_counters_and_logs_do_not_block_resuming(study, n_jobs):
    study(problem := Logging(), n_jobs=n_jobs)
    problem.evaluate(np.full((1, 2), 0.3))
    for runs, each in enumerate([problem, Logging(), problem], 2):
        assert len(study(each, runs=runs).runs) == runs
    problem.stats["weight"] = 3
    with pytest.raises(ValueError, match=r"stats\.weight was 2 and is now 3"):
        study(problem)


def test_a_log_that_an_algorithm_keeps_does_not_block_resuming(study):
    log, algorithm = [], Visits([0.1] * 3)
    algorithm.callback = lambda running: log.append(running.pop)
    study(Function(bowl), algorithm, budget=5)
    assert len(study(Function(bowl), algorithm, budget=5, runs=2).runs) == 2 and log


def test_the_mask_of_an_array_counts():
    assert changes(*(describe([np.ma.array([1.0], mask=[m]), "m"]).fingerprint for m in (0, 1)))


def test_values_that_depend_on_their_batch_are_no_change(study):
    problem = Function(lambda X: bowl(X) + X[:, 0].mean())
    study(problem)
    assert len(study(problem, runs=2).runs) == 2


def test_the_source_of_a_wrapper_counts():
    def wrapped(do):
        cls = type("Wrapper", (Meta, Problem), {"do": do, "__module__": __name__})
        return describe(cls(Function(bowl))).fingerprint

    assert changes(wrapped(lambda *a: 1), wrapped(lambda *a: 2))


class City:
    def __init__(self, size):
        self.size = size


def chain(n):
    cities = [City(i) for i in range(n)]
    for city, following in zip(cities, cities[1:] + cities[:1], strict=True):
        city.next = following
    return cities[0], cities[-1]


def clique(n, collect):
    cities = [City(i) for i in range(n)]
    for city in cities:
        city.near = collect(random.Random(1).sample(cities, 9))
    return cities, cities[-1]


def shared_lists(n):
    last = City(0)
    return functools.reduce(lambda inner, _: [inner, inner], range(n), [last, 1.0]), last


GRAPHS = {
    "chain": chain,
    "lists": lambda n: clique(n, list),
    "sets": lambda n: clique(n, set),
    "keys": lambda n: clique(n, dict.fromkeys),
    "deques": lambda n: clique(n, collections.deque),
    "shared lists": shared_lists,
}


@pytest.mark.parametrize("kind", GRAPHS)
def test_the_cost_is_linear_however_objects_refer_to_each_other(kind):
    def calls(n):
        graph, profile = GRAPHS[kind](n)[0], cProfile.Profile()
        profile.runcall(describe, {"graph": graph})
        return sum(entry.callcount for entry in profile.getstats())

    calls(20)  # The first walk also parses this file, for the source of City.
    assert calls(1200) < 4.4 * calls(300)
    (graph, last), (twin, _) = GRAPHS[kind](1200), GRAPHS[kind](1200)
    same = describe({"graph": graph}).fingerprint
    assert not changes(same, describe({"graph": twin}).fingerprint)
    last.size = -1
    assert [c.new for c in changes(same, describe({"graph": graph}).fingerprint)] == ["-1"]


def test_lists_of_numbers_that_share_their_items_do_not_unfold():
    table = functools.reduce(lambda inner, _: [inner, inner], range(100), [1.0])
    assert len(describe({"table": table}).fingerprint) < 200


DATA = st.recursive(
    st.integers(-5, 5) | st.sampled_from(["a", "b", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=5,
)


@given(DATA, DATA)
def test_fingerprints_of_data_differ_exactly_if_it_does(a, b):
    found = changes(describe({"v": a}).fingerprint, describe({"v": b}).fingerprint)
    assert bool(found) == (repr(a) != repr(b))


def by_name():
    from random import Random

    from numpy.random import PCG64, Generator, RandomState, default_rng, rand

    noise = scipy.stats.uniform()
    return {
        "default_rng": lambda: default_rng().random(),
        "PCG64": lambda: Generator(PCG64()).random(),
        "RandomState": lambda: RandomState().rand(),
        "Random": lambda: Random().random(),
        "reseeded": lambda: np.random.seed() or random.seed() or rand() * random.random(),
        "scipy": lambda: noise.rvs(),
        "Sobol": lambda: scipy.stats.qmc.Sobol(1).random(1)[0, 0],
    }


def test_an_unseeded_generator_is_seeded_however_it_was_imported():
    problems = {k: Function(lambda X, f=f: [f() for _ in X]) for k, f in by_name().items()}
    first, second, sent = (
        compare(problems, {"a": Visits([0.5] * 3)}, budget=3, runs=3, n_jobs=n) for n in (1, 1, 2)
    )
    assert_same_runs(first, second)
    assert_same_runs(first, sent)
    assert (first.runs.groupby("problem").best_f.nunique() == 3).all()
    assert len({by_name()["default_rng"]() for _ in "12"}) == 2


def test_new_generators_are_the_children_of_the_runs_seed():
    problem = Function(lambda X: [np.random.default_rng().random()])
    seed = small_study(problem, Visits([0.5] * 3), budget=3).runs.seed[0]
    children = np.random.SeedSequence(int(seed)).spawn(3)
    assert problem.seen == [np.random.default_rng(child).random() for child in children]


class Tilted(icop_pymoo.ICOP):
    pass


def test_reading_the_features_of_a_subclass_is_no_change():
    problem = Tilted([[0.5]], [0])
    before = describe(problem).fingerprint
    assert problem.features == problem.origin == {}
    assert not changes(before, describe(problem).fingerprint)
