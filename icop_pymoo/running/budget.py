"""Running any pymoo algorithm reproducibly, on an exact budget."""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.problem import Problem
from pymoo.core.termination import TerminateIfAny
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from .. import _checks, _clock
from .._interrupts import guarded_interrupt
from .._isolation import isolated
from ..algorithms.base import BitAlgorithm
from ..algorithms.compiled import CompiledAlgorithm
from ..algorithms.termination import TargetTermination
from . import pymoo_quirks
from .meter import Batch, BudgetSpent, Evaluation, Meter, behind_meters

_MAX_IDLE_STEPS = 10_000  # without an evaluation, after which an algorithm counts as stopped
_NOT_FREE = (
    "points that were evaluated beforehand, outside its budget; give it only their X, as in "
    'sampling=population.get("X")'
)


@dataclass(frozen=True)
class Outcome:
    """How a run went.

    Attributes:
        n_eval: The evaluations spent.
        improvements: Each one's evaluation and F.
        best_point: That of the last improvement.
        why_stopped: What ended the run, if neither the target nor the budget did.
        examples: The first few evaluations and the best. A compiled run has none.
        first_batches: The first few, if the run was watched.
        drew_random: Whether the problem drew random numbers in them.
    """

    n_eval: int
    improvements: list[tuple[int, float]]
    best_point: Any
    why_stopped: str
    examples: list[Evaluation] = field(default_factory=list)
    first_batches: list[Batch] = field(default_factory=list)
    drew_random: bool = False


def check_algorithm(algorithm: Any, label: str) -> None:
    """Refuse anything but a pymoo algorithm that has not been set up, or given a free start."""
    if not isinstance(algorithm, Algorithm):
        raise TypeError(
            f"{label} must be a pymoo Algorithm such as DE(), not {_checks.brief(algorithm)}"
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
            "its _setup method"
        ) from error
    if any(isinstance(part, Individual) and part.evaluated for part in held.values()):
        raise ValueError(f"{label} holds {_NOT_FREE}")


def run_on_budget(
    problem: Problem,
    algorithm: Algorithm,
    budget: int,
    seed: int,
    target: float | None = None,
    *,
    after_step: Callable[[Algorithm], bool] | None = None,
    generators: Sequence[Any] = (),
    cut_at: int | None = None,
    watch: bool = False,
) -> Outcome:
    """Run a copy of `algorithm` until it reaches `target`, spends `budget` or stops by itself.

    The budget replaces pymoo's default termination; one that the user set applies as well.
    `after_step` sees the algorithm after each step, and ends the run by returning True.
    `generators` are seeded for the run, besides the global ones. `cut_at` ends the run after so
    many evaluations, while the algorithm still plans for its whole budget. `watch` keeps the
    first batches.
    """
    original = behind_meters(problem)
    allowed = min(budget, cut_at or budget)
    with isolated(seed, generators) as random_state, guarded_interrupt(defer=False) as interrupted:
        # Its generators are seeded by now. A copy of the problem would escape the meter.
        algorithm = copy.deepcopy(algorithm, {id(original): original})
        algorithm.save_history = False  # Nobody could read it, and it copies all at each step.
        algorithm.evaluator.n_eval = 0
        if (
            isinstance(algorithm, CompiledAlgorithm)
            and not after_step
            and algorithm.compiles(problem)
        ):
            return _run_compiled(problem, algorithm, allowed, seed, target)
        meter, idle = Meter(problem, allowed, target, random_state if watch else None), 0
        with suppress(BudgetSpent), meter.intercepting():
            pymoo_quirks.set_up(algorithm, meter, budget, seed)
            while algorithm.has_next() and not (meter.finished() or interrupted):
                before = meter.spent
                _step(algorithm, meter)
                idle = 0 if meter.spent > before else idle + 1
                if idle > _MAX_IDLE_STEPS or (after_step and after_step(algorithm)):
                    break
    best = meter.best_evaluation
    if idle > _MAX_IDLE_STEPS:
        why_stopped = f"took {_MAX_IDLE_STEPS:,} steps without an evaluation"
    else:
        why_stopped = _why_stopped(algorithm)
    return Outcome(
        n_eval=meter.spent,
        improvements=meter.improvements,
        best_point=None if best is None else best.x,
        why_stopped=why_stopped,
        examples=meter.first_evaluations + ([] if best is None else [best]),
        first_batches=meter.first_batches,
        drew_random=meter.drew_random,
    )


def _step(algorithm: Algorithm, meter: Meter) -> None:
    first = not algorithm.is_initialized
    pymoo_quirks.step(algorithm)
    if first and algorithm.off is not None:
        values = {np.asarray(p.F).tobytes() for p in np.atleast_1d(algorithm.off) if p.evaluated}
        if len(values) > meter.spent:
            raise ValueError(f"the algorithm started from {_NOT_FREE}")
    _clock.check(evaluated=False)


def _why_stopped(algorithm: Algorithm) -> str:
    if isinstance(algorithm, BitAlgorithm) and (reason := algorithm.stuck()):
        return reason
    if criteria := pymoo_quirks.cma_criteria(algorithm):
        return f"met pycma's criterion {', '.join(criteria)}"
    if getattr(algorithm.termination, "force_termination", True):
        return "ended by itself"
    return "met its own termination"


def _run_compiled(
    problem: Problem, algorithm: CompiledAlgorithm, budget: int, seed: int, target: float | None
) -> Outcome:
    """The algorithm keeps its own log. What its last iteration does past the budget is cut."""
    criteria = [
        pymoo_quirks.users_termination(algorithm),
        MaximumFunctionCallTermination(budget),
        None if target is None else TargetTermination(target),
    ]
    algorithm.setup(problem, termination=TerminateIfAny(*filter(None, criteria)), seed=seed)
    improvements, best_point = algorithm.run_until(budget)
    spent = min(algorithm.evaluator.n_eval, budget)
    return Outcome(spent, improvements, best_point, _why_stopped(algorithm))
