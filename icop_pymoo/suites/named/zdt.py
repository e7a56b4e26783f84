"""The ZDT problems of 2 objectives, without the binary ZDT5."""

from ...problems.external.pymoo_problem import ZDT, build
from ..named_suite import USUAL, NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    problems = {}
    for name in ZDT:
        problem = build(name) if size.n_var == USUAL else build(name, n_var=size.n_var)
        problem.function = name
        problems[f"{name}-d{problem.n_var}"] = problem
    return problems


SUITE = NamedSuite(
    "zdt", __doc__, _build, n_functions=len(ZDT), objectives=range(2, 3), default_n_var=USUAL
)
