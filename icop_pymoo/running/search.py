"""Running a pymoo algorithm on a meter. Other kinds of algorithm register their own `search`."""

from collections.abc import Callable
from contextlib import suppress
from functools import singledispatch

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.termination import TerminateIfAny
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from .._workers import clock
from ..algorithms.bits.base import BitAlgorithm
from ..algorithms.bits.compiled import CompiledAlgorithm
from ..algorithms.termination import TargetTermination
from .adapters import pymoo_quirks
from .metering.meter import BudgetSpent, Meter
from .metering.proxy import uncharged
from .metering.score import Evaluation

_MAX_IDLE_STEPS = 10_000  # without an evaluation, after which an algorithm counts as stopped
NOT_FREE = (
    "points that were evaluated beforehand, outside its budget; give it only their X, as in "
    'sampling=population.get("X")'
)

AfterStep = Callable[[Algorithm, Meter], bool]  # ends the search by returning True


@singledispatch
def search(
    algorithm: Algorithm, meter: Meter, budget: int, seed: int, after_step: AfterStep | None
) -> str | None:
    """Run this very algorithm, which may plan for `budget` more evaluations.

    Returns what ended it, in words; None if it was refused an evaluation.
    """
    algorithm.save_history = False  # Nobody could read it, and it copies all at each step.
    algorithm.evaluator.n_eval = 0
    if isinstance(algorithm, CompiledAlgorithm) and not after_step:
        with uncharged(meter.as_problem):
            if algorithm.compiles(meter.problem):
                return _search_compiled(algorithm, meter, seed)
    start, idle = meter.spent, 0
    with suppress(BudgetSpent):
        pymoo_quirks.set_up(algorithm, meter, budget, seed)
        while algorithm.has_next() and not meter.finished():
            before = meter.spent
            _step(algorithm, meter, start)
            idle = 0 if meter.spent > before else idle + 1
            if idle > _MAX_IDLE_STEPS:
                return f"took {_MAX_IDLE_STEPS:,} steps without an evaluation"
            if after_step and after_step(algorithm, meter):
                break
        return _why_stopped(algorithm)
    return None


def _step(algorithm: Algorithm, meter: Meter, start: int) -> None:
    first = not algorithm.is_initialized
    pymoo_quirks.step(algorithm)
    if first and algorithm.off is not None:
        values = {np.asarray(p.F).tobytes() for p in np.atleast_1d(algorithm.off) if p.evaluated}
        if len(values) > meter.spent - start:
            raise ValueError(f"the algorithm started from {NOT_FREE}")
    if meter.follows_opt and meter.score.recommended is not None:
        chosen = np.atleast_1d([] if algorithm.opt is None else algorithm.opt)
        if len(chosen):
            meter.recommend(np.array([chosen[0].X]))
    clock.check(evaluated=False)


def _why_stopped(algorithm: Algorithm) -> str:
    if isinstance(algorithm, BitAlgorithm) and (reason := algorithm.stuck()):
        return reason
    if criteria := pymoo_quirks.cma_criteria(algorithm):
        return f"met pycma's criterion {', '.join(criteria)}"
    if getattr(algorithm.termination, "force_termination", True):
        return "ended by itself"
    return "met its own termination"


def _search_compiled(algorithm: CompiledAlgorithm, meter: Meter, seed: int) -> str:
    """Run in compiled code, and score the algorithm's own log of improvements up to the limit."""
    allowed, score = meter.limit - meter.spent, meter.score
    criteria = [
        pymoo_quirks.users_termination(algorithm),
        MaximumFunctionCallTermination(allowed),
        None if score.target is None else TargetTermination(score.target),
    ]
    algorithm.setup(meter.problem, termination=TerminateIfAny(*filter(None, criteria)), seed=seed)
    try:
        algorithm.run_until(allowed)
    finally:  # A run that passes its timeout keeps what it had found.
        improvements, best_point = algorithm.improvements()
        for evaluation, f in improvements:
            if f < score.best_f:
                score.improve(meter.spent + evaluation, f)
                score.best = Evaluation(best_point, np.array([f]))
        meter.charge(min(algorithm.evaluator.n_eval, allowed))
    return _why_stopped(algorithm)
