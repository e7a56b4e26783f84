"""Evolving one ICOP to order."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.algorithm import Algorithm

from .. import __version__
from .._numba.compiling import one_thread
from .._util import checks
from .._util.progress import progress_bar
from ..landscape.ela.designs import Designs
from ..landscape.features import DEFAULT_SAMPLES, Features, features_of
from ..problems.base import BenchmarkProblem
from ..problems.icop.pareto.pieces import DEFAULT_PIECES
from ..problems.icop.shape import Shape
from ..running.adapters.whole_run import WholeRun
from ..running.budget import check_algorithm
from .search import Search
from .seed_evolution import DEFAULT_GAP, MIN_SPREAD, SEARCH_SAMPLES, SeedEvolution, problem_options
from .targets import TargetMap, Tolerance

DEFAULT_BUDGET = 10_000
POPULATION = 50  # of the default DE


@dataclass(frozen=True)
class Evolved:
    """What `evolve_icop` made.

    Attributes:
        problem: The ICOP. It carries its `features` and its `origin` into files and reports.
        measured: Its features on fresh points, which played no part in the search. Report these.
        fitted: Its features on the sample that the search fitted, which are too optimistic.
        reached: Whether `measured` is within tolerance of every numeric target, and `sound` is
            true. None if there is no numeric target.
        sound: Whether f's standard deviation over the space is at least 1% of the value range.
        message: The outcome in words.
        n_eval: The evaluations of the budget that were spent.
        targets: The targets, by name.
        seed: The random seed, which repeats the search.
        history: The targeted measures of the current candidate, on the fitted sample, over time.
    """

    problem: BenchmarkProblem = field(repr=False)
    measured: Features
    fitted: Features = field(repr=False)
    reached: bool | None
    sound: bool = field(repr=False)
    message: str
    n_eval: int
    targets: dict[str, float | str] = field(repr=False)
    seed: int = field(repr=False)
    history: pd.DataFrame = field(repr=False)


def evolve_icop(
    n_var: int,
    n_seeds: int,
    targets: TargetMap,
    *,
    budget: int | None = None,
    seed: int | None = None,
    space: str = "real",
    power: float = 2.0,
    xl: ArrayLike = 0.0,
    xu: ArrayLike = 1.0,
    gap: float = DEFAULT_GAP,
    shape: Shape | None = None,
    condition: float | None = None,
    ruggedness: float | None = None,
    rotated: bool | None = None,
    fade: float | None = None,
    weighted: bool | None = None,
    n_obj: int = 1,
    front: str = "linear",
    n_pieces: int = DEFAULT_PIECES,
    connected: bool = True,
    n_samples: int = SEARCH_SAMPLES,
    algorithm: Algorithm | None = None,
    polish: bool = True,
    explore_share: float = 0.05,
    tolerance: Tolerance = None,
    callback: Callable[[Algorithm], Any] | None = None,
    progress: bool | None = None,
) -> Evolved:
    """Evolve an ICOP with the features asked for.

    pymoo's differential evolution (DE) explores, and L-BFGS-B polishes its best landscape on the
    analytic gradient. The search stops early once it has reached numeric targets. Each of up to
    eight attempts draws the optimum anew. If all miss the targets, the nearest landscape is
    returned.

    Args:
        n_var: The dimension.
        n_seeds: The number of seed solutions, at least 2.
        targets: Maps "fdc", "il", "dm" or a `Measure` to "min", "max" or a number. Numeric targets
            act as constraints on any "min" or "max" targets. An ELA feature's name maps to a
            number.
        budget: The most candidate landscapes to evaluate; a value with its gradient counts once.
            None means 10,000, except in `extend_suite`, which makes many short searches.
        seed: The random seed.
        space: "real", "binary" or "permutation".
        power: See `ICOP`, also for the bounds `xl` and `xu`.
        gap: The least difference between the best two seeds' values, as a share of f's range.
        shape: A `Shape`, or in its place `condition`, `ruggedness`, `rotated` and `fade`.
        weighted: Whether to evolve a weight for each seed, and the background. None means yes if
            there is conditioning, ruggedness or more than one objective.
        n_obj: From 2 to 5, the result is a `MultiObjectiveICOP` with `n_seeds` decoys, and the
            targets are for its `excess`. Its Pareto set is drawn from `front`, `n_pieces` and
            `connected`, as in `MultiObjectiveICOP.random`.
        n_samples: The number of points on which candidates are measured.
        algorithm: Any pymoo algorithm, in place of DE with a population of 50.
        polish: False leaves the whole budget to `algorithm`, as in the paper. Polishing is also
            skipped for permutations and for your own measures, which have no gradient.
        explore_share: The share of the budget that `algorithm` gets before each polishing.
        tolerance: How near a numeric target counts as met: one number, or one per measure.
            By default 0.03 for FDC, 0.02 for IL and DM, and 2% of the range for your own. The
            manual lists the tolerances of the ELA features.
        callback: A pymoo callback, called after each step of both phases; `algorithm.data["phase"]`
            says which. It can end the search with `algorithm.termination.terminate()`.
        progress: Whether to show a bar. By default, on long runs in a terminal or notebook.

    Examples:
        >>> result = evolve_icop(5, 20, {"fdc": -0.6}, seed=1)
        >>> result.reached, abs(result.measured.fdc + 0.6) <= 0.03
        (True, True)
    """
    options = problem_options(locals(), "seed", "n_samples", "tolerance")
    problem = SeedEvolution(n_var, n_seeds, targets, **options)
    budget = checks.integer("budget", DEFAULT_BUDGET if budget is None else budget)
    share = checks.number("explore_share", explore_share, 0.0, 1.0)
    if algorithm is None:  # the DE that did best on seed evolution, without polynomial mutation
        variant, crossover = problem.encoding.de_variant, problem.encoding.de_crossover
        algorithm = DE(pop_size=POPULATION, variant=variant, F=0.5, CR=crossover, prob_mut=0.0)
    check_algorithm(algorithm, "algorithm")
    if isinstance(algorithm, WholeRun):
        raise TypeError(
            f"algorithm must take steps, as pymoo's DE does, and {algorithm!r} has none; give "
            "it a SeedEvolution through minimize instead"
        )
    population = getattr(algorithm, "pop_size", None)
    generation = population if isinstance(population, int) else 1
    if budget < generation:
        raise ValueError(f"budget is {budget}, less than one generation; raise it to {generation}")
    with one_thread(), progress_bar(budget, "evaluation", progress) as bar:
        search = Search(problem, algorithm, budget, callback, bar)
        x, polished = search.run(bool(polish), exploring=max(generation, round(share * budget)))
        settings = {"budget": budget, "polish": polished, "explore_share": share}
        return _report(search, x, {**settings, "algorithm": type(algorithm).__name__})


def _report(search: Search, x: np.ndarray, settings: dict[str, Any]) -> Evolved:
    evolution, encoding, targets = search.problem, search.encoding, search.targets
    size, stream = max(DEFAULT_SAMPLES, evolution.n_samples), evolution.stream("measure")
    if targets.own:  # It may depend on the size of the sample, so it always gets the same size.
        points = evolution.draw("measure", evolution.n_samples)
    else:
        points = encoding.space.points.draw_in_parts(encoding.n_var, search.capped(size), stream)
    fresh, seen = encoding.landscape(x, points), encoding.landscape(x, search.fitted_on)
    for landscape in (fresh, *fresh.parts, *seen.parts):
        landscape.points.for_the_space()
    designs = None
    if targets.on_designs:
        stream = evolution.stream("measure designs")
        designs = encoding.landscape(x, Designs.draw_in_parts(encoding.n_var, size, stream))
    measured = features_of(fresh, targets.further, "known", encoding.space.name, designs)
    fitted = features_of(seen, targets.further, "known", encoding.space.name, seen)
    sound = bool(fresh.f.std() >= MIN_SPREAD)
    reached = sound and targets.within(measured.values) if targets.numbers else None
    verdict = {True: "Reached", False: "Not reached; the nearest landscape has", None: "Found"}
    message = f"{verdict[reached]} {targets.in_words(measured.values)}."
    if not sound:
        message += " It is nearly flat: raise the budget or the power, or use fewer seeds."
        warnings.warn(message, stacklevel=3)
    problem = encoding.decode(x)
    problem.features = dict(measured.values)
    problem.origin = {
        "made_by": f"icop_pymoo {__version__} evolve_icop",
        "targets": targets.as_dict(),
        "tolerance": targets.tolerance,
        "seed": evolution.seed,
        "gap": encoding.gap,
        "n_samples": evolution.n_samples,
        **settings,
    }
    return Evolved(
        problem=problem,
        measured=measured,
        fitted=fitted,
        reached=reached,
        sound=sound,
        message=message,
        n_eval=search.spent,
        targets=targets.as_dict(),
        seed=evolution.seed,
        history=pd.DataFrame(search.history, columns=["n_eval", "phase", *targets.measures]),
    )
