"""Any optimiser that is a plain function."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm

from ..._util import checks
from ..._workers.unwinding import Unwinder
from ...spaces.mixed import Mixed
from ..metering.function import Misused, Objective, bounds
from ..metering.meter import BudgetSpent, Meter
from ..search import AfterStep, search
from .whole_run import WholeRun

ARGUMENTS = ("f", "xl", "xu", "budget", "rng")


class Optimiser(WholeRun):
    """An algorithm for `compare` from `function(f, xl, xu, budget, rng)`. It is a decorator too.

    `f` takes a point and gives a float, or a table with a point in each row and gives an array.
    It counts and records every point, and ends the run by raising, at a hit or when the budget is
    spent. So the function may loop for ever, and what it returns is ignored. A point that breaks a
    constraint gives infinity, and `f.evaluate(x)` gives pymoo's F, G and H instead. With
    several objectives, `f` gives a vector of `f.n_obj` values for each point. NaN from the
    problem arrives as infinity. Under noise, `f.recommend(x)` names the point to be judged by.

    Args:
        function: It minimises `f` between the arrays `xl` and `xu`, may plan for `budget`
            evaluations, and draws on the numpy generator `rng`.
        **settings: Further keywords for the function.

    Examples:
        >>> from icop_pymoo import compare, get_suite
        >>> @Optimiser
        ... def guessing(f, xl, xu, budget, rng):
        ...     while True:
        ...         f(rng.uniform(xl, xu))
        >>> suite = get_suite("pymoo", n_var=3)
        >>> results = compare(suite, {"guessing": guessing}, budget=99, runs=1, n_jobs=1)
        >>> results.runs.n_eval.unique().tolist()
        [99]
    """

    def __init__(self, function: Callable[..., Any], /, **settings: Any) -> None:
        super().__init__()
        _check_function(function, settings)
        self.function, self.settings = function, settings

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Call the function itself."""
        return self.function(*arguments, **{**self.settings, **keywords})

    def __repr__(self) -> str:
        return f"Optimiser({getattr(self.function, '__name__', type(self.function).__name__)})"


def _check_function(function: Any, settings: dict[str, Any]) -> None:
    wanted = f"Optimiser takes a function({', '.join(ARGUMENTS)})"
    if isinstance(function, Algorithm):
        raise TypeError(f"{wanted}; pass {type(function).__name__} to compare as it is")
    if not callable(function):
        raise TypeError(f"{wanted}, not {checks.brief(function)}")
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise TypeError(f"{wanted} that calls f, and this one would not run: it yields or is async")
    if (fault := checks.binding_fault(function, *ARGUMENTS, **settings)) is not None:
        given = ", ".join([*ARGUMENTS, *(f"{name}=..." for name in settings)])
        has = inspect.signature(function)
        raise TypeError(f"{wanted}; this one takes {has}, and cannot be given ({given}): {fault}")
    with suppress(ValueError):  # It has no signature.
        for name, meant in zip(inspect.signature(function).parameters, ARGUMENTS, strict=False):
            if name in ARGUMENTS and name != meant:
                raise TypeError(
                    f"{wanted}, in that order; this one would get {meant} as its {name}"
                )


@search.register(Optimiser)
def _search(
    optimiser: Optimiser, meter: Meter, budget: int, seed: int, after_step: AfterStep | None
) -> str | None:
    raised = None
    with Unwinder() as unwinder:
        f = Objective(meter, unwinder)
        try:
            optimiser(f, *bounds(meter), budget, np.random.default_rng(seed))
        except BaseException as error:
            raised = error.__context__ if isinstance(error.__context__, Misused) else error
    # The function may have swallowed what f raised, or turned it into another error.
    ending = f.close() or raised
    if isinstance(ending, BudgetSpent):
        return None
    if ending is not None:
        if isinstance(meter.space, Mixed) and not f.n_eval:
            ending.add_note(f"{ending!r}; with mixed variables, xl, xu and each point are dicts")
        raise ending
    return "returned" if f.n_eval else "returned without calling f"
