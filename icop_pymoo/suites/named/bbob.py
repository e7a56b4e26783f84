"""The 24 BBOB functions, in 5 instances by default. They need the bbob extra."""

from ...problems.external.ioh_problem import BBOB, BBOB_NAMES, DIMENSIONS
from ..named_suite import NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    pairs = [(f, i) for f in BBOB_NAMES for i in size.instances]
    return {f"bbob-f{f:02}-i{i}-d{size.n_var}": BBOB(f, i, size.n_var) for f, i in pairs}


SUITE = NamedSuite(
    "bbob", __doc__, _build, n_functions=len(BBOB_NAMES), dimensions=DIMENSIONS, n_instances=5
)
