"""Which fronts are trusted, and that those which are computed are right."""

import urllib.request

import numpy as np
import pytest
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.core.meta import Meta
from pymoo.problems import get_problem
from pymoo.problems.many.cdtlz import C3DTLZ1, constraint_c3_linear
from pymoo.problems.many.dtlz import DTLZ2, ScaledDTLZ1, ScaledProblem
from pymoo.problems.multi.zdt import ZDT1

from icop_pymoo import MultiObjectiveICOP, Noisy
from icop_pymoo.problems.optimum.stated_front import stated_front
from icop_pymoo.spaces.registry import space_of


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(urllib.request, "urlretrieve", None)


class Stretched(DTLZ2):
    def obj_func(self, *arguments, **keywords):
        return 10 * super().obj_func(*arguments, **keywords)


class Constrained(ZDT1):
    def __init__(self):
        super().__init__(n_ieq_constr=1)

    def _evaluate(self, X, out, *args, **kwargs):
        super()._evaluate(X, out)
        out["G"] = X[:, 0] - 0.5


class Shifted(Meta):
    def do(self, X, names, *args, **kwargs):
        return {"F": self.__object__.do(X, names)["F"] + self.shift()}

    def shift(self):
        return 1

    def _calc_pareto_front(self, *args, **kwargs):
        return self.__object__.pareto_front() + 1


class ShiftedFurther(Shifted):
    def shift(self):
        return 2


class Annotated(Shifted):
    def describe(self):
        return "It changes no value."


def narrowed():
    problem = ZDT1()
    problem.xl = np.full(30, 0.3)
    return problem


@pytest.mark.parametrize(
    "problem",
    [
        Stretched(),
        ScaledProblem(Stretched(), 2),
        Constrained(),
        narrowed(),
        ShiftedFurther(ZDT1()),
        ConstraintsAsPenalty(get_problem("bnh")),
        *map(get_problem, ["dc1dtlz1", "dc3dtlz3", "kursawe", "ctp1"]),
    ],
    ids=lambda problem: problem.name(),
)
def test_a_front_that_may_be_wrong_or_needs_a_download_is_unknown(problem):
    assert stated_front(problem).points is None


@pytest.mark.parametrize(
    "problem",
    [*map(get_problem, ["kursawe", "mw14", "zcat1"]), ScaledProblem(get_problem("tnk"), 2)],
    ids=lambda problem: problem.name(),
)
def test_a_download_is_named_as_the_cause(problem):
    assert stated_front(problem).why_none == "pymoo would download it"


@pytest.mark.parametrize(
    ("name", "options", "nadir"),
    [
        ("dtlz1^-1", {}, [0.5] * 3),
        ("c1dtlz3", {"n_obj": 5}, [1] * 5),
        ("convex_dtlz2", {}, [1] * 3),
        ("wfg4", {"n_var": 12, "n_obj": 4}, [2, 4, 6, 8]),
        ("zdt4", {"n_var": 3}, [1, 1]),
        ("bnh", {}, [136, 50]),
    ],
)
def test_fronts_that_pymoo_gives_only_with_help(name, options, nadir):
    assert np.allclose(stated_front(get_problem(name, **options)).points.max(axis=0), nadir)


def test_the_front_of_c3_dtlz1_lies_on_its_constraints():
    assert np.allclose(constraint_c3_linear(stated_front(C3DTLZ1()).points).max(axis=1), 0)


def test_what_pymoo_has_cached_neither_counts_nor_is_lost():
    problem = ScaledDTLZ1()
    problem.pareto_front(np.eye(3))
    assert np.array_equal(stated_front(problem).points, stated_front(ScaledDTLZ1()).points)
    assert len(problem.pareto_front()) == 3


def test_zdt5_takes_bits_and_has_one_point_for_each_count_of_ones():
    problem = get_problem("zdt5", normalize=False)
    assert space_of(problem).name == "binary"
    ones = np.arange(31)
    X = np.hstack([np.arange(30) < ones[:, None], np.ones((31, 50), dtype=bool)])
    assert np.allclose(stated_front(problem).points, problem.evaluate(X))


@pytest.mark.parametrize("wrapper", [Shifted, Annotated])
def test_a_wrapper_may_state_a_front_of_its_own(wrapper):
    assert stated_front(wrapper(ZDT1())).points.min(axis=0).tolist() == [1, 1]


def test_a_noisy_problem_gives_the_front_in_each_size_that_is_asked_for():
    noisy = Noisy(MultiObjectiveICOP.random(3, 4, seed=1), 0.1)
    for method in (noisy.pareto_front, noisy.pareto_set):
        assert [len(method(size)) for size in (5, 200)] == [5, 200]
