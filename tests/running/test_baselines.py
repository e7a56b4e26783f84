import sys
from contextlib import suppress

import cma
import ioh
import minionpy
import numpy as np
import pytest
from helpers import Function, assert_same_runs, bowl, small_study
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy import optimize
from threadpoolctl import threadpool_limits

from icop_pymoo import OneMax, TargetTermination, baselines, compare, get_suite
from icop_pymoo.studies.identity.fingerprints.description import describe

NAMES = ["lbfgsb", "slsqp", "scipy-de", "dual-annealing", "bipop-cmaes", "lshade"]
BOX = [(-5.0, 5.0)] * 3


def pycma(f, rng, budget):
    def relative(es):
        es.opts["tolfun"] = es.opts["tolfunhist"] = 1e-12 * abs(es.fit.fit[0])

    options = {"bounds": [-5, 5], "seed": rng.integers(1, 2**30), "verbose": -9}
    start = lambda: rng.uniform(-5, 5, 3)  # noqa: E731
    cma.fmin2(f, start, 2, options, restarts=9, bipop=True, callback=relative)


def minion(f, rng, budget):
    options = {"x_tol": -1.0, "bound_strategy": "reflect-random"}
    seed = int(rng.integers(1, 2**30))
    minionpy.LSHADE(lambda X: list(map(f, X)), BOX, None, budget, None, seed, options).optimize()


# The calls that the manual gives, where f is not large beside what a run gains.
DIRECT = {
    "scipy-de": lambda f, rng, budget: optimize.differential_evolution(f, BOX, tol=1e-14, rng=rng),
    "bipop-cmaes": pycma,
    "lshade": minion,
}


@pytest.mark.parametrize("name", DIRECT)
def test_a_baseline_evaluates_the_points_of_a_direct_call(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    budget, ours, theirs, rastrigin = 1000, [], [], ioh.get_problem(24, 1, 3)
    problem = get_suite("bbob", n_var=3, instances=1)["bbob-f24-i1-d3"]
    quick = small_study(problem, baselines(name)[name], budget=budget)
    problem.callback = lambda X, out: ours.extend(X.tolist())
    state = np.random.get_state()
    results = small_study(problem, baselines(name)[name], budget=budget)
    assert np.array_equal(np.random.get_state()[1], state[1]) and not list(tmp_path.iterdir())
    assert_same_runs(quick, results)

    def f(x):
        if len(theirs) == budget:
            raise RuntimeError
        theirs.append(list(x))
        return rastrigin(x)

    with suppress(RuntimeError), threadpool_limits(1):  # as in a run: rounding depends on it
        DIRECT[name](f, np.random.default_rng(results.runs.seed[0]), budget)
    np.random.set_state(state)
    assert ours == theirs and len(ours) == budget


class InUnits(Problem):
    """A problem whose variables, values and constraints are each multiplied by a unit."""

    def __init__(self, problem, x_units, f_units, g_units=1.0, shift=0.0):
        sizes = {name: getattr(problem, name) for name in ("n_var", "n_obj", "n_ieq_constr")}
        xl, xu = ((bound + shift) * x_units for bound in problem.bounds())
        super().__init__(xl=xl, xu=xu, **sizes)
        self.inner, self.units, self.shift = problem, (x_units, f_units, g_units), shift

    def _evaluate(self, X, out, *args, **kwargs):
        x_units, f_units, g_units = self.units
        F, G = self.inner.evaluate(X / x_units - self.shift, return_values_of=["F", "G"])
        out["F"], out["G"] = F * f_units, G * g_units


def run(problem, name, budget, target=-np.inf):
    termination = TargetTermination(max(target, -1e300), n_max_evals=budget)
    return minimize(problem, baselines(name)[name], termination, seed=1)


UNIT = st.floats(-20, 20).map(lambda exponent: 10.0**exponent)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8)
@given(st.tuples(UNIT, UNIT), UNIT, st.sampled_from([0, -0.5, 273.15]))
def test_hits_survive_a_change_of_units(name, x_units, f_unit, shift):
    ellipse = Function(lambda X: 5 + bowl(X) + 30 * (X[:, 0] - X[:, 1]) ** 2, n_var=2)
    problem = InUnits(ellipse, np.array(x_units), f_unit, shift=shift)
    budget = 100 if name in ("lbfgsb", "slsqp", "dual-annealing") else 2000
    assert run(problem, name, budget, (5 + 1e-8) * f_unit).data["hit_evaluation"] is not None


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("inner", ["rastrigin", "g6"])
def test_in_units_that_round_nothing_a_run_is_the_same(name, inner):
    def improvements(x_units, f_unit, g_units):
        problem = InUnits(get_problem(inner), np.array(x_units), f_unit, g_units)
        return [(at, f / f_unit) for at, f in run(problem, name, 600).data["improvements"]]

    g_units = np.array([2.0**50, 2.0**-50]) if inner == "g6" else 1.0
    assert improvements([2.0**-70, 2.0**40], 2.0**-60, g_units) == improvements([1, 1], 1, 1) != []


@pytest.mark.parametrize("name", ["nsga2", "nsga3", "sms-emoa", "moead"])
def test_with_several_objectives_too(name):
    def front(x_unit, f_units):
        problem = InUnits(get_problem("dtlz2", n_var=4), x_unit, f_units)
        algorithm = baselines(name)[name](problem, pop_size=21)
        return minimize(problem, algorithm, ("n_gen", 8), seed=1).pop.get("F") / f_units

    assert np.array_equal(front(2.0**-60, 2.0 ** np.array([-30, 0, 30])), front(1, np.ones(3)))


def test_all_reach_the_precision_whatever_is_added_to_f():
    problem = Function(lambda X: bowl(X) + 1000, n_var=2, optimum=1000)
    results = compare({"p": problem}, baselines(), budget=2000, runs=1, n_jobs=1)
    assert results.algorithms == NAMES and (results.runs.status == "hit").all()


@pytest.mark.parametrize("name", ["lbfgsb", "slsqp"])
def test_a_wide_box_costs_a_local_search_no_digits(name):
    problem = Function(bowl, xl=-1e6, xu=1e6)
    assert run(problem, name, 200, 1e-8).data["hit_evaluation"] is not None


@pytest.mark.parametrize("name", ["lbfgsb", "slsqp", "dual-annealing"])
def test_nor_does_a_large_constant_in_f(name):
    problem = Function(lambda X: (X - 0.3) ** 2 @ [1, 10, 100] + 1e6)
    assert run(problem, name, 300, 1e6 + 1e-8).data["hit_evaluation"] is not None


@pytest.mark.parametrize("name", NAMES)
def test_a_variable_with_equal_bounds_changes_nothing(name):
    fixed = Function(lambda X: bowl(X[:, [0, 2]]), xl=np.array([0, 7, 0]), xu=np.array([1, 7, 1]))
    with_it, without = run(fixed, name, 150), run(Function(bowl, n_var=2), name, 150)
    assert with_it.data["improvements"] == without.data["improvements"] and with_it.X[1] == 7
    assert run(Function(bowl, xl=0.5, xu=0.5), name, 9).X.tolist() == [0.5] * 3


@pytest.mark.filterwarnings("error")
def test_all_spend_their_budget_on_awkward_problems():
    problems = {
        "nan": Function(lambda X: np.where(X[:, 0] > 0.5, np.nan, bowl(X))),
        "only infinity": Function(lambda X: np.full(len(X), np.inf)),
        "flat": Function(lambda X: np.ones(len(X))),
        "one variable": Function(lambda X: -abs(X[:, 0] - 0.5), n_var=1),
        "huge": Function(lambda X: np.where(X[:, 0] > 0.5, 1e300, bowl(X))),
        "nan in g": Function(bowl, g=lambda X: np.where(X[:, 1] > 0.5, np.nan, 0.5 - X[:, 0])),
        "never feasible": Function(bowl, g=lambda X: 1 + X[:, 0]),
    }
    runs = compare(problems, baselines(), budget=200, runs=1, n_jobs=1).runs
    assert (runs.status == "budget").all() and runs.best_f.notna().sum() == 30


@pytest.mark.parametrize("name", NAMES)
def test_each_is_led_into_a_region_that_no_random_point_would_find(name):
    ball = Function(lambda X: X.sum(axis=1), g=lambda X: bowl(X) - 1e-5)  # 1e-7 of the box
    assert run(ball, name, 3000, target=1).data["hit_evaluation"] is not None


@pytest.mark.parametrize("name", ["lbfgsb", "slsqp", "dual-annealing"])
def test_local_searches_reach_an_optimum_on_a_constraint(name):
    g6 = small_study(get_problem("g6"), baselines(name)[name], budget=2000, precision=1e-4)
    assert g6.runs.status[0] == "hit"

    class Line(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"], out["H"] = (X**2).sum(axis=1), X.sum(axis=1) - 1

    least = (1 - 1e-4) ** 2 / 2  # at the edge of pymoo's tolerance
    line = run(Line(n_var=2, n_eq_constr=1, xl=-2, xu=2), name, 1000, least + 1e-7)
    assert line.data["hit_evaluation"] is not None


def test_slsqp_pays_once_for_each_point():
    g6, seen = get_problem("g6"), []
    g6.callback = lambda X, out: seen.extend(x.tobytes() for x in X)
    row = small_study(g6, baselines("slsqp")["slsqp"], budget=300, precision=1e-4).runs.iloc[0]
    assert row.status == "hit" and len(set(seen[: row.n_eval])) == row.n_eval


def test_a_missing_baseline_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "minionpy", None)
    assert list(baselines()) == NAMES[:-1]
    with pytest.raises(ImportError, match="pip install minionpy"):
        baselines("LSHADE")


def test_bad_names_and_spaces_are_refused():
    with pytest.raises(ValueError, match="did you mean 'lbfgsb'"):
        baselines("L-BFGS-B")
    problems = {"box": Function(bowl), "open": Function(bowl, xl=None)}
    with pytest.raises(ValueError, match="'open': it needs finite bounds"):
        compare(problems, baselines("slsqp"), budget=9, n_jobs=1)
    with pytest.raises(ValueError, match="takes bit strings"):
        compare({"p": OneMax(5)}, baselines("slsqp"), budget=9, n_jobs=1)


def test_a_baseline_for_a_tiny_box_leaves_pymoos_shared_operators_alone():
    def defaults():
        return [describe(made).fingerprint for made in (NSGA2(), GA(), SMSEMOA())]

    before, tiny = defaults(), get_problem("zdt1", n_var=2)
    tiny.xu = tiny.xu * 1e-15
    for make in baselines("nsga2", "nsga3", "sms-emoa", "moead").values():
        make(tiny)
    assert defaults() == before and NSGA2().eliminate_duplicates.epsilon == 1e-16
    assert baselines("nsga2")["nsga2"](tiny).mating.eliminate_duplicates.epsilon == 0
