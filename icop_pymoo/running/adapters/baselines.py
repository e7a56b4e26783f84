"""Other libraries' optimisers, as reviewers expect them beside a new one.

Each searches the problem's `StandardForm`, and goes on until the budget is spent, if need be by
starting again. The libraries' absolute tolerances are replaced by relative ones.
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.random import Generator
from pymoo.core.problem import Problem
from scipy import optimize

from ..._util import checks
from ..._util.optional import require
from ...algorithms.multi_objective import MULTI_OBJECTIVE, made_for
from ...problems.base import for_one_objective
from ...spaces.box import Box
from ...spaces.registry import space_of, what_suits
from ..metering.function import Objective
from . import local_search
from .local_search import LocalSearch
from .optimiser import Optimiser
from .standard_form import BOUND, NO_GAIN, WORST, StandardForm

# It is a part of each baseline's fingerprint. Raise it when their runs change.
EDITION = 2

# CMA-ES starts again when its values agree to this share of what it has gained, and of their size.
# The second is at most 1e-9 on BBOB. A tighter one spends the budget on polishing local optima.
_CMA_OF_GAIN, _CMA_OF_SIZE = 1e-10, 1e-12
_ANNEALING_SAMPLE = 10  # random points, whose values give the temperature its unit
_ANNEALING_GAP = 3.0  # their median gap, in that unit. From 1 to 10 did best on BBOB in 5-D.


def lbfgsb(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's L-BFGS-B on finite differences, from uniform random points."""
    form = StandardForm(f, xl, xu)
    search = LocalSearch(form, local_search.lbfgsb)
    while True:
        search(form.uniform(rng))


def slsqp(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's SLSQP on finite differences, from uniform random points."""
    form = StandardForm(f, xl, xu)
    search = LocalSearch(form, local_search.slsqp)
    while True:
        search(form.uniform(rng))


def scipy_de(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """scipy's differential_evolution, until its members' values agree."""
    form = StandardForm(f, xl, xu)
    while True:
        optimize.differential_evolution(
            lambda u: form.fitness(u[None])[0], form.bounds, tol=NO_GAIN, polish=False, rng=rng
        )


def dual_annealing(
    f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator
) -> None:
    """scipy's dual_annealing, with a temperature that suits the spread of f."""
    form = StandardForm(f, xl, xu)
    search = LocalSearch(form, local_search.slsqp if form.n_constraints else local_search.lbfgsb)
    unit = 1.0

    def energy(fitness: float) -> float:
        return fitness / unit if fitness < WORST else fitness

    def descend(function: Any, u: np.ndarray, **unused: Any) -> optimize.OptimizeResult:
        best = search(u)
        return optimize.OptimizeResult(x=best.u, fun=energy(best.fitness))

    while True:
        U = rng.uniform(-BOUND, BOUND, (_ANNEALING_SAMPLE, form.n_var))
        values = form.values(U)
        start = U[form.fitness_of(values).argmin()]
        levels = np.unique(values[abs(values[:, 0]) < WORST, 0])
        if len(levels) < 2:  # Only the constraints can show the way.
            search(start)
            continue
        unit = np.quantile(np.diff(levels), 0.5, method="lower") / _ANNEALING_GAP
        optimize.dual_annealing(
            lambda u: energy(form.fitness(u[None])[0]),
            form.bounds,
            x0=start,
            minimizer_kwargs={"method": descend},
            rng=rng,
        )


def bipop_cmaes(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """pycma's BIPOP-CMA-ES, from uniform random points, with a step of a fifth of the box."""
    import cma  # It imports pyplot.

    def set_tolerances(strategy: Any) -> None:
        size, gain = abs(strategy.fit.fit[0]), strategy.fit.median0 - strategy.fit.median_min
        tolerance = np.clip(_CMA_OF_GAIN * gain, NO_GAIN * size, _CMA_OF_SIZE * size)
        strategy.opts["tolfun"] = strategy.opts["tolfunhist"] = tolerance

    form = StandardForm(f, xl, xu)
    options = {"bounds": [-BOUND, BOUND], "tolfun": 0, "tolfunhist": 0}
    options |= {"verbose": -9, "verb_log": 0, "verb_disp": 0, "signals_filename": ""}
    if form.n_var == 1:
        options["maxstd"] = np.inf  # With one variable, pycma raises where it limits the step.
    while True:
        cma.fmin2(
            None,
            lambda: form.uniform(rng),
            2 * BOUND / 5,
            {**options, "seed": _seed(rng)},
            parallel_objective=lambda U: form.fitness(np.array(U)).tolist(),
            restarts=9,
            bipop=True,
            callback=set_tolerances,
        )


def lshade(f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator) -> None:
    """minionpy's L-SHADE, whose population shrinks from 18 per variable to 4 over the budget."""
    form = StandardForm(f, xl, xu)
    require("minionpy", "lshade", "lshade").LSHADE(
        lambda U: form.fitness(np.array(U)).tolist(),
        form.bounds,
        maxevals=budget,
        seed=_seed(rng),
        # It lacks the paper's repair of bounds. This is the nearest: it too stays by the bound.
        options={
            "population_size": 18 * form.n_var,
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
        name = checks.choice("baseline", name, BASELINES)
        if name in _EXTRAS:
            require(_EXTRAS[name], name, f"the baseline {name!r}")
        super().__init__(BASELINES[name])
        self.edition = EDITION

    def __call__(
        self, f: Objective, xl: np.ndarray, xu: np.ndarray, budget: int, rng: Generator
    ) -> None:
        if (xl == xu).all():
            f(xl)
            return
        with warnings.catch_warnings():  # They warn of flat values and of steps past a bound.
            warnings.filterwarnings("ignore", module=r"scipy\.optimize|cma\b")
            super().__call__(f, xl, xu, budget, rng)

    def unsuited(self, problem: Problem) -> str | None:
        if problem.n_obj > 1:
            return f"it {for_one_objective(problem)}"
        space = space_of(problem)
        if type(space) is not Box:
            takes = f"the problem takes {space.noun}; {what_suits(problem)}"
            return f"it searches real vectors, and {takes}"
        if not space.is_bounded:
            return "it needs finite bounds, with xl no higher than xu in every variable"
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
    chosen = [checks.choice("baseline", name, [*BASELINES, *MULTI_OBJECTIVE]) for name in names]
    installed = (name for name in BASELINES if name not in _EXTRAS or find_spec(_EXTRAS[name]))
    return {
        name: Baseline(name) if name in BASELINES else partial(made_for, name)
        for name in chosen or installed
    }


def _seed(rng: Generator) -> int:
    return int(rng.integers(1, 2**30))
