"""Running any pymoo algorithm reproducibly, on an exact budget."""

import copy
import math
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.individual import Individual
from pymoo.core.problem import Problem
from pymoo.core.termination import TerminateIfAny
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from .. import _clock
from .._interrupts import guarded_interrupt
from .._isolation import isolated
from ..algorithms.base import BitAlgorithm
from ..algorithms.termination import TargetTermination
from . import pymoo_quirks as limits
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
        raise TypeError(f"{label} must be a pymoo Algorithm such as DE(), not {algorithm!r}")
    if algorithm.problem is not None:
        raise ValueError(f"{label} was already set up on a problem; pass a new one")
    if limits.is_cmaes(algorithm) and not algorithm.parallelize:
        raise ValueError(
            f"{label} has parallelize=False, with which pymoo's CMAES hangs before it asks for a "
            "point; leave that option out"
        )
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
    with isolated(seed, generators) as random_state, guarded_interrupt(defer=False) as pressed:
        # Its generators are seeded by now. A copy of the problem would escape the meter.
        algorithm = copy.deepcopy(algorithm, {id(original): original})
        algorithm.save_history = False  # Nobody could read it, and it copies all at each step.
        algorithm.evaluator.n_eval = 0
        if isinstance(algorithm, BitAlgorithm) and not after_step and algorithm.compiles(problem):
            return _run_compiled(problem, algorithm, allowed, seed, target)
        meter, idle = Meter(problem, allowed, target, random_state if watch else None), 0
        with suppress(BudgetSpent), meter.intercepting():
            limits.set_up(algorithm, meter, budget, seed)
            while algorithm.has_next() and not (meter.finished() or pressed):
                before = meter.spent
                _step(algorithm, meter)
                idle = 0 if meter.spent > before else idle + 1
                if idle > _MAX_IDLE_STEPS or (after_step and after_step(algorithm)):
                    break
    best = meter.best_evaluation
    return Outcome(
        meter.spent,
        meter.improvements,
        None if best is None else best.x,
        f"took {_MAX_IDLE_STEPS:,} steps without an evaluation"
        if idle > _MAX_IDLE_STEPS
        else _why_stopped(algorithm),
        meter.first_evaluations + ([] if best is None else [best]),
        meter.first_batches,
        meter.drew_random,
    )


def _step(algorithm: Algorithm, meter: Meter) -> None:
    first = not algorithm.is_initialized
    if isinstance(getattr(algorithm, "es", None), Generator):
        algorithm.es = _CmaSteps(algorithm.es)
    algorithm.next()
    if isinstance(steps := getattr(algorithm, "es", None), _CmaSteps) and steps.error is not None:
        raise steps.error
    if first and algorithm.off is not None:
        values = {np.asarray(p.F).tobytes() for p in np.atleast_1d(algorithm.off) if p.evaluated}
        if len(values) > meter.spent:
            raise ValueError(f"the algorithm started from {_NOT_FREE}")
    _clock.check(evaluated=False)


def _why_stopped(algorithm: Algorithm) -> str:
    if isinstance(algorithm, BitAlgorithm) and (reason := algorithm.stuck()):
        return reason
    steps = getattr(algorithm, "es", None)
    if isinstance(steps, _CmaSteps) and steps.criteria:
        return f"met pycma's criterion {', '.join(steps.criteria)}"
    if getattr(algorithm.termination, "force_termination", True):
        return "ended by itself"
    return "met its own termination"


def _run_compiled(
    problem: Problem, algorithm: BitAlgorithm, budget: int, seed: int, target: float | None
) -> Outcome:
    """The algorithm keeps its own log. What its last iteration does past the budget is cut."""
    criteria = [
        limits.users_termination(algorithm),
        MaximumFunctionCallTermination(budget),
        None if target is None else TargetTermination(target),
    ]
    algorithm.setup(problem, termination=TerminateIfAny(*filter(None, criteria)), seed=seed)
    algorithm.log_until = budget
    algorithm.run()
    spent = min(algorithm.evaluator.n_eval, budget)
    return Outcome(spent, algorithm.improvements, algorithm.logged_best(), _why_stopped(algorithm))


class _CmaSteps:
    """The generator in pymoo's CMAES, which takes any error for a normal stop and spins on NaN."""

    def __init__(self, steps: Any) -> None:
        self._steps = steps
        self._strategy: Any = None
        self.error: BaseException | None = None
        self.criteria: list[str] = []

    @property
    def gi_frame(self) -> Any:
        return self._steps.gi_frame

    def send(self, values: Any) -> Any:
        if self.gi_frame is not None:
            self._strategy = self.gi_frame.f_locals.get("es")
        if isinstance(values, list | float):
            values = np.where(np.isnan(values), math.inf, values).tolist()
        try:
            return self._steps.send(values)
        except BaseException as error:
            # With cma 4, the generator's own closing `return` raises TypeError after every run.
            depth = len(traceback.extract_tb(error.__traceback__))
            if not (isinstance(error, StopIteration) or (type(error) is TypeError and depth == 2)):
                self.error = error
            elif self._strategy is not None:
                self.criteria = sorted(self._strategy.stop(check=False))
            raise
