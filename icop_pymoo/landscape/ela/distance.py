"""The distance between landscapes in the space of the eight features."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._util import checks
from .features import NAMES

# Each feature's range over BBOB, in the order of NAMES. In 2 and 3 dimensions they are from Prager
# et al. (FOGA 2023), and in 4 and 5 from the EoTF study (arXiv 2602.02724).
_SCALES = {
    2: (4.2261, 0.0516, 0.6179, 0.6367, 1.0040, 1.0059, 1.0075, 1.0162),
    3: (8.3026, 0.0828, 0.5562, 0.5484, 1.0039, 1.0074, 1.0076, 1.0189),
    4: (12.3526, 0.1508, 0.5414, 0.5503, 1.0039, 1.0064, 1.0071, 1.0236),
    5: (28.3491, 0.2076, 0.4981, 0.5780, 1.0037, 1.0101, 1.0060, 1.0189),
}


def scales(n_var: int) -> np.ndarray:
    """What the features are divided by. A dimension without published ones takes the nearest's."""
    return np.array(_SCALES[min(max(n_var, 2), 5)])


def position(features: Any, n_var: int) -> np.ndarray:
    """The scaled features of one landscape; or a row for each, from a table."""
    try:
        return np.array([features[name] for name in NAMES], dtype=float).T / scales(n_var)
    except (KeyError, TypeError, IndexError):
        raise ValueError(
            'the eight ELA features are needed; take them with measure(problem, measures="ela"), '
            'Suite.features(measures="ela") or ela_features(X, f)'
        ) from None


def ela_distance(a: Mapping[str, Any], b: Mapping[str, Any], *, n_var: int) -> float | np.ndarray:
    """The Euclidean distance between ELA features, each divided by its range over BBOB.

    BBOB's functions lie about 0.2 from their nearest neighbours.

    Args:
        a: The result of `ela_features` or of `measure(measures="ela")`, or a table from
            `Suite.features(measures="ela")`. A table gives a distance for each row.
        b: The features to compare with, in any of those forms.
        n_var: The dimension, which decides the ranges.

    Examples:
        >>> from icop_pymoo import ICOP, measure
        >>> a, b = (measure(ICOP.random(2, 9, seed=1), measures="ela", seed=s) for s in (1, 2))
        >>> ela_distance(a, b, n_var=2) < 0.1
        True
    """
    n_var = checks.integer("n_var", n_var)
    here, there = position(a, n_var), position(b, n_var)
    distances = np.linalg.norm((here[..., None, :] if there.ndim == 2 else here) - there, axis=-1)
    return distances if distances.ndim else float(distances)
