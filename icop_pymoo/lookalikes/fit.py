"""`fit_icop` and `lookalike`."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks
from .._util.files import PathLike
from .._util.progress import progress_bar
from .._workers.isolation import random_stream
from ..problems.base import check_single_objective
from ..problems.icop.fitted import MAX_VARIABLES
from ..spaces.box import Box
from ..spaces.registry import space_of
from .answers import Answers
from .crowding import outer_points
from .fitting.stages import fit_copy
from .probing.journal import Journal
from .probing.sampling import Budgets, Roles, spend_budget
from .result import Lookalike, judged
from .samples import Samples, least_points, n_held_out

_BUDGET_PER_VARIABLE = 500  # by default. The manual measures this budget against 100.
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
    seed: int | None = 0,
) -> Lookalike:
    """Fit a fast problem with an exactly known optimum to a table of samples.

    The points should be spread over the box, and 250 per variable are usual. Rows with NaN,
    infinity or None are left out, and the values of a repeated point are averaged. 15% of the
    points are held out to test the copy. If you can still evaluate the original, `lookalike` makes
    a better copy.

    Args:
        X: The points, one per row: an array or a DataFrame.
        f: The objective's value at each point.
        xl: The lower bounds: one number, or one per variable. None is the least value in X.
        xu: The upper bounds. None is the greatest value in X.
        maximise: Whether higher values are better. The copy then imitates -f.
        failed: The value, or values, of f that mark a failed evaluation, such as -999. A value that
            looks like such a code is refused until you give it as `failed` or as `real`.
        real: The values that are true, although they look like a code for failure. In X, such a
            value is made of nines, like -999, and lies far from its variable's other values.
        independent: Whether the variables can be set independently, although one column of X
            follows from others. Without this, such a column is refused.
        seed: The random seed. None draws a new seed.

    Examples:
        >>> X = np.random.default_rng(1).uniform(-5, 5, (200, 2))
        >>> copy = fit_icop(X, (X[:, 0] - 1) ** 2 + 10 * X[:, 1] ** 2, xl=-5, xu=5, seed=1)
        >>> copy.agreement > 0.999, abs(copy.problem.pareto_set()).round(1).tolist()
        (True, [[1.0, 0.0]])
    """
    sign = -1.0 if checks.flag("maximise", maximise) else 1.0
    answers = Answers.checked(failed, real, independent)
    return fit_samples(Samples.of_a_table(X, f, xl, xu, sign, answers), checks.random_seed(seed))


def fit_samples(samples: Samples, seed: int) -> Lookalike:
    """Hold out some points of a table, and fit a copy to the others.

    An optimiser's log crowds where the search ended, so a random share would test the copy only
    there. Its outer points are held out instead: those nearest to random places in the box.
    """
    rng = np.random.default_rng(random_stream(seed, "fit"))
    order = rng.permutation(len(samples.points))
    held_out = order[: n_held_out(len(order))]
    outer = outer_points(samples.points, np.random.default_rng(random_stream(seed, "crowding")))
    if outer is not None:
        # They are few, so twice the usual share is taken; but at most half, and then any others.
        first = np.append(outer[: len(outer) // 2], order[~np.isin(order, outer)])
        held_out = first[: n_held_out(min(2 * len(outer), len(order)))]
    roles = Roles(np.sort(held_out), order[~np.isin(order, held_out)])
    return judged(fit_copy(samples, roles, rng), samples, roles, seed)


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
    """Sample an expensive problem, and fit a fast copy of it with an exactly known optimum.

    About half of the budget goes to a Latin hypercube, a third to CMA-ES, and the rest to lines
    near the best point, which show whether f is rugged. The problem is given one point at a time,
    and may return NaN or infinity for one that fails.

    Args:
        problem: A pymoo problem on a finite box of real vectors, with one objective and no
            constraints.
        budget: The most evaluations to spend; by default 500 per variable. One is kept spare, in
            case an evaluation is interrupted. A budget below about 100 all goes to the Latin
            hypercube.
        out: A CSV file that keeps each evaluation as it is made. Repeat the call to resume.
        seed: The random seed, from which the problem's own random numbers follow too. By default it
            is the seed stored in `out`, or else a new seed.
        failed: The value, or values, that the problem returns for a failure, such as -999. A best
            value that looks like such a code is refused until you give it as `failed` or as `real`.
        real: The values that are true, although they look like a code for failure.
        same_problem: Resume although the problem's code or settings have changed, since you know
            that its values have not.
        progress: Whether to show a progress bar; by default in a terminal or notebook.

    Examples:
        >>> from pymoo.problems import get_problem
        >>> copy = lookalike(get_problem("rastrigin", n_var=2), budget=400, seed=1)
        >>> copy.n_eval <= 400, copy.problem.ruggedness > 0
        (True, True)
    """
    _check_problem(problem)
    n_var, same_problem = problem.n_var, checks.flag("same_problem", same_problem)
    if budget is None:
        budget = _BUDGET_PER_VARIABLE * n_var
    budget = checks.integer("budget", budget, least_points(n_var) + _RESERVE, checks.MAX_SAMPLES)
    budgets = Budgets.of(budget - _RESERVE, n_var)
    with progress_bar(budgets.total, "evaluation", progress) as bar:
        journal = Journal(problem, budget, seed, Answers.checked(failed, real, False), bar.update)
        with nullcontext() if out is None else journal.kept_in(Path(out), same_problem):
            rng = np.random.default_rng(random_stream(journal.head.seed, "probing"))
            *evaluations, lines = spend_budget(journal, budgets, rng)
            journal.refuse_codes()
    samples = Samples.of_evaluations(*journal.samples(), journal.lower, journal.upper)
    # The roles count evaluations so far, and the fit counts the distinct points that did not fail.
    held_out, spread, searched = (np.flatnonzero(np.isin(samples.rows, at)) for at in evaluations)
    roles = Roles(held_out, spread, searched, lines)
    return judged(fit_copy(samples, roles, rng), samples, roles, journal.head.seed)


def _check_problem(problem: Problem) -> None:
    check_single_objective(problem, "lookalike")
    space, name = space_of(problem), problem.name()
    if type(space) is not Box:
        raise ValueError(
            f"lookalike copies only problems on real vectors; {name} takes {space.noun}"
        )
    checks.integer("the number of variables", problem.n_var, 1, MAX_VARIABLES)
    if problem.has_constraints():
        raise ValueError(
            f"{name} has constraints, which a copy cannot have; add them to f as a penalty, "
            "for example with pymoo's ConstraintsAsPenalty"
        )
    if not (space.is_bounded and (space.lower < space.upper).any()):
        raise ValueError(f"lookalike samples a box, so {name} needs finite bounds with xl below xu")
