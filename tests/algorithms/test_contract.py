"""What every one of our algorithms promises."""

import pickle

import numpy as np
import pytest
from helpers import Function, bowl
from pymoo.core.callback import Callback
from pymoo.core.evaluator import Evaluator
from pymoo.core.termination import TerminateIfAll, TerminateIfAny
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.termination import get_termination

from icop_pymoo import (
    UMDA,
    BinaryICOP,
    CompactGA,
    Jump,
    LeadingOnes,
    OneMax,
    OnePlusOneEA,
    SmartRestartCGA,
    TargetTermination,
    Unitation,
)
from icop_pymoo.algorithms.bits import compiled

ALGORITHMS = {
    "cga": lambda **o: CompactGA(13.5, **o),
    "cga without borders": lambda **o: CompactGA(60, borders=False, **o),
    "smart restart": lambda **o: SmartRestartCGA(**o),
    "umda": lambda **o: UMDA(4, 9, **o),
    "(1+1) ea": lambda **o: OnePlusOneEA(**o),
    "heavy-tailed ea": lambda **o: OnePlusOneEA(beta=1.5, **o),
}
PROBLEMS = {
    "jump": Jump(19, 2, seed=1),
    "leading ones": LeadingOnes(17, seed=1),
    "icop": BinaryICOP.random(33, 5, seed=1),
}
NEEDLE = Unitation([0] * 60 + [1])


@pytest.fixture(params=ALGORITHMS.values(), ids=ALGORITHMS)
def make(request):
    return request.param


def story(algorithm):
    res = algorithm.result()
    return (
        np.asarray(getattr(algorithm, "frequencies", [])).tolist(),
        [res.X.tolist(), res.F.tolist(), res.pop.get("X").tolist(), res.data, res.message],
        [algorithm.evaluator.n_eval, algorithm.n_gen, algorithm._run_log.improvements],
    )


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
@pytest.mark.parametrize(
    "termination",
    [("n_eval", 701), ("n_gen", 90), TargetTermination(n_max_evals=1500)],
    ids=["n_eval", "n_gen", "target"],
)
def test_every_route_gives_the_same_run(make, problem, termination):
    compiled = minimize(problem, make(), termination, seed=3).algorithm
    calls = []
    looped = minimize(problem, make(), termination, seed=3, callback=calls.append).algorithm
    asked = make().setup(problem, termination=pickle.loads(pickle.dumps(termination)), seed=3)
    while asked.has_next():
        points = asked.ask()
        Evaluator().eval(problem, points)
        asked.tell(infills=points)
    assert story(compiled) == story(looped) == story(asked)
    assert len(calls) == compiled.result().data["iterations"]


@pytest.mark.parametrize(
    "termination",
    [("n_eval", 5000), ("n_gen", 500), ("time", 0.05), ("fmin", -21), None],
    ids=str,
)
def test_common_terminations_keep_the_compiled_route(make, termination, monkeypatch):
    calls, original = [], Evaluator.eval
    monkeypatch.setattr(Evaluator, "eval", lambda *a, **k: calls.append(original(*a, **k)))
    res = minimize(Jump(20, 1), make(), termination, seed=1)
    assert len(calls) <= 1 and res.data["iterations"] >= 1


def test_whatever_watches_evaluations_sees_them_all(make):
    seen = []

    class Counted(Jump):
        def _evaluate(self, X, out, *args, **kwargs):
            seen.extend(X)
            super()._evaluate(X, out)

    watched = Jump(30, 9)
    watched.callback = lambda X, out: seen.extend(X)
    evaluator = Evaluator(callback=seen.extend)
    for problem, options in [
        (Counted(30, 9), {}),
        (watched, {}),
        (NEEDLE, {"evaluator": evaluator}),
    ]:
        seen.clear()
        res = minimize(problem, make(), ("n_gen", 20), seed=1, **options)
        assert len(seen) == res.algorithm.evaluator.n_eval


def test_the_result_is_the_best_ever_sampled_with_its_hitting_time(make):
    problem = Function(lambda X: -X.sum(axis=1), n_var=8, vtype=bool, optimum=-8)
    res = minimize(problem, make(), ("n_eval", 1500), seed=1)
    assert res.F[0] == min(problem.seen) == -res.X.sum() == -8
    assert res.data["hit_evaluation"] == problem.seen.index(-8) + 1
    assert res.success and len(problem.seen) > res.data["hit_evaluation"] + 20


def test_a_pickle_resumes_exactly_even_from_inside_a_callback(make):
    saved = []

    def save(algorithm):
        if algorithm.n_gen == 10:
            algorithm.callback = Callback()
            saved.append(pickle.dumps(algorithm))

    whole = minimize(NEEDLE, make(), ("n_gen", 40), seed=1, callback=save).algorithm
    resumed = pickle.loads(saved[0])
    resumed.run()
    assert story(resumed) == story(whole)


def test_a_plateau_does_not_end_the_run_but_the_cap_does(make, monkeypatch):
    monkeypatch.setattr(compiled, "CAP_COMPILED", 600)
    res = minimize(NEEDLE, make(), seed=1)
    assert res.success is False and "cap of 600" in res.message
    assert res.data["hit_evaluation"] is res.data["hit_iteration"] is None
    assert res.algorithm.evaluator.n_eval >= 600


def test_a_termination_in_the_constructor_is_obeyed_past_the_optimum(make):
    res = minimize(OneMax(4), make(termination=("n_gen", 100)), seed=1)
    assert res.data["hit_iteration"] < res.data["iterations"] == 100


@pytest.mark.parametrize("wrap", [lambda t: t, TerminateIfAny, TerminateIfAll])
def test_fmin_stops_at_a_negative_value(make, wrap):
    res = minimize(OneMax(40), make(), wrap(get_termination("fmin", -33)), seed=1)
    assert res.F[0] <= -33 and res.data["hit_iteration"] == res.data["iterations"] > 1


def test_pymoos_own_default_termination_works_when_asked_for(make):
    assert (
        1 < minimize(OneMax(9), make(), get_termination("soo"), seed=1).data["iterations"] <= 1000
    )


def test_constraints_come_first_and_nan_last(make):
    def f(X):
        return np.where(X[:, 0], np.nan, -X.sum(axis=1))

    problem = Function(f, n_var=9, g=lambda X: X.sum(axis=1) - 3.0, vtype=bool, optimum=-3)
    res = minimize(problem, make(), seed=1)
    assert res.success and res.X.sum() == 3 and not res.X[0]
    all_nan = Function(lambda X: np.full(len(X), np.nan), vtype=bool, optimum=0)
    res = minimize(all_nan, make(), ("n_gen", 5), seed=1)
    assert res.X is None and not res.success


def test_verbose_and_history(make, capsys):
    res = minimize(OneMax(30), make(), ("n_gen", 4), seed=1, verbose=True, save_history=True)
    assert [past.n_gen for past in res.history] == [1, 2, 3, 4]
    last = [float(cell) for cell in capsys.readouterr().out.splitlines()[-1].split("|")]
    assert last[2] == -res.F[0]
    if hasattr(res.algorithm, "frequencies"):
        assert last[3] == pytest.approx(30 - res.algorithm.frequencies.sum())


def test_global_random_state_is_untouched(make):
    before = np.random.get_state()[1].copy(), np.random.get_state()[2]
    minimize(OneMax(20), make(), ("n_gen", 9))
    assert np.array_equal(before[0], np.random.get_state()[1])
    assert before[1] == np.random.get_state()[2]


def test_wrong_problems_and_keywords_are_refused(make):
    with pytest.raises(ValueError, match="binary problem"):
        minimize(Function(bowl), make())
    with pytest.raises(ValueError, match="minimises one objective"):
        minimize(get_problem("zdt5"), make())
    with pytest.raises(TypeError, match=r"'popsize'.*termination"):
        make(popsize=3)
    with pytest.raises(TypeError, match=r"'sead'.*seed"):
        minimize(OneMax(5), make(), sead=1)


def test_a_run_goes_on_under_a_new_termination(make):
    algorithm = minimize(OneMax(50), make(), ("n_gen", 3), seed=1).algorithm
    algorithm.termination = get_termination("fmin", -44)
    algorithm.run()
    assert story(algorithm) == story(minimize(OneMax(50), make(), ("fmin", -44), seed=1).algorithm)


def test_tell_refuses_strings_of_another_length(make):
    algorithm = make().setup(OneMax(16), seed=1)
    points = algorithm.ask()
    points.set("X", np.ones((len(points), 64), bool), "F", np.zeros((len(points), 1)))
    with pytest.raises(ValueError, match="16 bits"):
        algorithm.tell(infills=points)
