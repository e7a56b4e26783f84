"""What algorithms on bit strings share: pymoo's interface, the best point, the hitting time.

An iteration is always completed, so `minimize` may pass a limit on evaluations; `compare` cuts
exactly. `res.data["iterations"]` counts the completed iterations, and pymoo's `n_gen` is one more.
On a `Noisy` problem a hit is the first visit of the true optimum, while the result is the point
that looked best.
"""

import inspect
from typing import Any, Self, TypedDict, Unpack

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.util.display.column import Column
from pymoo.util.display.output import Output
from pymoo.util.misc import termination_from_tuple

from ..._util import checks
from ..._workers import clock
from ...problems.base import check_problem
from ...problems.bits.base import BitProblem, length
from ...problems.noisy import TRUE_F, is_ours
from ...problems.optimum.known import hit_threshold
from ...spaces.bits import Bits, is_bits
from ...spaces.registry import space_of, what_suits
from ..one_objective import one_objective_fault
from ..termination import TargetTermination, leaves, with_working_fmin
from .run_log import RunLog, quality

CAP_PYTHON = 10**5  # evaluations, after which a run without a termination gives up


class PymooOptions(TypedDict, total=False):
    """The keywords of pymoo's `Algorithm`, which mean here what they mean there."""

    termination: Any
    seed: int | None
    callback: Any
    verbose: bool
    save_history: bool
    output: Any
    display: Any
    archive: Any
    evaluator: Any
    return_least_infeasible: bool


_OPTIONS = tuple(PymooOptions.__annotations__)


class BitAlgorithm(Algorithm):
    """The base of an algorithm on bit strings. Define `_start`, `_sample` and `_update`.

    A subclass then behaves as `CompactGA` does. The result is the best point ever sampled, and
    `res.data` has the hitting time. A run without a termination stops at the known optimum, or
    after 100,000 evaluations. Draw every random number from `self.random_state`. If the subclass
    has an attribute `frequencies`, a `FrequencyRecorder` can record it.

    Args:
        **options: pymoo's own, such as `termination`, `callback` and `seed`.

    Examples:
        >>> from pymoo.optimize import minimize
        >>> from icop_pymoo import OneMax
        >>> class Guessing(BitAlgorithm):
        ...     def _sample(self):
        ...         return self.random_state.random((10, self.problem.n_var)) < 0.5
        ...
        ...     def _update(self, X, F):
        ...         pass
        >>> minimize(OneMax(5), Guessing(), seed=1).success
        True
    """

    _parameters: tuple[str, ...] = ()

    def __init__(self, **options: Unpack[PymooOptions]) -> None:
        self._check_options(options)
        super().__init__(**{"output": BitOutput(), **options})

    def _check_options(self, options: PymooOptions) -> None:
        if unknown := [key for key in options if key not in _OPTIONS]:
            parameters = inspect.signature(type(self)).parameters.values()
            own = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
            checks.keywords(type(self).__name__, unknown, (*own, *_OPTIONS))

    def settings(self) -> dict[str, Any]:
        """The algorithm's own parameters, as they were given."""
        return {name: getattr(self, name) for name in self._parameters}

    def _start(self, n_var: int) -> None:
        """Create the state for a run on `n_var` bits."""

    def _sample(self) -> np.ndarray:
        """Return the strings of this iteration, one per row."""
        raise NotImplementedError(f"{type(self).__name__} must define _sample(self)")

    def _update(self, X: np.ndarray, F: np.ndarray) -> None:
        """Learn from those strings and their values. They come sorted, best first.

        X is boolean, and F is minimised. Feasible strings come first and NaN last, and ties keep
        their order.
        """
        raise NotImplementedError(f"{type(self).__name__} must define _update(self, X, F)")

    def stuck(self) -> str | None:
        """Why the algorithm can never sample another point, if that is so."""
        return None

    def _default_cap(self, problem: Problem) -> int:
        return CAP_PYTHON

    # pymoo's loop

    def setup(
        self, problem: Problem, verbose: bool | None = None, progress: bool = False, **options: Any
    ) -> Self:
        name = type(self).__name__
        checks.keywords(f"minimize with {name}", options, (*_OPTIONS, "progress"))
        check_problem(problem, name)
        if fault := one_objective_fault(name, problem):
            raise ValueError(fault)
        if not isinstance(space := space_of(problem), Bits):
            own = "" if is_ours(problem) else ", or set vtype=bool if your problem takes bits"
            raise ValueError(
                f"{name} needs a binary problem, and {problem.name()} takes {space.noun}; "
                f"{what_suits(problem)}{own}"
            )
        if self.problem is not None:
            raise ValueError(f"this {name} was already set up; make a new one for each run")
        options = {key: value for key, value in options.items() if value is not None}
        self._run_log = log = RunLog(optimal_value=hit_threshold(problem))
        if options.get("termination", self.termination) is None:
            log.cap = self._default_cap(problem)
            if log.optimal_value is None:
                options["termination"] = ("n_eval", log.cap)
            else:
                options["termination"] = TargetTermination(log.optimal_value, n_max_evals=log.cap)
        self.verbose: bool = self.verbose if verbose is None else verbose
        return super().setup(problem, verbose=self.verbose, progress=progress, **options)

    def _setup(self, problem: Problem, **options: Any) -> None:
        self._start(length(problem.n_var))
        self._adopt_termination()

    def _adopt_termination(self) -> None:
        """Read the targets of the termination, which a user may replace in order to go on."""
        self.termination: Any = with_working_fmin(termination_from_tuple(self.termination))
        self._run_log.termination = self.termination
        aims = [each for each in leaves(self.termination) if isinstance(each, TargetTermination)]
        self._run_log.set_targets([each.target(self.problem) for each in aims])
        self._publish_hit()

    def has_next(self) -> bool:
        if self.problem is not None and self.termination is not self._run_log.termination:
            self._run_log.cap = None
            self._adopt_termination()
        return super().has_next()

    def _infill(self) -> Population:
        self.n_iter = self._run_log.iterations + 1
        X, n_var = np.asarray(self._sample()), self.problem.n_var
        has_shape = X.shape[1:] == (n_var,) and len(X) > 0
        if not (has_shape and is_bits(X)):
            found = "other values than 0 and 1" if has_shape else f"the shape {X.shape}"
            raise ValueError(
                f"_sample of {type(self).__name__} must return a table with {n_var} bits in each "
                f"row, not {found}"
            )
        self._run_log.batch_size = len(X)
        return Population.new(X=X.astype(bool))

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        count = self._run_log.batch_size
        if infills is None or len(infills) != count or any(len(i.F) != 1 for i in infills):
            raise ValueError(f"evaluate the {count} points from ask, and give them as infills=")
        X, F, CV, feasible = infills.get("X", "f", "cv", "feas")
        if X.shape != (count, self.problem.n_var) or not is_bits(X):
            raise ValueError(f"each X given to tell must be a string of {self.problem.n_var} bits")
        X, qualities = X.astype(bool), list(map(quality, F.tolist(), CV.tolist(), feasible))
        order = sorted(range(count), key=qualities.__getitem__)
        self._run_log.matched_best = qualities[order[0]] <= self._run_log.best
        self._update(X[order], F[order])
        self.pop = infills
        true = None
        if TRUE_F in infills[0].data:
            true = list(map(quality, infills.get(TRUE_F)[:, 0].tolist(), CV.tolist(), feasible))
        best_row = self._run_log.add(X, qualities, 1, true)
        if best_row is not None:
            self._run_log.best_point = infills[best_row]
        self._publish_progress()

    def _initialize_infill(self) -> Population:
        return self._infill()

    def _initialize_advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        self._advance(infills)

    def _publish_progress(self) -> None:
        """Tell pymoo what has been added to the log."""
        log = self._run_log
        self.n_iter = log.iterations
        self.evaluator.n_eval = max(self.evaluator.n_eval, log.evaluations)
        if log.hit is not None:
            self._publish_hit()
        if self.stuck():
            self.termination.terminate()

    def _publish_hit(self) -> None:
        hit = self._run_log.hit
        self.data["hit_evaluation"] = None if hit is None else hit.evaluation
        self.data["hit_iteration"] = None if hit is None else hit.iteration

    def _set_optimum(self) -> None:
        best = self._run_log.best_point
        self.opt = Population.empty() if best is None else Population(best)

    def result(self) -> Result:
        res = super().result()
        res.data = {**self.data, "iterations": self._run_log.iterations}
        res.success = self._run_log.hit is not None
        res.message = self._run_log.message(self.stuck())
        return res

    def run(self) -> Result:
        if self.is_initialized and not self.has_next():
            raise ValueError(
                f"this {type(self).__name__} has already finished, and pymoo would ignore a new "
                "problem or termination; make a new one, or set its .termination to go on"
            )
        self._run_to_the_end()
        return self.result()

    def _run_to_the_end(self) -> None:
        while self.has_next():
            self.next()
            clock.check(evaluated=True)


class BitOutput(Output):
    """What `verbose=True` prints: the best fitness or F, and D = n - sum(frequencies)."""

    def initialize(self, algorithm: Algorithm) -> None:
        self.maximised = isinstance(algorithm.problem, BitProblem)
        self.best = Column("best fitness" if self.maximised else "f_min")
        self.distance = Column("D")
        self.columns.append(self.best)
        if hasattr(algorithm, "frequencies"):
            self.columns.append(self.distance)

    def update(self, algorithm: Algorithm) -> None:
        super().update(algorithm)
        if len(algorithm.opt) and algorithm.opt[0].feas:
            f = algorithm.opt[0].f
            self.best.set(0.0 - f if self.maximised else f)
        if hasattr(algorithm, "frequencies"):
            self.distance.set((1 - algorithm.frequencies).sum())
