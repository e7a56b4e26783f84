"""Running any algorithm reproducibly, on an exact budget.

The algorithm reaches its problem only through a `Meter`. A batch that would pass the budget is cut
to fit and scored, and then the run ends. A hit ends the run after its batch, so the hit's own
evaluation is exact, while `n_eval` includes the rest of the batch. The budget replaces pymoo's
default termination, and a termination that the user set applies as well.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.problem import Problem

from .._util import checks
from .._workers.interrupts import guarded_interrupt
from .._workers.isolation import isolated
from .adapters import pymoo_quirks
from .fronts.score import score_class
from .metering.meter import Meter
from .metering.proxy import intercepting, original
from .metering.score import Score
from .search import NOT_FREE, AfterStep, search

HOW_TO_WRAP = "write it as function(f, xl, xu, budget, rng), and pass Optimiser(function)"


def check_algorithm(algorithm: Any, label: str) -> None:
    """Refuse anything but an algorithm that has not been set up, or given a free start."""
    if not isinstance(algorithm, Algorithm):
        raise TypeError(
            f"{label} must be a pymoo Algorithm such as DE(), or an Optimiser(function), not "
            f"{checks.brief(algorithm)}"
        )
    if algorithm.problem is not None:
        raise ValueError(f"{label} was already set up on a problem; pass a new one")
    pymoo_quirks.check_options(algorithm, label)
    held: dict[int, Any] = {id(algorithm.callback): None}  # which may hold a log of earlier runs
    try:
        copy.deepcopy(algorithm, held)
    except Exception as error:
        raise ValueError(
            f"{label} cannot be copied ({error}), and each run needs a copy; make such a part in "
            "its _setup method, or inside its function"
        ) from error
    if any(isinstance(part, Individual) and part.evaluated for part in held.values()):
        raise ValueError(f"{label} holds {NOT_FREE}")


def run_on_budget(
    problem: Problem,
    algorithm: Algorithm,
    budget: int,
    seed: int,
    target: float | None = None,
    *,
    after_step: AfterStep | None = None,
    generators: Sequence[Any] = (),
    cut_at: int | None = None,
    watch: bool = False,
    confirm_within: float | None = None,
    score: Score | None = None,
    on_start: Callable[[Meter], None] | None = None,
) -> Meter:
    """Run a copy of `algorithm` until it reaches `target`, spends `budget` or stops by itself.

    Returns the meter, which with its `score` knows how the run went.

    Args:
        after_step: Sees a pymoo algorithm after each step, and ends the run by returning True.
        generators: They are seeded for the run, besides the global ones.
        cut_at: Ends the run after so many evaluations, while the algorithm plans for `budget`.
        watch: Whether to keep the first batches.
        score: By default a new `Score`, which is given `target` and `confirm_within`.
        on_start: Is given the meter, which still knows what the run had found if the run raises.
    """
    score = score or score_class(problem)(problem, target, confirm_within)
    real = original(problem)
    with isolated(seed, generators) as randomness, guarded_interrupt(defer=False) as interrupted:
        # Its generators are seeded by now. A copy of the problem would escape the meter.
        algorithm = copy.deepcopy(algorithm, {id(real): real})
        meter = Meter(problem, min(budget, cut_at or budget), score, randomness, interrupted, watch)
        if on_start is not None:
            on_start(meter)
        with intercepting(meter.as_problem):
            meter.why_stopped = search(algorithm, meter, budget, seed, after_step)
    return meter
