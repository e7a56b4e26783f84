"""The optima of BBOB and MA-BBOB above 64 dimensions, where ioh's point of f19 is wrong."""

import numpy as np
import pytest
from helpers import Visits, small_study

from icop_pymoo import known_optimum, measure
from icop_pymoo.problems.external import bbob_f19
from icop_pymoo.problems.external.ioh_problem import BBOB, ManyAffineBBOB


@pytest.mark.parametrize(("instance", "n_var"), [(1, 2), (7, 10), (2**15 - 1, 64)])
def test_our_point_of_f19_is_iohs_where_that_is_right(instance, n_var):
    stated = BBOB(19, instance, n_var)._inner.optimum.x
    assert bbob_f19.optimal_point(instance, n_var) == pytest.approx(stated, abs=1e-11)


@pytest.mark.parametrize(
    ("function", "n_var"), [*((each, 65) for each in range(1, 25)), (19, 80), (19, 160)]
)
def test_each_function_takes_its_optimal_value_at_its_optimal_point(function, n_var):
    problem = BBOB(function, 2, n_var)
    optimum = known_optimum(problem)
    assert optimum.value == problem._inner.optimum.y
    assert problem.evaluate(optimum.points[0])[0] == pytest.approx(optimum.value, abs=1e-10)


def test_f19_is_hit_and_measured():
    problem = BBOB(19, 1, 80)
    assert small_study(problem, Visits(problem.pareto_set()[0])).runs.status.tolist() == ["hit"]
    assert np.isfinite(measure(problem, measures=["fdc"], n_samples=100)["fdc"])


def test_a_mixture_with_f19_is_least_where_f19_is_or_where_the_others_are():
    moved, kept = ManyAffineBBOB(454, 80), ManyAffineBBOB(4, 80)
    assert known_optimum(moved).value < moved._inner.optimum.y / 100
    assert known_optimum(kept).points.tolist() == [list(kept._inner.optimum.x)]


def test_a_mixture_of_f19_and_a_plateau_has_no_known_optimum():
    assert known_optimum(ManyAffineBBOB(171, 64)).value is not None
    assert known_optimum(ManyAffineBBOB(171, 65)).value is None
