"""What any problem tells a study about itself: its labels and its targets.

Our own problems answer in their `_labels` and `_targets`. Any other problem may carry a
`function`, an `instance` and a `group`, and has no targets of its own.
"""

from typing import Any

from pymoo.core.meta import Meta
from pymoo.core.problem import Problem

from .base import BenchmarkProblem, carried_labels
from .noisy import is_noisy, noise_free


def study_labels(problem: Problem) -> dict[str, Any]:
    """The fields of its `ProblemRecord` that say which problems belong together."""
    labels, inner = carried_labels(problem), noise_free(problem)
    function = labels.get("function")
    labels["block"] = f"f{function}" if isinstance(function, int) else function
    if isinstance(inner, BenchmarkProblem):
        labels |= inner._labels()
    if is_noisy(problem):
        labels |= {"sd": problem.sd, "bbob": False}
    return labels


def own_targets(problem: Problem, optimum: float | None, precision: float) -> list[float] | None:
    """The targets that follow from the problem itself, hardest first; None if none do."""
    problem = noise_free(problem)
    if optimum is None or isinstance(problem, Meta) or not isinstance(problem, BenchmarkProblem):
        return None
    targets = problem._targets(optimum, precision)
    return None if targets is None else targets.tolist()
