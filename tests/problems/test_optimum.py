import ast
import pkgutil
import urllib.request
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import mpmath
import numpy as np
import pymoo
import pytest
import scipy.optimize
from helpers import Function, Visits, bowl, small_study
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA
from pymoo.constraints.as_obj import ConstraintsAsObjective
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.constraints.from_bounds import ConstraintsFromBounds
from pymoo.core.meta import Meta
from pymoo.core.problem import Problem
from pymoo.decomposition.asf import ASF
from pymoo.gradient.automatic import AutomaticDifferentiation
from pymoo.optimize import minimize
from pymoo.problems import get_problem, single
from pymoo.problems.multi_to_single import MultiToSingleObjective
from pymoo.problems.single.g import G
from pymoo.problems.single.mopta08 import MOPTA08
from pymoo.problems.single.sphere import Sphere
from pymoo.problems.static import StaticProblem
from pymoo.problems.util import decompose
from pymoo.problems.zero_to_one import ZeroToOne
from pymoo.util.remote import Remote

from icop_pymoo import MultiObjectiveICOP, Results, TargetTermination, known_optimum
from icop_pymoo.problems.optimum.statements import DOWNLOADING


def test_schwefel_is_corrected():
    with mpmath.workdps(40):

        def peak(x):
            return x * mpmath.sin(mpmath.sqrt(x))

        x = mpmath.findroot(lambda t: mpmath.diff(peak, t), 421)
        value = 5 * (mpmath.mpf(418.9829) - peak(x))
    optimum = known_optimum(get_problem("schwefel", n_var=5))
    assert optimum.value == pytest.approx(float(value), abs=1e-12)
    assert optimum.points.tolist() == [[pytest.approx(float(x), abs=1e-12)] * 5]


def test_the_list_of_downloads_is_that_of_the_installed_pymoo():
    users = set()
    for path in Path(pymoo.__file__).parent.rglob("*.py"):
        source = path.read_text("utf-8")
        if path.name == "remote.py":
            continue
        assert not any(word in source for word in ("urllib", "import requests")), path
        for node in ast.parse(source).body if "Remote" in source else ():
            if any(getattr(each, "id", None) == "Remote" for each in ast.walk(node)):
                users.add(getattr(node, "name", str(path)))
    assert users == DOWNLOADING | {"MW14", "MODAct"}  # These two need not download.


class Downloading(Problem):
    def _calc_pareto_front(self):
        return Remote.get_instance().load("pf")


class Forwarding(Meta, Problem):
    def _calc_pareto_front(self):
        return self.__object__.pareto_front()


@pytest.mark.parametrize("problem", [Downloading(n_var=2), Forwarding(Downloading(n_var=2))])
def test_no_download_is_started_by_a_problem_that_is_not_listed(problem, monkeypatch, tmp_path):
    monkeypatch.setattr(Remote.get_instance(), "folder", str(tmp_path))
    monkeypatch.setattr(urllib.request, "urlretrieve", lambda *_: pytest.fail("a download began"))
    (tmp_path / "pf").write_text("0.5")  # An earlier download does not count either.
    assert known_optimum(problem).value is None
    (tmp_path / "pf").rename(tmp_path / "other")
    assert known_optimum(problem).value is None
    assert Remote.get_instance().load("other") == 0.5  # pymoo can load its files again.


# Liang et al., Problem Definitions and Evaluation Criteria for the CEC 2006 Special Session on
# Constrained Real-Parameter Optimization. pymoo's g11 has an inequality for its equality.
CEC_2006 = {
    **{1: -15.0, 2: -0.8036191042, 4: -30665.5386717834, 6: -6961.8138755802, 7: 24.3062090681},
    **{8: -0.0958250415, 9: 680.6300573745, 11: 0.75, 12: -1.0, 14: -47.7648884595},
    **{15: 961.7150222899, 19: 32.6555929502, 21: 193.7245100700, 24: -5.5080132716},
}


@pytest.mark.parametrize("number", range(1, 25))
def test_each_g_problem_has_its_published_optimum_or_none(number):
    value = known_optimum(get_problem(f"g{number}")).value
    assert value == (pytest.approx(CEC_2006[number], abs=1e-9) if number in CEC_2006 else None)


def pymoos_problems():
    for module in pkgutil.iter_modules(single.__path__):
        for cls in vars(import_module(f"{single.__name__}.{module.name}")).values():
            if isinstance(cls, type) and cls.__module__.endswith(module.name) and cls is not G:
                with suppress(TypeError):  # It needs data, and states no optimum.
                    yield cls()


def value_and_slack(problem, X):
    """F, and by how much each constraint holds, of one point or of each row."""
    F, G, H = problem.evaluate(X, return_values_of=["F", "G", "H"])
    return F[..., 0], np.concatenate([-G, 1e-4 - H, 1e-4 + H, np.ones_like(F)], axis=-1)


def least_value_near(problem, start, iterations=8):
    """The best feasible one of the points that SLSQP tries, and of 2,000 random neighbours."""
    tried = {}

    def values(x):
        if x.tobytes() not in tried:
            tried[x.tobytes()] = value_and_slack(problem, x)
        return tried[x.tobytes()]

    scipy.optimize.minimize(
        lambda x: values(x)[0],
        start,
        method="SLSQP",
        bounds=np.column_stack(problem.bounds()),
        constraints={"type": "ineq", "fun": lambda x: values(x)[1] - 1e-11},
        options={"ftol": 1e-15, "maxiter": iterations},
    )
    steps = np.random.default_rng(0).standard_normal((2000, len(start)))
    X = np.clip(start + steps * np.geomspace(1e-10, 1e-2, 2000)[:, None], *problem.bounds())
    found = [*tried.values(), *zip(*value_and_slack(problem, X), strict=True)]
    feasible = [f for f, slack in found if slack.min() >= -1e-11]  # but for rounding
    assert len(feasible) > 1, "no feasible point was tried besides the start"
    return min(feasible)


# Each of pymoo's problems is in one of these groups, or else its optimum is used.
BEATEN = {"G3": 8, "G5": 8, "G10": 8, "G13": 8, "G18": 60, "G23": 8}  # in so many iterations
UNREACHABLE = {"CantileveredBeam", "G16", "G20", "PressureVessel"}
NOT_STATED = {"MultiModalSimple1", "MultiModalSimple2", "SimpleMultiModal01"}
NOT_BEATEN_HERE = {"G17", "G22"}  # This search misses their better points, so it is skipped.
UNUSED = {*BEATEN, *UNREACHABLE, *NOT_STATED, *NOT_BEATEN_HERE}
PYMOOS = {type(problem).__name__: problem for problem in pymoos_problems()}


@pytest.mark.parametrize("name", sorted(PYMOOS.keys() - UNUSED))
def test_no_optimum_of_pymoos_that_is_used_can_be_improved_locally(name):
    problem, optimum = PYMOOS[name], known_optimum(PYMOOS[name])
    assert value_and_slack(problem, optimum.points[0])[0] == pytest.approx(optimum.value, abs=1e-8)
    assert least_value_near(problem, optimum.points[0]) > optimum.value - 1e-8


@pytest.mark.parametrize("name", sorted(UNUSED))
def test_each_other_optimum_of_pymoos_is_unused_for_a_reason(name):
    problem, optimum = PYMOOS[name], known_optimum(PYMOOS[name])
    assert optimum.value is None and optimum.points is None
    stated, points = problem.pareto_front(), problem.pareto_set()
    if name in BEATEN:
        assert least_value_near(problem, points[0], BEATEN[name]) < stated - 1e-8
    elif name in UNREACHABLE:
        f, slack = value_and_slack(problem, points[0])
        assert slack.min() < -1e-9 or abs(f - stated) > 1e-8
    elif name in NOT_STATED:
        assert stated is None


def widened(problem):
    problem.xu = problem.xu * 2
    return problem


def narrowed(problem):
    problem.xl = problem.xl + 0.6
    return problem


class Shifted(Sphere):
    def _evaluate(self, X, out, *args, **kwargs):
        super()._evaluate(X, out)
        out["F"] += 5


class Doubled(Meta, Problem):
    def do(self, X, *args, **kwargs):
        return self.__object__.do(2 * X, *args, **kwargs)


@pytest.mark.parametrize(
    "problem",
    [
        *(get_problem("g2", n_var=n_var) for n_var in (2, 5, 10)),
        *(get_problem("pressure_vessel"), get_problem("cantilevered_beam"), MOPTA08("none")),
        *(get_problem("rastrigin", A=-1), get_problem("ackley", a=-1)),
        *(widened(get_problem("schwefel")), widened(get_problem("g1")), narrowed(Sphere())),
        *(Shifted(), Doubled(get_problem("rastrigin")), ZeroToOne(get_problem("rastrigin"))),
        ConstraintsAsPenalty(get_problem("g6"), penalty=100.0),
        ConstraintsAsObjective(get_problem("g6"), append=False),
        MultiToSingleObjective(get_problem("zdt1"), ASF(), {"weights": np.ones(2)}),
        StaticProblem(Sphere(), F=np.ones((1, 1))),
        Function(bowl, optimum=-1e-7, at=[0.3] * 3),
        Function(bowl, optimum=0.0, at=[0.3] * 3, g=lambda X: 0.5 - X[:, 0]),
    ],
    ids=lambda problem: type(problem).__name__,
)
def test_an_optimum_that_may_be_wrong_is_unknown(problem):
    assert known_optimum(problem).value is None


@pytest.mark.parametrize("wrapper", [ConstraintsFromBounds, AutomaticDifferentiation])
def test_a_wrapper_that_keeps_the_values_keeps_the_optimum(wrapper):
    assert known_optimum(wrapper(get_problem("g1"))).value == -15
    assert known_optimum(wrapper(get_problem("g5"))).value is None


def test_the_front_of_several_objectives_is_no_optimum_of_their_combination():
    class Summed(type(get_problem("zdt1"))):
        def __init__(self):
            super().__init__(n_var=3)
            self.n_obj = 1

        def _evaluate(self, X, out, *args, **kwargs):
            super()._evaluate(X, out)
            out["F"] = np.sum(out["F"], axis=1)

    several = get_problem("zdt1"), get_problem("dtlz2"), MultiObjectiveICOP.random(2, 3, seed=1)
    combined = [decompose(each, ASF(), np.array([0.5, 0.5])) for each in several]
    own = Function(bowl, optimum=np.array([[0.0, 1.0], [1.0, 0.0]]))
    for problem in (*combined, Summed(), own):
        assert vars(known_optimum(problem)) == {"value": None, "points": None}
    assert combined[-1].pareto_front(3).shape == (3, 2)


def test_the_check_leaves_no_trace_in_the_problems_own_logs():
    log = []
    problem = Function(lambda X: log.append(X) or bowl(X), optimum=0.0, at=[0.3] * 3)
    assert known_optimum(problem).value == 0 and not log and not problem.seen


def test_a_study_uses_a_rounded_optimum_only_at_a_precision_that_covers_it():
    problem = Function(lambda X: bowl(X) + 0.3978874, optimum=0.397887, at=[0.3] * 3)
    with pytest.warns(
        UserWarning, match=r"not used, because its stated point gives 0\.3978874, not"
    ):
        assert small_study(problem).problems.optimum.isna().all()
    assert small_study(problem, Visits([0.3] * 3), precision=1e-6).runs.status[0] == "hit"


def test_an_optimum_that_a_run_beats_is_given_up_and_the_runs_get_their_budget(tmp_path):
    options = {"runs": 3, "out": tmp_path / "s.db"}
    unknown = small_study(Function(bowl), runs=3)
    for spent in (range(301, 400), [4]):
        with pytest.warns(UserWarning, match="beat the stated optimum of p"):
            results = small_study(problem := Function(bowl, optimum=0.2), **options)
        assert len(problem.seen) in spent and results.runs.beats_optimum.all()
        assert results.runs[["status", "best_f"]].equals(unknown.runs[["status", "best_f"]])
    assert Results.load(tmp_path / "s.db").summary().ert.isna().all()


@pytest.mark.parametrize("vtype", [float, bool])
def test_a_default_precision_that_random_points_meet_is_refused(vtype, tmp_path):
    tiny = Function(lambda X: 1e-10 * X.sum(axis=1), 9, optimum=0.0, vtype=vtype)
    algorithm = BGA(pop_size=10) if vtype is bool else DE(pop_size=10)
    with pytest.raises(ValueError, match=r"typical random point of 'p'.*precision="):
        small_study(tiny, algorithm, out=tmp_path / "s.db")
    assert not list(tmp_path.iterdir())
    assert small_study(tiny, algorithm, budget=5, precision=1e-18).runs.status[0] == "budget"


def test_the_default_target_is_refused_likewise_but_a_wide_optimum_is_not():
    with pytest.raises(ValueError, match="typical random point"):
        minimize(Function(lambda X: 1e-9 * bowl(X), optimum=0.0), DE(), TargetTermination())
    plateau = Function(lambda X: np.maximum(X[:, 0] - 0.9, 0), optimum=0.0)
    assert small_study(plateau).runs.status[0] == "hit"


def test_a_problem_may_state_one_value_for_each_of_its_optima():
    class TwoWells(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = (X[:, 0] ** 2 - 1) ** 2 + 3

        def _calc_pareto_set(self):
            return np.array([[-1.0], [1.0]])

        def _calc_pareto_front(self):
            return np.array([3.0, 3.0])

    assert known_optimum(TwoWells(n_var=1, xl=-2, xu=2)).value == 3
