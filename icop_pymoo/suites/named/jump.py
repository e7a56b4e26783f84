"""Jump functions, whose instances are the gap sizes k: 1 to 6 by default."""

from ..._util import checks
from ...problems.bits.unitation import Jump
from ...spaces.bits import Bits
from ..named_suite import NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    problems = {}
    for k in size.instances:
        problems[f"jump-n{size.n_var}-k{k}"] = problem = Jump(size.n_var, k)
        problem.function = f"jump-k{k}"
    return problems


SUITE = NamedSuite(
    "jump",
    __doc__,
    _build,
    space=Bits,
    dimensions=range(1, checks.MAX_BITS + 1),
    n_instances=lambda n_var: min(6, n_var),
)
