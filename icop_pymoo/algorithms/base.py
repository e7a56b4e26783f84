"""What our bit-string algorithms share: pymoo's interface, the best point, the hitting time."""

import math
from typing import Any, Self

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.callback import Callback
from pymoo.core.evaluator import Evaluator
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.result import Result
from pymoo.util.display.display import Display
from pymoo.util.misc import termination_from_tuple

from .. import _checks, _clock
from .._interrupts import guarded_interrupt
from ..problems import _bits
from ..problems.base import check_single_objective, is_binary
from ..problems.bits import BitProblem, has_kernel, is_bits, length
from ..problems.optimum import hit_threshold
from .output import BitOutput
from .recorder import FrequencyRecorder
from .termination import TargetTermination, iterations_until_due, leaves, mend_fmin

# The evaluations after which a run without a termination gives up, on our problems and on others.
CAP_COMPILED, CAP_PYTHON = 10**9, 10**5

_OPTIONS = (
    *("termination", "seed", "callback", "verbose", "save_history", "output", "display"),
    *("archive", "evaluator", "return_least_infeasible"),
)
_STEPS = (
    *("next", "has_next", "infill", "advance", "_initialize_infill", "_initialize_advance"),
    *("_infill", "_advance", "_post_advance", "_set_optimum", "_sample", "_update"),
)
# Bits sampled in one compiled stretch: some 10 ms, after which Ctrl-C and the clock are seen.
_BITS_PER_STRETCH = 50_000_000


class BitAlgorithm(Algorithm):
    """An algorithm that samples bit strings, in pymoo's loop or in compiled stretches.

    A subclass defines `_start`, `_sample` and `_update`. If it also defines `_stretch` from the
    same kernels, `run` takes that route whenever nothing needs to see each iteration.
    """

    _samples: np.ndarray  # this iteration's strings, packed, one per row
    _parameters: tuple[str, ...] = ()

    def __init__(self, **options: Any) -> None:
        self._check_options(options)
        super().__init__(**{"output": BitOutput(), **options})

    def _check_options(self, options: dict[str, Any]) -> None:
        _checks.keywords(type(self).__name__, options, (*self._parameters, *_OPTIONS))

    def settings(self) -> dict[str, Any]:
        """The algorithm's own parameters, as they were given."""
        return {name: getattr(self, name) for name in self._parameters}

    def _start(self, n_var: int) -> None:
        """Check the parameters against the problem, and create the state and `_samples`."""
        raise NotImplementedError

    def _sample(self) -> None:
        """Fill `_samples`."""
        raise NotImplementedError

    def _update(self, F: np.ndarray, best: float) -> None:
        """Learn from `_samples`. F orders them, lowest first, and `best` all earlier points."""
        raise NotImplementedError

    def _stretch(self, objective: _bits.Objective, limit: int, best: float, F: np.ndarray) -> int:
        """Run up to `limit` iterations, but none after one that beats `best`; return how many.

        The last iteration's strings stay in `_samples`, and their values in F.
        """
        raise NotImplementedError

    def stuck(self) -> str | None:
        """Why the algorithm can never sample another point, if that is so."""
        return None

    def _work(self, objective: _bits.Objective) -> int:
        """The cost of one iteration, in sampled bits."""
        per_string = self.problem.n_var * (1 + len(objective.strings) // 8)
        return len(self._samples) * (per_string + 16 * len(objective.strings))

    # pymoo's loop

    def setup(
        self, problem: Problem, verbose: bool | None = None, progress: bool = False, **options: Any
    ) -> Self:
        name = type(self).__name__
        _checks.keywords(f"minimize with {name}", options, (*_OPTIONS, "progress"))
        check_single_objective(problem, name)
        if not is_binary(problem):
            raise ValueError(
                f"{name} needs a binary problem, and {problem.name()} is continuous or does not "
                "say; set vtype=bool if it takes bits, or else use an algorithm such as DE"
            )
        if self.problem is not None:
            raise ValueError(f"this {name} was already set up; make a new one for each run")
        options = {key: value for key, value in options.items() if value is not None}
        self._cap: int | None = None
        self._threshold = hit_threshold(problem)
        if options.get("termination", self.termination) is None:
            self._cap = CAP_COMPILED if isinstance(problem, BitProblem) else CAP_PYTHON
            options["termination"] = (
                ("n_eval", self._cap)
                if self._threshold is None
                else TargetTermination(self._threshold, n_max_evals=self._cap)
            )
        self.verbose: bool = self.verbose if verbose is None else verbose
        return super().setup(problem, verbose=self.verbose, progress=progress, **options)

    def _setup(self, problem: Problem, **options: Any) -> None:
        self._iterations = self._evaluations = 0
        self._best = (math.inf, math.inf)  # constraint violation, then F
        self._champion: Individual | None = None
        self.improvements: list[tuple[int, float]] = []  # evaluation and F, if feasible
        self.log_until: float = math.inf  # the last evaluation that may enter that log
        self._logged: np.ndarray | None = None
        self._start(length(problem.n_var))
        self._adopt_termination()

    def _adopt_termination(self) -> None:
        """Read the targets of the termination, which a user may replace in order to go on."""
        self.termination: Any = mend_fmin(termination_from_tuple(self.termination))
        self._adopted = self.termination
        self._targets = [
            leaf.target(self.problem)
            for leaf in leaves(self.termination)
            if isinstance(leaf, TargetTermination)
        ]
        self._target = min(self._targets, default=self._threshold)
        self.data.update(hit_evaluation=None, hit_iteration=None)
        for evaluation, f in self.improvements:
            self._note_hit(evaluation, f)

    def has_next(self) -> bool:
        if self.problem is not None and self.termination is not self._adopted:
            self._cap = None
            self._adopt_termination()
        return super().has_next()

    def _infill(self) -> Population:
        self.n_iter = self._iterations + 1
        self._sample()
        return Population.new(X=_bits.unpack(self._samples, self.problem.n_var))

    def _advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        count = len(self._samples)
        if infills is None or len(infills) != count or any(len(i.F) != 1 for i in infills):
            raise ValueError(f"tell needs infills=, the {count} points from ask, evaluated")
        X, F, CV = infills.get("X", "f", "cv")
        if X.shape != (count, self.problem.n_var) or not is_bits(X):
            raise ValueError(f"tell needs strings of {self.problem.n_var} bits as each X")
        self._samples = _bits.pack(X.astype(bool))
        # Feasible points come first, as everywhere in pymoo, and NaN comes last.
        keys = [
            (math.inf, math.inf) if math.isnan(cv) or math.isnan(f) else (0.0 if ok else cv, f)
            for cv, f, ok in zip(CV.tolist(), F.tolist(), infills.get("feas"), strict=True)
        ]
        rank = {key: float(i) for i, key in enumerate(sorted({*keys, self._best}))}
        self._update(np.array([rank[key] for key in keys]), rank[self._best])
        self.pop = infills
        if (row := self._observe(keys, 1)) is not None:
            self._champion = infills[row]

    def _initialize_infill(self) -> Population:
        return self._infill()

    def _initialize_advance(self, infills: Population | None = None, **kwargs: Any) -> None:
        self._advance(infills)

    def _observe(self, keys: list[tuple[float, float]], iterations: int) -> int | None:
        """Count `iterations`, the last of which sampled `keys`. Returns the row of a new best."""
        self._iterations += iterations
        self._evaluations += iterations * len(keys)
        self.n_iter = self._iterations
        self.evaluator.n_eval = max(self.evaluator.n_eval, self._evaluations)
        winner = None
        for row, key in enumerate(keys):
            if key < self._best:
                self._best, winner = key, row
                evaluation = self._evaluations - len(keys) + row + 1
                if key[0] == 0 and evaluation <= self.log_until:
                    self.improvements.append((evaluation, key[1]))
                    self._logged = self._samples[row].copy()
                    self._note_hit(*self.improvements[-1])
        if self.stuck():
            self.termination.terminate()
        return winner

    def logged_best(self) -> np.ndarray | None:
        """The string of the last of `improvements`."""
        return None if self._logged is None else _bits.unpack(self._logged, self.problem.n_var)

    def _note_hit(self, evaluation: int, f: float) -> None:
        if self.data["hit_evaluation"] is None and self._target is not None and f <= self._target:
            iteration = -(-evaluation // len(self._samples))
            self.data.update(hit_evaluation=evaluation, hit_iteration=iteration)

    def _set_optimum(self) -> None:
        self.opt = Population.empty() if self._champion is None else Population(self._champion)

    def result(self) -> Result:
        res = super().result()
        res.data = {**self.data, "iterations": self._iterations}
        res.success = self.data["hit_evaluation"] is not None
        goal = "optimum" if self._target == self._threshold else "target"
        if res.success:
            res.message = f"Hit the {goal} at evaluation {self.data['hit_evaluation']:,}."
            return res
        reason = self.stuck() or (
            f"Stopped at the default cap of {self._cap:,} evaluations (give a termination for more)"
            if self._cap and self._evaluations >= self._cap
            else f"Stopped after {self._evaluations:,} evaluations"
        )
        outcome = "the optimum is unknown" if self._target is None else f"the {goal} was not hit"
        res.message = f"{reason}; {outcome}."
        return res

    # The compiled route

    def run(self) -> Result:
        if self.is_initialized and not self.has_next():
            raise ValueError(
                f"this {type(self).__name__} has already finished, and pymoo would ignore a new "
                "problem or termination; make a new one, or set its .termination to go on"
            )
        objective = self.problem.objective() if self.compiles(self.problem) else None
        while self.has_next():
            if objective is not None and self.is_initialized and (limit := self._limit(objective)):
                with guarded_interrupt(defer=True):
                    self._run_compiled(objective, limit)
            else:
                self.next()
            _clock.check(evaluated=True)
        return self.result()

    def compiles(self, problem: Problem) -> bool:
        """Whether a run on this problem may take the compiled route."""
        owner = next(cls for cls in type(self).__mro__ if "_stretch" in vars(cls))
        return (
            owner is not BitAlgorithm
            and not any(
                step in vars(self) or getattr(type(self), step) is not getattr(owner, step)
                for step in _STEPS
            )
            and has_kernel(problem)
            and type(self.callback) in (Callback, FrequencyRecorder)
            and type(self.evaluator) is Evaluator
            and (
                self.display is None or (type(self.display) is Display and not self.display.verbose)
            )
            and not (self.evaluator.callback or self.save_history)
            and self.archive is None
        )

    def _limit(self, objective: _bits.Objective) -> int:
        due = iterations_until_due(
            self.termination, self._iterations, self.evaluator.n_eval, len(self._samples)
        )
        if isinstance(self.callback, FrequencyRecorder):
            due = min(due, self.callback.stride - self._iterations % self.callback.stride)
        return int(min(due, 1 + _BITS_PER_STRETCH // self._work(objective)))

    def _run_compiled(self, objective: _bits.Objective, limit: int) -> None:
        F = np.empty(len(self._samples))
        goal = max((t for t in self._targets if t < self._best[1]), default=-math.inf)
        champion = None
        while limit and self._best[1] > goal and not self.termination.force_termination:
            done = self._stretch(objective, limit, self._best[1], F)
            limit -= done
            self.evaluator.n_eval += done * len(F)
            if (row := self._observe([(0.0, f) for f in F.tolist()], done)) is not None:
                champion = self._samples[row].copy(), F[row], self._iterations
        if champion is not None:
            self._champion = self._individual(*champion)
        last = zip(self._samples, F, strict=True)
        self.pop = self.off = Population([self._individual(*s, self._iterations) for s in last])
        self._post_advance()
        if not self.has_next():
            self.finalize()

    def _individual(self, words: np.ndarray, f: float, iteration: int) -> Individual:
        X = _bits.unpack(words, self.problem.n_var)
        point = Individual(X=X, F=np.array([f]), CV=np.zeros(1), n_gen=iteration, n_iter=iteration)
        point.evaluated.update("FGH")
        return point
