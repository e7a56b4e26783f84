"""Affine combinations of BBOB functions, 50 by default. They need the bbob extra."""

from ...problems.external.ioh_problem import DIMENSIONS, ManyAffineBBOB
from ..named_suite import NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    problems = {}
    for i in size.instances:
        problems[f"ma-bbob-i{i}-d{size.n_var}"] = problem = ManyAffineBBOB(i, size.n_var)
        problem.function = f"ma-bbob-i{i}"
    return problems


SUITE = NamedSuite("ma-bbob", __doc__, _build, dimensions=DIMENSIONS, n_instances=50)
