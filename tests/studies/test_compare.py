import functools
import random
import signal
from importlib import import_module

import numpy as np
import pytest
from helpers import Function, assert_same_runs, bowl, small_study
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA, GA
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.termination import get_termination
from pymoo.vendor.vendor_cmaes import MyCMAEvolutionStrategy
from scipy.stats.qmc import LatinHypercube
from warm_workers import warm_workers

from icop_pymoo import CompactGA, Jump, OneMax, Results, compare

PYMOO = [
    *("cmaes.CMAES", "cmaes.SimpleCMAES", "cmaes.BIPOPCMAES", "de.DE", "direct.DIRECT", "es.ES"),
    *("g3pcx.G3PCX", "ga.GA", "ga.BGA", "ga_niching.NicheGA", "isres.ISRES", "nelder.NelderMead"),
    *("nrbo.NRBO", "pattern.PatternSearch", "pso.PSO", "pso_ep.EPPSO", "sres.SRES", "brkga.BRKGA"),
    "random_search.RandomSearch",
]


@pytest.mark.parametrize("name", PYMOO)
def test_every_pymoo_algorithm_is_exact_and_reproducible(name):
    module, cls = name.split(".")
    algorithm = getattr(import_module(f"pymoo.algorithms.soo.nonconvex.{module}"), cls)()
    budget = 1213 if cls == "BRKGA" else 421
    problems = [Function(bowl, n_var=20, vtype=bool if cls == "BGA" else float) for _ in "12"]
    np.random.seed(5)
    state = np.random.get_state()[1].copy(), random.getstate(), np.random.default_rng
    results = [small_study(problem, algorithm, budget=budget) for problem in problems]
    assert np.array_equal(state[0], np.random.get_state()[1])
    assert state[1:] == (random.getstate(), np.random.default_rng)
    assert problems[0].seen == problems[1].seen
    run, seen = results[0].runs.iloc[0], np.array(problems[0].seen)
    assert (run.status, run.n_eval, len(seen)) == ("budget", budget, budget)
    if cls in ("DE", "GA", "BGA", "CMAES", "PSO", "PatternSearch"):  # These stay within bounds.
        best = np.minimum.accumulate(seen)
        improved = np.flatnonzero(np.diff(best, prepend=np.inf))
        assert np.array_equal(results[0].trace("p", "a", 0), [improved + 1, best[improved]])


def test_a_hit_is_timed_exactly_and_ends_the_run():
    problem = Function(bowl, optimum=0.0)
    run = small_study(problem, DE(pop_size=30), budget=10**5, precision=1e-3).runs.iloc[0]
    assert run.status == "hit" and run.n_eval < run.hit_evaluation + 30
    assert len(problem.seen) == run.n_eval + 1  # The hit is confirmed.
    assert run.hit_evaluation == np.argmax(np.array(problem.seen) <= 1e-3) + 1


def test_the_budget_replaces_the_default_termination_but_not_the_users():
    flat = Function(lambda X: np.ones(len(X)))
    assert small_study(flat, DE(pop_size=10), budget=907).runs.status[0] == "budget"
    assert small_study(flat, CMAES(), budget=907).runs.status[0] == "stopped"
    limited = DE(pop_size=10)
    limited.termination = get_termination("soo", n_max_evals=20)
    assert small_study(flat, limited, budget=907).runs.n_eval[0] == 20
    run = small_study(Jump(40, 9), CompactGA(termination=("n_gen", 7)), budget=907).runs.iloc[0]
    assert (run.status, run.n_eval) == ("stopped", 14)


def test_only_feasible_points_count_and_nan_never():
    def f(X):
        return np.where(X[:, 1] > 0.8, np.nan, X[:, 0])

    results = small_study(Function(f, g=lambda X: 0.5 - X[:, 0]), RandomSearch(), budget=500)
    assert 0.5 <= results.runs.best_f[0] < 0.52
    hopeless = small_study(Function(f, g=lambda X: 2 - X[:, 0]), DE(), budget=150)
    assert np.isnan(hopeless.runs.best_f[0]) and "no feasible point" in " ".join(hopeless.notes())


@pytest.mark.parametrize("budget", [1, 2, 37, 38, 5001])
def test_the_cga_runs_compiled_and_as_it_does_elsewhere(budget, monkeypatch):
    watched = Jump(12, 2)
    watched.callback = lambda X, out: None
    looped = small_study(watched, CompactGA(9), budget=budget, runs=8)
    calls, original = [], Evaluator.eval
    monkeypatch.setattr(Evaluator, "eval", lambda *a, **k: calls.append(original(*a, **k)))
    compiled = small_study(Jump(12, 2), CompactGA(9), budget=budget, runs=8)
    assert len(calls) == 8
    assert_same_runs(compiled, looped)
    for run in compiled.runs.query("status == 'hit'").itertuples():
        res = minimize(Jump(12, 2), CompactGA(9), seed=run.seed)
        assert res.data["hit_evaluation"] == run.hit_evaluation


def test_a_run_does_not_depend_on_the_rest_of_the_study():
    small = small_study(Function(bowl), DE(), budget=150, runs=2)
    problems, algorithms = {"q": Function(bowl), "p": Function(bowl)}, {"b": GA(), "a": DE()}
    large = compare(problems, algorithms, budget=150, runs=3, n_jobs=1)
    assert np.array_equal(small.trace("p", "a", 1), large.trace("p", "a", 1))
    assert large.runs.seed.is_unique


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
@warm_workers()
def test_generators_that_problems_and_algorithms_keep_are_seeded_by_the_run(make):
    noise = make()

    class Mine(RandomSearch):
        def _infill(self):
            return Population.new(X=np.array([[self.draw() for _ in range(3)]]))

    algorithm = Mine()
    algorithm.draw = lambda own=make(): own.random()  # noqa: B008
    for problem in (Function(bowl), Function(lambda X: [noise.random() for _ in X])):
        first, second = (small_study(problem, algorithm, budget=9, runs=3) for _ in "12")
        assert_same_runs(first, second)
        assert first.runs.best_f.is_unique
    if make is np.random.default_rng:
        assert_same_runs(first, small_study(problem, algorithm, budget=9, runs=3, n_jobs=2))


def test_each_runs_copy_of_an_algorithm_has_its_own_stream():
    class Holds(RandomSearch):
        def __init__(self, source, draw):
            super().__init__()
            self.source, self.draw = source, draw

        def _infill(self):
            return Population.new(X=self.draw(self.source))

        _initialize_infill = _infill

    def study(n_jobs):
        algorithms = {
            "draws": Holds(np.random.default_rng(), lambda rng: rng.random((1, 3))),
            "spawns": Holds(np.random.default_rng(), lambda rng: rng.spawn(1)[0].random((1, 3))),
            "engine": Holds(LatinHypercube(3), lambda engine: engine.random(1)),
        }
        return compare({"p": Function(bowl)}, algorithms, budget=3, runs=3, n_jobs=n_jobs)

    assert_same_runs(first := study(1), study(2))
    assert first.runs.best_f.nunique() == 9


def test_a_problem_that_draws_its_instance_on_first_use_is_refused():
    class Lazy(Function):
        @functools.cached_property
        def shift(self):
            return self.rng.random()

        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = np.full(len(X), self.shift)

    problem = Lazy(bowl)
    problem.rng = np.random.default_rng(7)
    with pytest.raises(ValueError, match=r"first evaluation only.*draw in __init__"):
        small_study(problem, RandomSearch(), budget=3)
    problem.evaluate(np.zeros(3))
    runs = small_study(problem, RandomSearch(), budget=3, runs=2).runs
    assert (runs.best_f == np.random.default_rng(7).random()).all()


def test_budgets_and_algorithms_may_be_functions_of_the_problem():
    problems = {"small": Jump(20, 9), "large": Jump(30, 9)}
    algorithms = {"cga": lambda problem: CompactGA(problem.n_var)}
    results = compare(problems, algorithms, budget=lambda p: 3 * p.n_var, runs=1, n_jobs=1)
    assert results.runs.n_eval.tolist() == [60, 90]


@pytest.mark.parametrize("how", ["signal", "raise"])
def test_cmaes_cannot_swallow_an_interrupt(how, monkeypatch, tmp_path):
    def tell(*args, **kwargs):
        if how == "raise":
            raise KeyboardInterrupt
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(MyCMAEvolutionStrategy, "tell", tell)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        small_study(Function(bowl), CMAES(), budget=500, out=tmp_path / "s.db")
    signal.signal(signal.SIGINT, previous)
    assert Results.load(tmp_path / "s.db").runs.empty


def test_an_error_inside_cmaes_is_a_failure_not_a_stop(monkeypatch):
    monkeypatch.setattr(MyCMAEvolutionStrategy, "tell", lambda *args: None + 1)
    with pytest.warns(UserWarning, match="failed.*TypeError"):
        assert small_study(Function(bowl), CMAES(), budget=500).runs.status[0] == "failed"


@pytest.mark.parametrize(
    ("problem", "algorithm", "message"),
    [
        (Function(bowl), DE().setup(Function(bowl)), "already set up"),
        (Function(bowl, vtype=bool), DE(), "real-valued"),
        (
            Function(bowl, n_var=30, vtype=bool),
            GA(sampling=BGA().initialization.sampling),
            "real-v",
        ),
        (Function(bowl, vtype=int, xu=5), DE(), "real-valued"),
        (Function(bowl), CompactGA(), "binary problem"),
        (Function(bowl), BGA(), "samples bit strings"),
        (OneMax(2), CompactGA(), "n_var >= 3"),
        (get_problem("zdt1"), DE(), "minimises one objective"),
        (Function(bowl), DE, "such as DE()"),
        (Function(bowl), "de", "pymoo Algorithm"),
    ],
)
def test_a_mismatch_is_refused_before_anything_runs(problem, algorithm, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        small_study(problem, algorithm, budget=100, out=tmp_path / "s.db")
    assert not getattr(problem, "seen", []) and not list(tmp_path.iterdir())
