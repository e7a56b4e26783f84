"""pymoo's classic unconstrained functions, with their optima corrected."""

from ..._util import checks
from ...problems.external.pymoo_problem import SCALABLE, build
from ..named_suite import NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    problems = {name: build(name, n_var=size.n_var) for name in SCALABLE}
    if size.n_var == 2:
        problems["himmelblau"] = build("himmelblau")
    for name, problem in problems.items():
        problem.function = name
    ending = f"-d{size.n_var}" if size.listed else ""
    return {name + ending: problem for name, problem in problems.items()}


_DIMENSIONS = range(2, checks.MAX_REAL_VARIABLES + 1)
SUITE = NamedSuite("pymoo", __doc__, _build, n_functions=len(SCALABLE), dimensions=_DIMENSIONS)
