"""The seven DTLZ problems, with 3 objectives by default."""

from ..._util import checks
from ...problems.external.pymoo_problem import DTLZ, build
from ..named_suite import USUAL, NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    problems = {}
    for name in DTLZ:
        k = {"dtlz1": 5, "dtlz7": 20}.get(name, 10)  # distance variables, as its authors advise
        n_var = size.n_obj - 1 + k if size.n_var == USUAL else size.n_var
        problem = build(name, n_var=n_var, n_obj=size.n_obj)
        problem.function = name
        problems[f"{name}-m{size.n_obj}-d{n_var}"] = problem
    return problems


SUITE = NamedSuite(
    "dtlz",
    __doc__,
    _build,
    n_functions=len(DTLZ),
    objectives=range(2, checks.MAX_OBJECTIVES + 1),
    default_n_var=USUAL,
    default_n_obj=3,
)
