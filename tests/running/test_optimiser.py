"""Plain functions as optimisers: all that compare promises holds for them too."""

import contextlib
import copy
import multiprocessing
import pickle
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import Function, assert_same_runs, bowl, small_study
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Choice, Integer, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from warm_workers import warm_workers

from icop_pymoo import (
    ICOP,
    Noisy,
    OneMax,
    Optimiser,
    PermutationICOP,
    TargetTermination,
    compare,
    evolve_icop,
    get_suite,
)


@Optimiser
def guessing(f, xl, xu, budget, rng):
    while True:
        f(rng.uniform(xl, xu))


def once(problem, function, **options):
    """The row of one run, and the study."""
    results = small_study(problem, Optimiser(function), **options)
    return results.runs.iloc[0], results


def failure(problem, function, **options):
    with pytest.warns(UserWarning, match="failed"):
        run, _ = once(problem, function, **options)
    return run.error


@settings(max_examples=15)
@given(st.integers(1, 60), st.lists(st.integers(0, 9), min_size=1, max_size=5))
def test_the_budget_is_exact_and_the_trace_is_that_of_the_problems_own_log(budget, sizes):
    def batches(f, xl, xu, budget, rng):
        while True:
            for size in [*sizes, None]:
                values = f(rng.uniform(xl, xu, 3 if size is None else (size, 3)))
                assert type(values) is float if size is None else values.shape == (size,)

    problem = Function(bowl)
    run, results = once(problem, batches, budget=budget)
    assert (run.status, run.n_eval, len(problem.seen)) == ("budget", budget, budget)
    evaluations, values = results.trace("p", "a", 0)
    best, first = np.unique(np.minimum.accumulate(problem.seen), return_index=True)
    assert values.tolist() == best[::-1].tolist()
    assert (evaluations - 1).tolist() == first[::-1].tolist()


@warm_workers()
def test_runs_repeat_on_workers_with_a_store_and_from_their_seed(tmp_path):
    problems = {"icop": ICOP.random(3, 9, seed=1), "own": Function(bowl)}
    options = {"budget": 200, "runs": 2}
    here = compare(problems, {"g": guessing}, n_jobs=1, **options)
    for _ in range(2):
        there = compare(problems, {"g": guessing}, n_jobs=2, out=tmp_path / "s.db", **options)
        assert_same_runs(here, there)
    X = np.random.default_rng(here.runs.seed[0]).uniform(0, 1, (200, 3))
    assert here.runs.best_f[0] == problems["icop"].evaluate(X).min()


def test_a_changed_function_or_setting_is_refused_on_resuming(tmp_path):
    def at(f, xl, xu, budget, rng, share):
        f(xl + share)

    small_study(Function(bowl), Optimiser(at, share=0.1), out=tmp_path / "s.db")
    for changed, message in [(Optimiser(at, share=0.2), "share was 0.1"), (guessing, "function")]:
        with pytest.raises(ValueError, match=message):
            small_study(Function(bowl), changed, out=tmp_path / "s.db")


OURS = {
    "icop": ICOP.random(3, 9, seed=1),
    "uneven box": ICOP.random(3, 9, seed=1, xl=[0, -9, 2], xu=[1, 5, 3], power=3),
    "bbob": get_suite("bbob", n_var=3, instances=1)["bbob-f05-i1-d3"],
}


@pytest.mark.parametrize("name", OURS)
def test_the_quick_route_gives_what_the_general_one_does(name):
    optimum, answers = OURS[name].pareto_set()[0], []

    def awkward(f, xl, xu, budget, rng):
        answers.append(seen := [])
        for _ in range(60):
            x = rng.uniform(xl, xu)
            past = np.where([True, False, False], np.nextafter(xu, np.inf), x)
            with_nan = np.where([False, True, False], np.nan, x)
            forms = x, x.tolist(), np.repeat(x, 2)[::2], x.astype("f4"), 3 * x - 9, past, with_nan
            seen += [f(each) + 0.0 for each in forms]  # ioh's NaN is a signalling one
        seen += [f(optimum)]
        seen += [f(optimum)]

    watched = copy.deepcopy(OURS[name])
    watched.callback = lambda X, out: None
    quick, general = (once(problem, awkward, budget=999)[1] for problem in (OURS[name], watched))
    assert_same_runs(quick, general)
    assert np.array_equal(*answers, equal_nan=True) and len(answers[0]) == 421
    assert quick.runs.hit_evaluation[0] == quick.runs.n_eval[0] == 421
    assert np.array_equal(quick.best_x("p", "a", 0), optimum)


def swallow_exceptions(f, xl, xu, budget, rng):
    while True:
        with contextlib.suppress(Exception):
            f(rng.uniform(xl, xu))


def swallow_everything(f, xl, xu, budget, rng):
    while True:
        try:
            f(rng.uniform(xl, xu))
        except BaseException:
            continue


def swallow_at_every_level(f, xl, xu, budget, rng):
    def safely():
        try:
            with contextlib.suppress(BaseException):
                return f(rng.uniform(xl, xu))
        except BaseException:
            return None

    while True:
        try:
            while True:
                with contextlib.suppress(BaseException):
                    safely()
        except BaseException:
            pass


def convert(f, xl, xu, budget, rng):
    try:
        guessing(f, xl, xu, budget, rng)
    except BaseException as error:
        raise RuntimeError("the objective failed") from error


SWALLOWERS = [swallow_exceptions, swallow_everything, swallow_at_every_level, convert]


@pytest.mark.parametrize("function", SWALLOWERS)
def test_a_function_that_swallows_exceptions_still_ends(function):
    tracer = sys.gettrace()
    run, _ = once(OURS["icop"], function, budget=50)
    assert (run.status, run.n_eval) == ("budget", 50) and sys.gettrace() is tracer
    assert "ZeroDivisionError" in failure(Function(lambda X: 1 / 0), function)
    assert "timeout" in failure(OURS["icop"], function, budget=10**12, timeout=0.05)


@pytest.mark.parametrize("function", SWALLOWERS)
def test_no_thread_is_left_handling_the_exception(function):
    once(OURS["icop"], function, budget=50)
    assert sys.exception() is None
    with ThreadPoolExecutor(1) as pool:
        once(OURS["icop"], lambda *given: pool.submit(function, *given).result(), budget=50)
        assert pool.submit(sys.exception).result() is None


def pool_hides_the_error(f, xl, xu, budget, rng):
    with ThreadPoolExecutor(2) as pool:
        while True:
            pool.submit(f, xl).exception()


def thread_swallows_for_ever(*arguments):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(swallow_everything, *arguments).result()


@pytest.mark.parametrize("function", [pool_hides_the_error, thread_swallows_for_ever])
def test_swallowing_in_other_threads_ends_too(function):
    run, _ = once(OURS["icop"], function, budget=50)
    assert (run.status, run.n_eval) == ("budget", 50)


def test_a_warning_names_an_algorithm_whose_best_points_were_outside(tmp_path):
    def unclipped(f, xl, xu, budget, rng):
        f([xu, xl - 1])
        assert f.n_eval == 2

    with pytest.warns(UserWarning, match="a found its best points on p outside the bounds"):
        for _ in range(2):
            run, results = once(Function(lambda X: X[:, 0]), unclipped, out=tmp_path / "s.db")
    assert run.best_f == 1 and "b found its best" in results.renamed({"a": "b"}).notes()[0]
    assert "outside" not in " ".join(once(Function(lambda X: -X[:, 0]), unclipped)[1].notes())


@pytest.mark.parametrize("function", SWALLOWERS)
def test_ctrl_c_gets_through(function):
    with pytest.raises(KeyboardInterrupt):
        once(Function(lambda X: signal.raise_signal(signal.SIGINT)), function)


def test_a_function_may_tidy_up_and_may_return_early():
    tidied = []

    def tidy(f, xl, xu, budget, rng):
        try:
            guessing(f, xl, xu, budget, rng)
        finally:
            tidied.append(f)

    once(Function(bowl), tidy)
    with pytest.raises(RuntimeError, match="after its run had ended"):
        tidied[0]([0, 0, 0])
    run, results = once(Function(bowl), lambda f, xl, *_: f(xl))
    assert (run.status, run.reason, run.n_eval) == ("stopped", "returned", 1)
    assert "Restarted" in " ".join(results.notes())


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([0.5, 0.5], "point of length 3"),
        (0.5, "point of length 3"),
        (np.zeros((3, 7)), "shape (3, 7)"),
        (np.zeros((2, 2, 3)), "shape (2, 2, 3)"),
        ([[1, 2, 3], [1]], "table of numbers"),
        ("abc", "table of numbers"),
    ],
)
def test_a_wrong_point_fails_the_run_in_words(x, message):
    def wrong(f, xl, xu, budget, rng):
        f(rng.uniform(xl, xu, (9, 3)))
        with contextlib.suppress(Exception):
            f(x)

    assert message in failure(OURS["icop"], wrong)


def test_constraints_give_infinity_and_evaluate_gives_them_for_one_evaluation():
    g5, seen = get_problem("g5"), {}
    X = np.array([g5.pareto_set()[0], g5.xl])

    def look(f, xl, xu, budget, rng):
        seen.update(table=f(X), point=f(X[1]), all=f.evaluate(X), one=f.evaluate(X[1]))

    assert once(g5, look)[0].n_eval == 6
    assert seen["table"].tolist() == [g5.evaluate(X)[0][0, 0], np.inf] and seen["point"] == np.inf
    for ours, theirs in [(seen["all"], g5.evaluate(X)), (seen["one"], g5.evaluate(X[1]))]:
        assert all(map(np.array_equal, (ours.F, ours.G, ours.H), theirs))


def test_points_and_bounds_may_be_changed_in_place():
    def in_place(f, xl, xu, budget, rng):
        for step in range(9):
            xl[:] = 0.3 + 0.01 * abs(step - 6)
            f(xl)

    problem = ICOP([[0.31] * 3, [0.9] * 3], [0, 1])
    best = once(problem, in_place, precision=0)[1].best_x("p", "a", 0)
    assert best.tolist() == [0.31] * 3 and problem.xl.tolist() == [0, 0, 0]


class Mixed(ElementwiseProblem):
    def __init__(self):
        variables = {"x": Real(bounds=(0, 1)), "n": Integer(bounds=(0, 3))}
        super().__init__(vars={**variables, "c": Choice(options=["a", "b"])})

    def _evaluate(self, v, out, *args, **kwargs):
        out["F"] = v["x"] + v["n"] + (v["c"] == "b")


@pytest.mark.parametrize(
    ("problem", "draw"),
    [
        (OneMax(4), lambda xl, xu, rng: rng.integers(xl, xu + 1)),
        (PermutationICOP.random(4, 3, seed=1), lambda xl, xu, rng: rng.permutation(len(xl)) + 0.0),
        (Mixed(), lambda xl, xu, rng: {"x": xl["x"], "n": rng.integers(xu["n"]), "c": "a"}),
    ],
    ids=["bits", "permutations", "mixed"],
)
def test_every_space_can_be_searched(problem, draw):
    def search(f, xl, xu, budget, rng):
        while True:
            f(draw(xl, xu, rng))

    least = 0 if isinstance(problem, Mixed) else problem.pareto_front().item()
    assert once(problem, search, budget=300)[0].best_f == least


@pytest.mark.parametrize("function", [guessing.function, swallow_everything])
def test_a_real_valued_function_on_bits_is_refused_before_any_run(function):
    with pytest.raises(ValueError, match="real-valued"):
        once(OneMax(5), function)


def test_threads_cannot_overspend():
    def slowly(X):
        time.sleep(1e-4)
        return bowl(X)

    def threaded(f, xl, xu, budget, rng):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(f, rng.uniform(xl, xu, (99, 3))))

    problem = Function(slowly)
    assert once(problem, threaded, budget=50)[0].n_eval == len(problem.seen) == 50


def test_f_cannot_be_taken_to_another_process_or_copied():
    assert "another process" in failure(OURS["icop"], lambda f, *_: pickle.dumps(f))
    assert once(OURS["icop"], lambda f, xl, *_: copy.deepcopy(f)(xl))[0].n_eval == 1

    def forking(f, xl, xu, budget, rng):
        def child():
            with pytest.raises(RuntimeError, match="another process"):
                f(xl)

        f([xl] * 5)
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        assert process.exitcode == 0

    assert once(OURS["icop"], forking)[0].status == "stopped"


@pytest.mark.parametrize(
    "bare", [guessing.function, lambda f, xl=0, xu=1, budget=9: f(xl), lambda f, bounds: None]
)
def test_a_bare_function_is_told_how_to_wrap_it(bare):
    with pytest.raises(TypeError, match=r"budget, rng\), and pass Optimiser\(function\)"):
        small_study(Function(bowl), bare)


def generator(f, xl, xu, budget, rng):
    yield f(xl)


@pytest.mark.parametrize(
    "bad", [lambda f, bounds: None, lambda f, xl, xu, rng, budget: None, generator, DE(), 3]
)
def test_what_cannot_be_called_so_is_refused_at_once(bad):
    with pytest.raises(TypeError, match=r"function\(f, xl, xu, budget, rng\)"):
        Optimiser(bad)


def test_minimize_repeats_a_run_of_compare():
    problem = OURS["icop"]
    results = small_study(problem, guessing)
    res = minimize(problem, guessing, ("n_eval", 100), seed=results.runs.seed[0])
    assert res.F.tolist() == [results.runs.best_f[0]] and res.algorithm.evaluator.n_eval == 100
    assert np.array_equal(res.X, results.best_x("p", "a", 0))
    aimed = minimize(
        problem, guessing, TargetTermination(res.F[0], n_max_evals=999), seed=res.algorithm.seed
    )
    assert aimed.data["hit_evaluation"] == res.data["improvements"][-1][0]


def test_under_minimize_every_seed_gives_its_own_run_and_its_own_noise():
    def best(problem, algorithm, seed):
        return minimize(problem, algorithm, ("n_eval", 20), seed=seed).F.item()

    seeds = 0, 1, 2, 2**31 - 1, 2**31, 2**32
    assert len({best(OURS["icop"], guessing, seed) for seed in seeds}) == len(seeds)
    follower = Optimiser(lambda f, xl, *_: f(xl + f(xl) % 1))
    noisy = Noisy(Function(lambda X: -X[:, 0]), 1)
    assert best(noisy, follower, 3) == best(noisy, follower, 3) != best(noisy, follower, 4)


def test_what_needs_generations_is_refused():
    with pytest.raises(ValueError, match="needs a budget"):
        minimize(OURS["icop"], guessing, ("n_gen", 3))
    with pytest.raises(TypeError, match="no generations"):
        minimize(OURS["icop"], guessing, ("n_eval", 3), callback=print)
    with pytest.raises(TypeError, match="must take steps"):
        evolve_icop(2, 3, {"fdc": 0}, algorithm=guessing)
    limited = copy.deepcopy(guessing)
    limited.termination = ("n_eval", 3)
    with pytest.raises(ValueError, match="would ignore its termination"):
        small_study(OURS["icop"], limited)
