"""`fit_icop` and `lookalike`."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._numba.compiling import one_thread
from .._util import checks
from .._util.files import PathLike
from .._util.progress import progress_bar
from .._workers.isolation import random_stream
from ..problems.base import check_single_objective
from ..problems.icop.fitted import MAX_VARIABLES
from ..spaces.box import Box
from ..spaces.registry import space_of
from .answers import Answers
from .crowding import standing_for_the_cube
from .fitting.stages import fit_copy
from .probing.log import Log
from .probing.sampling import Budgets, probe
from .result import Lookalike
from .samples import Samples, least_points, n_held_out

_RESERVE = 1  # for an evaluation that an interruption cuts short


def fit_icop(
    X: ArrayLike,
    f: ArrayLike,
    *,
    xl: ArrayLike | None = None,
    xu: ArrayLike | None = None,
    maximise: bool = False,
    failed: float | Iterable[float] = (),
    real: float | Iterable[float] = (),
    independent: bool = False,
    seed: int | None = None,
) -> Lookalike:
    """A fast problem with an exactly known optimum that resembles a table of samples.

    The points should be spread over the box, and 250 per variable are usual. Rows with NaN,
    infinity or None are left out, and repeats of a point are averaged. 15% of the points are set
    aside for `agreement`; where they crowd, as in an optimiser's log, some of the outer ones.
    If you can still evaluate the original, `lookalike` makes a better copy.

    A value that may be a code for failure is refused until it is given as `failed` or as `real`.
    So is a column of X that follows from the others, until it is dropped or `independent` is given.

    Args:
        X: The points, one per row: an array or a DataFrame.
        f: Their values.
        xl: The lower bounds: one number, or one per variable. By default those of the points.
        xu: The upper bounds.
        maximise: Whether higher values are better. The copy is then one of -f.
        failed: The value, or values, of f that mark a failed evaluation, such as -999.
        real: The values that are true, although they look like such a code.
        independent: Whether the variables may be set freely, although in X one follows from others.
        seed: The random seed.

    Examples:
        >>> X = np.random.default_rng(1).uniform(-5, 5, (200, 2))
        >>> copy = fit_icop(X, (X[:, 0] - 1) ** 2 + 10 * X[:, 1] ** 2, xl=-5, xu=5, seed=1)
        >>> copy.agreement > 0.999, abs(copy.problem.pareto_set()).round(1).tolist()
        (True, [[1.0, 0.0]])
    """
    return fit_table(X, f, xl, xu, maximise, Answers.checked(failed, real, independent), seed)


def fit_table(
    X: ArrayLike,
    f: ArrayLike,
    xl: ArrayLike | None,
    xu: ArrayLike | None,
    maximise: bool,
    answers: Answers,
    seed: int | None,
) -> Lookalike:
    """What `fit_icop` and the command share."""
    maximise, seed = checks.flag("maximise", maximise), checks.random_seed(seed)
    samples = Samples.of_a_table(X, f, xl, xu, -1.0 if maximise else 1.0, answers)
    rng = np.random.default_rng(random_stream(seed, "fit"))
    held_out, spread = _split(samples.points, rng, seed)
    with one_thread():
        problem = fit_copy(samples, spread, np.empty(0, int), None, rng)
    return Lookalike.judged(problem, samples, np.sort(held_out), None, seed, maximise)


def lookalike(
    problem: Problem,
    *,
    budget: int | None = None,
    out: PathLike | None = None,
    seed: int | None = None,
    failed: float | Iterable[float] = (),
    real: float | Iterable[float] = (),
    same_problem: bool = False,
    progress: bool | None = None,
) -> Lookalike:
    """A fast problem with an exactly known optimum that behaves like an expensive one.

    About half of the budget goes to a Latin hypercube, a third to CMA-ES, and the rest to lines
    near the best point, which show whether f is rugged. The problem is given one point at a time,
    and may return NaN or infinity for one that fails.

    Args:
        problem: A pymoo problem on a finite box of real vectors, with one objective and no
            constraints.
        budget: The most evaluations to spend; by default 500 per variable.
        out: A CSV file that keeps each evaluation as it is made. The same call again resumes.
        seed: The random seed; by default that of `out`, or else a new one.
        failed: The value, or values, that the problem returns for a failure, such as -999.
        real: The values that are true, although they lie below the others as such a code would.
        same_problem: Resume although the problem's code or settings have changed, since you know
            that its values have not.
        progress: Whether to show a bar; by default in a terminal or notebook.

    Examples:
        >>> from pymoo.problems import get_problem
        >>> copy = lookalike(get_problem("rastrigin", n_var=2), budget=400, seed=1)
        >>> copy.n_eval <= 400, copy.problem.ruggedness > 0
        (True, True)
    """
    _check_problem(problem)
    n_var, same_problem = problem.n_var, checks.flag("same_problem", same_problem)
    if budget is None:
        budget = 500 * n_var
    budget = checks.integer("budget", budget, least_points(n_var) + _RESERVE, checks.MAX_SAMPLES)
    budgets = Budgets.of(budget - _RESERVE, n_var)
    with progress_bar(budgets.total, "evaluation", progress) as bar:
        log = Log(problem, budget, seed, Answers.checked(failed, real, False), bar.update)
        with nullcontext() if out is None else log.kept_in(Path(out), same_problem):
            rng = np.random.default_rng(random_stream(log.seed, "probing"))
            probes = probe(
                log.evaluate, log.refuse_codes, int(np.sum(log.lower < log.upper)), budgets, rng
            )
            log.refuse_codes()
    samples = Samples.of_probes(*log.samples(), log.lower, log.upper)
    held_out, spread, searched = (
        np.flatnonzero(np.isin(samples.rows, rows))
        for rows in (probes.held_out, probes.spread, probes.searched)
    )
    with one_thread():
        copy = fit_copy(samples, spread, searched, probes.lines, rng)
    return Lookalike.judged(copy, samples, held_out, probes.lines, log.seed)


def _split(points: np.ndarray, rng: np.random.Generator, seed: int) -> list[np.ndarray]:
    """The points to hold out, and those to fit.

    Of an optimiser's log, a random share would judge the copy only where the search ended.
    """
    order = rng.permutation(len(points))
    outer = standing_for_the_cube(points, np.random.default_rng(random_stream(seed, "crowding")))
    if outer is None:
        return np.split(order, [n_held_out(len(order))])
    # They are few, so twice the usual share is taken; but at most half, and then any others.
    first = np.append(outer[: len(outer) // 2], order[~np.isin(order, outer)])
    held_out = first[: n_held_out(min(2 * len(outer), len(order)))]
    return [held_out, order[~np.isin(order, held_out)]]


def _check_problem(problem: Problem) -> None:
    check_single_objective(problem, "lookalike")
    space = space_of(problem)
    if type(space) is not Box:
        raise ValueError(
            f"lookalike copies problems on real vectors, and {problem.name()} takes {space.noun}"
        )
    checks.integer("the number of variables", problem.n_var, 1, MAX_VARIABLES)
    if problem.has_constraints():
        raise ValueError(
            f"{problem.name()} has constraints, and a copy has none; add them to f as a penalty, "
            "for example with pymoo's ConstraintsAsPenalty"
        )
    lower, upper = space.lower, space.upper
    if not (np.isfinite([lower, upper]).all() and (lower <= upper).all() and (lower < upper).any()):
        raise ValueError(
            f"lookalike samples a box, so {problem.name()} needs finite bounds, with xl below xu"
        )
