"""How an algorithm for one objective refuses a problem that has several."""

from pymoo.core.problem import Problem

from ..spaces.registry import what_suits


def one_objective_fault(who: str, problem: Problem) -> str | None:
    """Why the algorithm `who` cannot run on the problem; None if the problem has one objective."""
    if problem.n_obj == 1:
        return None
    has = f"the problem has {problem.n_obj} objectives"
    return f"{who} minimises one objective, and {has}; {what_suits(problem)}"
