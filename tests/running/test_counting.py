"""What counts as an evaluation, as a feasible point and as a limit."""

import copy
import functools

import numpy as np
import pytest
from helpers import Function, Visits, bowl, small_study
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.algorithms.moo.rvea import RVEA
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA, GA
from pymoo.algorithms.soo.nonconvex.nelder import NelderMead
from pymoo.algorithms.soo.nonconvex.nrbo import NRBO
from pymoo.algorithms.soo.nonconvex.pattern import PatternSearch
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.variable import Integer, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.single.flowshop_scheduling import create_random_flowshop_problem
from pymoo.problems.single.knapsack import create_random_knapsack_problem
from pymoo.problems.single.traveling_salesman import create_random_tsp_problem
from warm_workers import warm_workers

from icop_pymoo import ICOP, UMDA, BinaryICOP, CompactGA, Jump, OneMax, OnePlusOneEA
from icop_pymoo._workers.parallel import Workers
from icop_pymoo.studies.compare import run_plan
from icop_pymoo.studies.plan import make_plan

pytestmark = pytest.mark.filterwarnings("ignore:a found its best points")  # as many are meant to


def first(X):
    return X[:, 0].astype(float)


def shifted_in_place(X):
    X -= 4
    return (X**2).sum(axis=1)


def test_the_point_that_was_asked_for_is_judged():
    inside = small_study(Function(shifted_in_place, 2, xl=1, xu=10), Visits([4.0, 4.0]), budget=2)
    assert inside.runs.best_f[0] == 0 and inside.best_x("p", "a", 0).tolist() == [4, 4]
    clips = Function(lambda X: first(X.clip(0, 1, out=X)), 2)
    assert np.isnan(small_study(clips, Visits([-1.0, 0.5]), budget=2).runs.best_f[0])


@pytest.mark.parametrize(
    ("xl", "xu", "outside", "inside"),
    [
        (0.0, None, -1e-300, 1e300),
        (None, 2.0, 2 + 1e-9, -1e300),
        (0.0, np.inf, np.inf, 0.0),
        (0.0, 1e15, -1e-9, 0.0),
        (1e9, 1e9 + 1, 1e9 - 1e-6, 1e9),
        (None, None, np.nan, 7.0),
    ],
)
def test_every_kind_of_bound_holds(xl, xu, outside, inside):
    problem = Function(lambda X: np.ones(len(X)), 1, xl=xl, xu=xu)
    results = small_study(problem, Visits([outside], [inside]), budget=3)
    assert results.trace("p", "a", 0)[0].tolist() == [2]


def test_bounds_that_were_set_as_lists_hold():
    problem = Function(first, 2)
    problem.xl, problem.xu = [0, 0], [1, 1]
    assert small_study(problem, Visits([-1.0, 0], [0.5, 0]), budget=2).runs.best_f[0] == 0.5


def test_a_point_that_rounding_carried_past_a_bound_is_put_on_it():
    past = -5 + (0.2 + 5)
    results = small_study(Function(first, 1, xl=-5, xu=0.2), Visits([past]), budget=1)
    assert past > 0.2 == results.runs.best_f[0] == results.best_x("p", "a", 0)[0]


@pytest.mark.parametrize(
    ("vtype", "bounds", "late"),
    [
        (int, (0, 5), 0.5),
        (np.int32, (None, None), -0.5),
        (bool, (None, None), -1.0),
        (np.dtype(int), (0, 5), 0.5),
    ],
)
def test_integrality_holds_all_through_a_run(vtype, bounds, late):
    problem = Function(first, 1, vtype=vtype, xl=bounds[0], xu=bounds[1])
    assert small_study(problem, Visits(*[[1.0]] * 20, [late]), budget=30).runs.best_f[0] == 1


def test_mixed_variables_keep_their_bounds_and_kinds():
    class Mixed(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = x["n"] + x["r"]

    problem = Mixed(vars={"n": Integer(bounds=(0, 5)), "r": Real(bounds=(0, 1))}, elementwise=True)
    points = {"n": 2, "r": 0.5}, {"n": 0.5, "r": 0.5}, {"n": 1, "r": -0.5}
    assert small_study(problem, Visits(*points), budget=3).best_x("p", "a", 0) == points[0]


@pytest.mark.parametrize(
    "problem", [create_random_flowshop_problem(2, 5), create_random_tsp_problem(5)], ids=type
)
def test_pymoos_permutation_problems_count_permutations_and_nothing_else(problem):
    order, repeats = [4, 3, 2, 1, 0], [[item] * 5 for item in range(5)]
    assert problem.evaluate(np.array(repeats)).min() < problem.evaluate(np.array(order))
    results = small_study(problem, Visits(*[order] * 4, *repeats), budget=9)
    assert results.trace("p", "a", 0).evaluations.tolist() == [1]
    with pytest.raises(ValueError, match="takes permutations and the algorithm asks for other"):
        small_study(problem, Visits(*repeats))


@pytest.fixture
def scored():
    X = np.random.default_rng(1).random((30, 3))
    return Evaluator().eval(Function(bowl), Population.new(X=X))


def test_points_that_were_evaluated_beforehand_are_refused(scored):
    for algorithm in (GA(10, sampling=scored), PatternSearch(x0=scored[:1]), Visits(scored[0])):
        with pytest.raises(ValueError, match=r"evaluated beforehand.*get"):
            small_study(Function(bowl), algorithm)
    with pytest.raises(ValueError, match="evaluates the problem, outside any budget"):
        small_study(Function(bowl), lambda p: p.evaluate(scored.get("X")).any() and DE())
    with pytest.warns(UserWarning, match="evaluated beforehand"):
        hidden = small_study(Function(bowl), GA(10, sampling=lambda *args, **kwargs: scored))
    assert hidden.runs.status[0] == "failed"
    small_study(problem := Function(bowl), GA(10, sampling=scored.get("X")))
    assert problem.seen[:30] == scored.get("f").tolist() and len(problem.seen) == 100


class Memetic(Visits):
    """Tries a point of its own at each step, by the means that it was given."""

    def __init__(self, evaluate):
        super().__init__([0.9] * 3)
        self.try_out = evaluate

    def _infill(self):
        self.try_out(np.full((2, 3), 0.4))
        return super()._infill()


@pytest.mark.parametrize(
    "reach",
    [
        lambda p: p.evaluate,
        lambda p: lambda X: p.evaluate(X),
        lambda p: functools.partial(Problem.evaluate, p),
        lambda p: lambda X: copy.deepcopy(p).evaluate(X),
    ],
)
def test_evaluations_of_a_problem_that_the_algorithm_holds_are_charged(reach, tmp_path):
    problem = Function(bowl)
    options = {"budget": 30, "out": tmp_path / "s.db"}
    results = small_study(problem, lambda p: Memetic(reach(p)), **options)
    assert len(problem.seen) == 30 and not {"evaluate", "do"} & vars(problem).keys()
    assert results.trace("p", "a", 0)[0].tolist() == [1, 2]
    small_study(problem, lambda p: Memetic(reach(p)), **options)
    assert len(problem.seen) == 30 + 4


def test_an_algorithm_that_holds_a_copy_of_the_problem_is_refused():
    with pytest.raises(ValueError, match=r"holds a copy of 'p'.*outside its budget"):
        small_study(Function(bowl), Memetic(Function(bowl).evaluate))
    assert small_study(Function(bowl), Memetic(Function(first).evaluate)).runs.n_eval[0] == 100


def test_asking_for_the_optimum_is_no_evaluation():
    problem = get_problem("g24")  # Its pareto_front evaluates its pareto_set.
    algorithm = Visits([0.0, 0.0])
    algorithm.callback = lambda running: problem.pareto_front(use_cache=False)
    assert small_study(problem, algorithm, budget=5).runs.best_f[0] == 0


def test_a_look_at_the_fitness_is_charged():
    class Peeks(Visits):
        def _infill(self):
            assert self.problem.fitness([1, 1, 1, 0]) == 3
            return super()._infill()

    results = small_study(OneMax(4), Peeks([False] * 4), budget=9)
    assert np.array_equal(results.trace("p", "a", 0), [[1, 2], [0, -3]])


@pytest.mark.parametrize("algorithm", [NRBO(pop_size=5), RVEA(np.ones((5, 1)))], ids=type)
def test_a_default_limit_gives_way_to_the_budget(algorithm):
    run = small_study(Function(bowl), algorithm, budget=703).runs.iloc[0]
    assert (run.status, run.n_eval) == ("budget", 703)


@pytest.mark.parametrize(
    ("algorithm", "most", "reason"),
    [
        (NRBO(pop_size=5, max_iteration=7), 35, "its own termination"),
        (CMAES(maxfevals=50), 20 + 50 + 8, "maxfevals"),
        (CMAES(maxfevals=50, restarts=5), 20 + 50 + 8, "maxfevals"),
        (CMAES(maxiter=3), 20 + 3 * 7 + 1, "maxiter"),
        (CMAES(termination=("n_eval", 40)), 40 + 7, "its own termination"),
    ],
)
def test_a_limit_that_the_user_set_is_obeyed(algorithm, most, reason):
    run = small_study(Function(bowl), algorithm, budget=900).runs.iloc[0]
    assert run.status == "stopped" and most - 8 <= run.n_eval <= most and reason in run.reason


def test_no_history_is_kept():
    lengths = []
    algorithm = DE(pop_size=10)
    algorithm.save_history, algorithm.callback = True, lambda a: lengths.append(len(a.history))
    small_study(Function(bowl), algorithm)
    assert lengths == [0] * 10


def test_an_algorithm_of_ours_that_has_finished_does_not_run_again():
    finished = minimize(OneMax(9), CompactGA(), seed=1).algorithm
    with pytest.raises(ValueError, match="already finished"):
        minimize(Jump(20, 2), finished, ("n_eval", 10**4))


def test_the_option_with_which_cmaes_hangs_is_refused():
    with pytest.raises(ValueError, match=r"parallelize=False.*leave that option out"):
        small_study(Function(bowl), CMAES(parallelize=False))


def test_cmaes_goes_on_past_nan():
    problem = Function(lambda X: np.where(X[:, 0] > 0.35, np.nan, bowl(X)))
    runs = small_study(problem, CMAES(), budget=300, runs=2, timeout=60).runs
    assert np.isnan(problem.seen[20:300]).any() and (runs.best_f < 0.01).all()


REAL = {
    "icop": ICOP.random(3, 8, seed=1, xl=-5, xu=0.2),
    "g6": get_problem("g6"),
    "g24": get_problem("g24"),
    "in place": Function(shifted_in_place, xl=1, xu=10),
    "corner": Function(lambda X: -X.sum(axis=1), xl=-5, xu=0.2),
    "holes": Function(
        lambda X: np.where(X[:, 1] > 0.5, np.nan, X[:, 0]), g=lambda X: 0.4 - X[:, 0]
    ),
}
BITS = {
    "jump": Jump(14, 2, seed=1),
    "binary icop": BinaryICOP.random(70, 5, seed=1),
    "knapsack": create_random_knapsack_problem(9),
}
ON_REALS = [DE(pop_size=7), GA(9), PSO(6), CMAES(), NelderMead(), NRBO(pop_size=5)]
ON_BITS = [CompactGA(5), UMDA(3, 11), OnePlusOneEA(), BGA(pop_size=6)]


def cases(problems, algorithms):
    return st.tuples(st.sampled_from(list(problems.values())), st.sampled_from(algorithms))


@pytest.fixture(scope="module")
def places():
    with warm_workers(), Workers(1, None) as here, Workers(2, None) as processes:
        yield here, processes


@settings(max_examples=80)
@given(cases(REAL, ON_REALS) | cases(BITS, ON_BITS), st.integers(1, 120), st.integers(0, 1))
def test_the_stored_best_point_is_feasible_and_has_the_stored_value(places, case, budget, place):
    problem, algorithm = case
    plan = make_plan({"p": problem}, {"a": algorithm}, budget, runs=2, seed=budget)
    results = run_plan(plan, places[place], None, False)
    for run in results.runs.itertuples():
        assert run.status != "failed" and run.n_eval <= budget
        if (x := results.best_x("p", "a", run.run)) is None:
            assert np.isnan(run.best_f)
            continue
        F, G = problem.evaluate(x.copy(), return_values_of=["F", "G"])
        assert F[0] == pytest.approx(run.best_f, rel=1e-14) and (G <= 0).all()
        assert (problem.xl <= x).all() and (x <= problem.xu).all()
