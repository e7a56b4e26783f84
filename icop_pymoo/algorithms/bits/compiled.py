"""Running many iterations in one call of a kernel, whenever nothing needs to see each of them.

A seed gives the same run here as in pymoo's loop. `compiles` says which runs may take this route.
"""

import math

import numpy as np
from pymoo.core.callback import Callback
from pymoo.core.evaluator import Evaluator
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.util.display.display import Display

from ..._workers import clock
from ..._workers.interrupts import guarded_interrupt
from ...problems.base import is_unaltered
from ...problems.bits._bits import Objective
from ...problems.bits.base import BitProblem, has_kernel
from ...spaces._hamming import pack, unpack
from ..termination import iterations_until_due
from .base import CAP_PYTHON, BitAlgorithm
from .recorder import FrequencyRecorder

CAP_COMPILED = 10**9  # evaluations, after which a run on one of our problems gives up

# What the kernel stands in for. A subclass that overrides one of these takes pymoo's loop.
_STEPS = (
    "next",
    "has_next",
    "infill",
    "advance",
    "_initialize_infill",
    "_initialize_advance",
    "_infill",
    "_advance",
    "_post_advance",
    "_set_optimum",
    "_sample",
    "_update",
)
# Bits sampled in one call: some 10 ms, after which Ctrl-C and the clock are seen.
_BITS_PER_CALL = 50_000_000


class CompiledAlgorithm(BitAlgorithm):
    """An algorithm that also defines `_iterate`, from the kernels of `_sample` and `_update`."""

    _samples: np.ndarray  # an iteration's strings, packed, one per row; `_start` creates it

    def _iterate(self, objective: Objective, limit: int, best: float, F: np.ndarray) -> int:
        """Run up to `limit` iterations, but none after one that beats `best`; return how many.

        The last iteration's strings stay in `_samples`, and their values in F.
        """
        raise NotImplementedError

    def _work(self, objective: Objective) -> int:
        """A rough cost of one iteration, in sampled bits. It only sets the length of a call."""
        per_string = self.problem.n_var * (1 + len(objective.strings) // 8)
        return len(self._samples) * (per_string + 16 * len(objective.strings))

    def _default_cap(self, problem: Problem) -> int:
        return CAP_COMPILED if isinstance(problem, BitProblem) else CAP_PYTHON

    def run_until(self, evaluation: int) -> None:
        """Run, and log no improvement past this evaluation."""
        self._run_log.until = evaluation
        self.run()

    def improvements(self) -> tuple[list[tuple[int, float]], np.ndarray | None]:
        """The evaluation and F of each improvement, and the string of the last."""
        log = self._run_log
        string = log.string
        if string is not None and string.dtype != bool:
            string = unpack(string, self.problem.n_var)
        return [(each.evaluation, each.f) for each in log.improvements], string

    def _packed(self, X: np.ndarray, least: int) -> np.ndarray:
        """The strings that `_update` was given, for a kernel, which would not check them."""
        if X.shape[1:] != (self.problem.n_var,) or len(X) < least:
            raise ValueError(
                f"{type(self).__name__} learns from at least {least} strings of "
                f"{self.problem.n_var} bits, not from an array of shape {X.shape}"
            )
        return pack(X)

    def compiles(self, problem: Problem) -> bool:
        """Whether a run on this problem may take the compiled route."""
        owner = next(cls for cls in type(self).__mro__ if "_iterate" in vars(cls))
        display = self.display
        silent = display is None or (type(display) is Display and not display.verbose)
        return (
            is_unaltered(self, owner, _STEPS)
            and silent
            and has_kernel(problem)
            and type(self.callback) in (Callback, FrequencyRecorder)
            and type(self.evaluator) is Evaluator
            and not (self.evaluator.callback or self.save_history)
            and self.archive is None
        )

    def _run_to_the_end(self) -> None:
        objective = self.problem.objective() if self.compiles(self.problem) else None
        while self.has_next():
            if objective is not None and self.is_initialized and (limit := self._limit(objective)):
                with guarded_interrupt(defer=True):
                    self._run_compiled(objective, limit)
            else:
                self.next()
            clock.check(evaluated=True)

    def _limit(self, objective: Objective) -> int:
        """How many iterations may pass before the termination or the callback must be asked."""
        due = iterations_until_due(
            self.termination, self._run_log.iterations, self.evaluator.n_eval, len(self._samples)
        )
        if isinstance(self.callback, FrequencyRecorder):
            due = min(due, self.callback.stride - self._run_log.iterations % self.callback.stride)
        return int(min(due, 1 + _BITS_PER_CALL // self._work(objective)))

    def _run_compiled(self, objective: Objective, limit: int) -> None:
        F = np.empty(len(self._samples))
        _, best_f = self._run_log.best
        next_target = max((t for t in self._run_log.targets if t < best_f), default=-math.inf)
        best_string, best_iteration = None, 0
        while limit and best_f > next_target and not self.termination.force_termination:
            done = self._iterate(objective, limit, best_f, F)
            limit -= done
            self.evaluator.n_eval += done * len(F)
            row = self._run_log.add(self._samples, [(0.0, f) for f in F.tolist()], done)
            self._publish_progress()
            if row is not None:
                best_string, best_iteration = self._samples[row].copy(), self._run_log.iterations
                best_f = float(F[row])
        if best_string is not None:
            self._run_log.best_point = self._individual(best_string, best_f, best_iteration)
        latest = zip(self._samples, F, strict=True)
        self.pop = self.off = Population(
            [self._individual(string, f, self._run_log.iterations) for string, f in latest]
        )
        self._post_advance()
        if not self.has_next():
            self.finalize()

    def _individual(self, words: np.ndarray, f: float, iteration: int) -> Individual:
        X = unpack(words, self.problem.n_var)
        point = Individual(X=X, F=np.array([f]), CV=np.zeros(1), n_gen=iteration, n_iter=iteration)
        point.evaluated.update("FGH")
        return point
