"""Other libraries' optimisers, as reviewers expect them beside a new one.

Each searches the problem's `StandardForm`, with relative tolerances in place of the library's
absolute ones, so that no run depends on units. Each goes on until the budget is spent, if need be
from a new uniform random point. scipy is given the run's generator, and pycma and minionpy a seed
drawn from it. SLSQP handles constraints itself, L-BFGS-B by an augmented Lagrangian, and the other
baselines by Deb's feasibility rules.
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from pymoo.core.problem import Problem
from scipy import optimize

from ..._util import checks
from ..._util.optional import require
from ...algorithms.multi_objective import MULTI_OBJECTIVE, made_for
from ...algorithms.one_objective import one_objective_fault
from ...spaces.box import Box
from ...spaces.registry import space_of, what_suits
from ..metering.function import MeteredFunction
from . import local_search
from .local_search import LocalSearch
from .optimiser import Optimiser
from .standard_form import BOUND, NO_GAIN, WORST, StandardForm

# It is a part of each baseline's fingerprint. Raise it when their runs change.
EDITION = 2

# CMA-ES starts again when its values agree to this share of what it has gained, and of their size.
# The second is at most 1e-9 on BBOB. A tighter one spends the budget on polishing local optima.
_CMA_OF_GAIN, _CMA_OF_SIZE = 1e-10, 1e-12
_CMA_STEP = 2 * BOUND / 5  # the first step size, a fifth of the box
_CMA_RESTARTS = 9  # with a doubled population, after which BIPOP begins afresh
_LSHADE_MEMBERS = 18  # per variable, in the first population
_SEED_LIMIT = 2**30  # for pycma and minionpy. It leaves pycma room to count up at each restart.
_ANNEALING_SAMPLE = 10  # random points, whose values give the temperature its unit
_ANNEALING_GAP = 3.0  # their median gap, in that unit. From 1 to 10 did best on BBOB in 5-D.


def lbfgsb(f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator) -> None:
    """scipy's L-BFGS-B on finite differences, from uniform random points."""
    LocalSearch(StandardForm(f, xl, xu), local_search.lbfgsb).from_random_points(rng)


def slsqp(f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator) -> None:
    """scipy's SLSQP on finite differences, from uniform random points."""
    LocalSearch(StandardForm(f, xl, xu), local_search.slsqp).from_random_points(rng)


def scipy_de(f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator) -> None:
    """scipy's differential_evolution, until its members' values agree."""
    form = StandardForm(f, xl, xu)
    while True:
        optimize.differential_evolution(
            lambda u: form.fitness(u[None])[0], form.bounds, tol=NO_GAIN, polish=False, rng=rng
        )


def dual_annealing(
    f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator
) -> None:
    """scipy's dual_annealing from the best of a random sample, whose values set f's unit."""
    form = StandardForm(f, xl, xu)
    search = LocalSearch(form, local_search.slsqp if form.n_constraints else local_search.lbfgsb)
    unit = 1.0

    def energy(fitness: float) -> float:
        return fitness / unit if fitness < WORST else fitness

    def search_locally(function: Any, u: np.ndarray, **unused: Any) -> optimize.OptimizeResult:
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
            minimizer_kwargs={"method": search_locally},
            rng=rng,
        )


def bipop_cmaes(f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator) -> None:
    """pycma's BIPOP-CMA-ES, from uniform random points."""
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
            _CMA_STEP,
            {**options, "seed": _seed(rng)},
            parallel_objective=lambda U: form.fitness(np.array(U)).tolist(),
            restarts=_CMA_RESTARTS,
            bipop=True,
            callback=set_tolerances,
        )


def lshade(f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator) -> None:
    """minionpy's L-SHADE, whose population shrinks from 18 per variable to 4 over the budget."""
    form = StandardForm(f, xl, xu)
    options: dict[str, Any] = {"population_size": _LSHADE_MEMBERS * form.n_var, "x_tol": -1.0}
    # The paper puts a variable that leaves the box halfway between its parent and the bound.
    # minionpy lacks that rule. This is the nearest, since it draws the variable near the bound.
    options["bound_strategy"] = "reflect-random"
    require("minionpy", "lshade", "lshade").LSHADE(
        lambda U: form.fitness(np.array(U)).tolist(),
        form.bounds,
        maxevals=budget,
        seed=_seed(rng),
        options=options,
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
        self, f: MeteredFunction, xl: ndarray, xu: ndarray, budget: int, rng: Generator
    ) -> None:
        if (xl == xu).all():
            f(xl)
            return
        with warnings.catch_warnings():  # They warn of flat values and of steps past a bound.
            warnings.filterwarnings("ignore", module=r"scipy\.optimize|cma\b")
            super().__call__(f, xl, xu, budget, rng)

    def unsuited(self, problem: Problem) -> str | None:
        if fault := one_objective_fault("it", problem):
            return fault
        space = space_of(problem)
        if type(space) is not Box:
            takes = f"the problem takes {space.noun}; {what_suits(problem)}"
            return f"it searches real vectors, and {takes}"
        if not space.is_bounded:
            return "it needs finite bounds; give every variable an xl and an xu, with xl <= xu"
        return None


def baselines(*names: str) -> dict[str, Any]:
    """Well-known optimisers of real vectors by name, for `compare`.

    Args:
        *names: Any of "lbfgsb", "slsqp", "scipy-de", "dual-annealing", "bipop-cmaes" and "lshade",
            the last of which needs the `lshade` extra. The default is all that are installed. For
            several objectives, give any of "nsga2", "nsga3", "sms-emoa" and "moead". Each of these
            four is a function that makes pymoo's algorithm for a problem, with pop_size <= 100.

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
    return int(rng.integers(1, _SEED_LIMIT))
