"""Other libraries' optimisers, as reviewers expect them beside a new one.

Each goes on until the budget is spent, if need be by starting again. The libraries' tolerances are
tightened where their defaults would stop short of a precision of 1e-8.
"""

import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.random import Generator
from pymoo.core.problem import Problem
from scipy import optimize

from .. import _checks
from .._optional import require
from ..algorithms.multi_objective import MULTI_OBJECTIVE, made_for
from ..problems.base import for_one_objective
from ..problems.evaluation import EQUALITY_TOLERANCE
from ..spaces.box import Box
from ..spaces.registry import space_of, what_suits
from .objective import Objective, Values
from .optimiser import Optimiser

_NO_LIMIT = 2**31 - 1
_WORST = 1e100  # stands for infinity and NaN, with which these libraries raise or stop adapting


def lbfgsb(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's L-BFGS-B on finite differences, from uniform random points."""
    bounds = optimize.Bounds(xl, xu)
    options = {"ftol": 1e-15, "gtol": 1e-10, "maxfun": _NO_LIMIT, "maxiter": _NO_LIMIT}
    while True:
        x0 = rng.uniform(xl, xu)
        optimize.minimize(_finite(f), x0, method="L-BFGS-B", bounds=bounds, options=options)


def slsqp(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's SLSQP on finite differences, from uniform random points. It is given G and H."""
    bounds, options = optimize.Bounds(xl, xu), {"ftol": 1e-15, "maxiter": 1000}
    while True:
        objective, constraints = _with_constraints(f, len(xl), 0.0)
        optimize.minimize(
            objective,
            rng.uniform(xl, xu),
            method="SLSQP",
            bounds=bounds,
            constraints=constraints,
            options=options,
        )


def scipy_de(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's differential_evolution, until its members' values agree. It is given G and H."""
    bounds = optimize.Bounds(xl, xu)
    while True:
        objective, constraints = _with_constraints(f, len(xl), EQUALITY_TOLERANCE)
        # tol is a share of the mean value: by default, a constant added to f would end it early.
        optimize.differential_evolution(
            objective, bounds, constraints=constraints, tol=1e-14, rng=rng
        )


def dual_annealing(
    f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator
) -> None:
    """scipy's dual_annealing, with its defaults."""
    while True:
        optimize.dual_annealing(_finite(f), optimize.Bounds(xl, xu), rng=rng)


def bipop_cmaes(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """pycma's BIPOP-CMA-ES, from uniform random points, with a step of a fifth of the box."""
    import cma  # It imports pyplot.

    quiet = {"verbose": -9, "verb_log": 0, "verb_disp": 0, "signals_filename": ""}
    while True:
        options = {"bounds": [xl, xu], "CMA_stds": xu - xl, "seed": _seed(rng), **quiet}
        if len(xl) == 1:
            options["maxstd"] = np.inf  # With one variable, pycma raises where it limits the step.
        cma.fmin2(_finite(f), lambda: rng.uniform(xl, xu), 0.2, options, restarts=9, bipop=True)


def lshade(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """minionpy's L-SHADE, whose population shrinks from 18 per variable to 4 over the budget."""
    require("minionpy", "lshade", "lshade").LSHADE(
        lambda X: np.fmin(f(X), _WORST).tolist(),
        list(zip(xl.tolist(), xu.tolist(), strict=True)),
        maxevals=budget,
        seed=_seed(rng),
        # It lacks the paper's repair of bounds. This is the nearest: it too stays by the bound.
        options={
            "population_size": 18 * len(xl),
            "x_tol": -1.0,
            "bound_strategy": "reflect-random",
        },
    ).optimize()


BASELINES: dict[str, Callable[..., None]] = {
    "lbfgsb": lbfgsb,
    "slsqp": slsqp,
    "scipy-de": scipy_de,
    "dual-annealing": dual_annealing,
    "bipop-cmaes": bipop_cmaes,
    "lshade": lshade,
}
_EXTRAS = {"lshade": "minionpy"}  # the module that each needs; the extra has the baseline's name


class Baseline(Optimiser):
    """The baseline of this name. All search a finite box of real vectors."""

    def __init__(self, name: str) -> None:
        name = _checks.choice("baseline", name, BASELINES)
        if name in _EXTRAS:
            require(_EXTRAS[name], name, f"the baseline {name!r}")
        super().__init__(BASELINES[name])

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with warnings.catch_warnings():  # They warn of flat values and of steps past a bound.
            warnings.filterwarnings("ignore", module=r"scipy\.optimize|cma\b")
            return super().__call__(*arguments, **keywords)

    def unsuited(self, problem: Problem) -> str | None:
        if problem.n_obj > 1:
            return f"it {for_one_objective(problem)}"
        space = space_of(problem)
        if type(space) is not Box:
            takes = f"the problem takes {space.noun}; {what_suits(problem)}"
            return f"it searches real vectors, and {takes}"
        if not space.has_volume:
            return "it needs finite bounds, with xl below xu in every variable"
        return None


def baselines(*names: str) -> dict[str, Any]:
    """Well-known optimisers of real vectors by name, for `compare`.

    Args:
        *names: Some of "lbfgsb", "slsqp", "scipy-de", "dual-annealing", "bipop-cmaes" and "lshade",
            which needs the `lshade` extra. Without names, all of those that are installed. For
            several objectives, name some of "nsga2", "nsga3", "sms-emoa" and "moead". These come
            as functions that make pymoo's algorithm for a problem, with at most 100 members.

    Examples:
        >>> baselines("lbfgsb", "bipop-cmaes")
        {'lbfgsb': Optimiser(lbfgsb), 'bipop-cmaes': Optimiser(bipop_cmaes)}
    """
    chosen = [_checks.choice("baseline", name, [*BASELINES, *MULTI_OBJECTIVE]) for name in names]
    installed = (name for name in BASELINES if name not in _EXTRAS or find_spec(_EXTRAS[name]))
    return {
        name: Baseline(name) if name in BASELINES else partial(made_for, name)
        for name in chosen or installed
    }


def _seed(rng: Generator) -> int:
    return int(rng.integers(1, 2**30))


def _finite(f: Objective) -> Callable[[np.ndarray], float]:
    return lambda x: min(_WORST, f(x))  # In this order, NaN gives _WORST too.


def _with_constraints(
    f: Objective, n_var: int, tolerance: float
) -> tuple[Callable[[np.ndarray], float], list[optimize.NonlinearConstraint]]:
    """scipy asks for F, G and H in separate calls. They share one evaluation of each point."""
    if not (f.n_ieq_constr or f.n_eq_constr):
        return _finite(f), []

    @lru_cache(maxsize=16 * n_var)  # a population, or the points of a gradient
    def at(point: bytes) -> Values:
        return Values(*(np.fmin(part, _WORST) for part in f.evaluate(np.frombuffer(point))))

    def values(x: np.ndarray) -> Values:
        return at(np.asarray(x, dtype=float).tobytes())

    constraints = []
    if f.n_ieq_constr:
        constraints.append(optimize.NonlinearConstraint(lambda x: values(x).G, -np.inf, 0))
    if f.n_eq_constr:
        constraints.append(
            optimize.NonlinearConstraint(lambda x: values(x).H, -tolerance, tolerance)
        )
    return lambda x: float(values(x).F[0]), constraints
