"""What a run without a hit is ranked by, after any number of its evaluations."""

import math

import moocore
import numpy as np

from ..running.fronts.archive import non_dominated
from ..running.fronts.hypervolume import score
from ..running.record import Run
from ..running.trace import Trace
from .metrics import best_so_far
from .records import ProblemRecord


def final_values(run: Run, problem: ProblemRecord, at: np.ndarray) -> np.ndarray:
    """The best value so far, or under noise the true value of the run's recommendation.

    It is infinite where there is no such point, or that point does not count.
    """
    if run.recommended is None:
        return best_so_far(run.trace, at)
    if run.archive is not None:
        fronts = [recommended_front(run, problem, evaluation) for evaluation in at]
        scale = problem.scale
        return np.array([score(scale.apply(F)) if scale and len(F) else math.inf for F in fronts])
    held = best_so_far(Trace(*run.recommended), at)
    return np.where(at >= (run.hit_evaluation or math.inf), best_so_far(run.trace, at), held)


def recommended_front(run: Run, problem: ProblemRecord, evaluation: int) -> np.ndarray:
    """The true values of the points that looked non-dominated by then."""
    assert run.recommended is not None
    seen, true = np.hsplit(run.recommended.until(evaluation).F, [problem.n_obj])
    return non_dominated(true[moocore.is_nondominated(seen)]) if len(true) else true


def least_violations(run: Run, at: np.ndarray) -> np.ndarray:
    """0 once a point has counted. NaN before that, if the run's file did not keep violations."""
    first = run.course.evaluations[0] if run.has_points else math.inf
    least = math.nan if run.violations is None else best_so_far(run.violations, at)
    return np.where(at >= first, 0.0, least)
