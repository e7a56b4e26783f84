"""The optimal point of BBOB f19, which ioh states wrongly above 64 dimensions.

The function is least where z = max(1, sqrt(n) / 8) R x + 0.5 is 1 throughout (Hansen, Finck, Ros
and Auger, 2009). ioh sums the columns of R while it is still scaling the rows, and does not give R
out. So R is drawn again here, from BBOB's own random numbers.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from ..._numba.compiling import one_thread

UNSCALED_UP_TO = 64  # dimensions
_MODULUS = 2**31 - 1


@lru_cache(maxsize=256)
def optimal_point(instance: int, n_var: int) -> tuple[float, ...]:
    """The x at which z is 1."""
    scale = max(1.0, np.sqrt(n_var) / 8)
    return tuple((_rotation(19 + 10_000 * instance, n_var).sum(axis=0) / (2 * scale)).tolist())


def _rotation(seed: int, n: int) -> np.ndarray:
    """Gram-Schmidt on the columns of a matrix of Box-Muller's normal numbers."""
    radius, angle = np.fromiter(_uniform(seed), float, 2 * n * n).reshape(2, n, n)
    normal = np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)
    with one_thread():  # The last bits depend on the number of threads.
        Q, R = np.linalg.qr(normal.T)
    return Q * np.sign(np.diag(R))


def _uniform(seed: int) -> Iterator[float]:
    """Park and Miller's generator, shuffled through a table of 32, with BBOB's own constants."""
    states = _park_miller(seed)
    table = list(islice(states, 8, 40))[::-1]
    number = table[0]
    for state in states:
        place = number // (2**26 + 1)
        number, table[place] = table[place], state
        yield number / _MODULUS


def _park_miller(state: int) -> Iterator[int]:
    while True:
        state = 16807 * state % _MODULUS
        yield state
