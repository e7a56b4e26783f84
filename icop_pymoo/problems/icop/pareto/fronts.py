"""The fronts of multi-objective ICOPs: powers of the unit simplex."""

import math
from itertools import combinations

import numpy as np

EXPONENTS = {"linear": 1.0, "convex": 2.0, "concave": 0.5}
REFERENCE = 1.1  # of the hypervolume in each objective, where the ideal is 0 and the nadir 1
FRONT_POINTS = 1000  # of a front's sample, unless a number is asked for


def exact_hypervolume(n_obj: int, front: str, reference: float = REFERENCE) -> float:
    """The box up to the reference point, less Dirichlet's integral of what lies below the front.

    Examples:
        >>> round(exact_hypervolume(2, "concave", 1) + math.pi / 4, 12)
        1.0
    """
    q = EXPONENTS[front]
    return reference**n_obj - math.gamma(1 + q) ** n_obj / math.gamma(1 + n_obj * q)


def lattice(n_obj: int, most: int) -> np.ndarray:
    """Das and Dennis's finest lattice on the unit simplex with at most `most` points.

    The lattice has at least the corners.

    Examples:
        >>> lattice(3, 7).tolist()[:3]
        [[0.0, 0.0, 1.0], [0.0, 0.5, 0.5], [0.0, 1.0, 0.0]]
    """
    steps = 1
    while math.comb(steps + n_obj, n_obj - 1) <= most:
        steps += 1
    slots = steps + n_obj - 1
    bars = np.array(list(combinations(range(slots), n_obj - 1)))
    return (np.diff(bars, prepend=-1, append=slots) - 1) / steps


def simplex_points(n_obj: int, front: str, n_points: int) -> np.ndarray:
    """`n_points` of the unit simplex, which the front's exponent spreads evenly over the front.

    They are a lattice, and Halton points for the rest.
    """
    points = lattice(n_obj, n_points)[:n_points]
    if len(points) < n_points:
        from scipy.stats import qmc  # slow to import

        cuts = np.sort(qmc.Halton(n_obj - 1, rng=0).random(n_points - len(points)))
        points = np.vstack([points, np.diff(cuts, prepend=0, append=1)])
    if front == "concave":  # The roots of even steps would leave gaps by the edges.
        points = points**2 / (points**2).sum(axis=1, keepdims=True)
    return points
