"""IOHprofiler's 25 PBO functions, in 5 instances by default. They need the bbob extra."""

import math
import warnings

from ...problems.external.pbo import DIMENSIONS, FUNCTIONS, PBO, exists
from ...spaces.bits import Bits
from ..named_suite import NamedSuite, Problems, Size


def _build(size: Size) -> Problems:
    n_var = size.n_var
    if missing := [f"f{f}" for f in FUNCTIONS if not exists(f, n_var)]:
        side = math.isqrt(n_var)
        warnings.warn(
            f"PBO's {' and '.join(missing)} are left out: they need a square n_var, such as "
            f"{side**2} or {(side + 1) ** 2}",
            stacklevel=4,
        )
    pairs = [(f, i) for f in FUNCTIONS if exists(f, n_var) for i in size.instances]
    return {f"pbo-f{f:02}-i{i}-n{n_var}": PBO(f, i, n_var) for f, i in pairs}


SUITE = NamedSuite(
    "pbo",
    __doc__,
    _build,
    n_functions=len(FUNCTIONS),
    space=Bits,
    dimensions=DIMENSIONS,
    n_instances=5,
)
