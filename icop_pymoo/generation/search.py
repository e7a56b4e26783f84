"""The course of a search: its phases, its budget, and when it stops."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.algorithm import Algorithm
from tqdm import tqdm

from .. import _checks
from .._isolation import algorithm_seed
from ..running.budget import run_on_budget
from .loss import Loss
from .polish import Polishing, descend
from .seed_evolution import SeedEvolution
from .targets import AIM

# The stages of polishing: the softness of the stand-ins, and the most steps to take.
_STAGES = ((0.3, 120), (0.15, 80), (0.08, 80), (0.08, 120), (0.04, 120), (0.04, 120))
_STAGES_TO_EXTREMES = ((0.5, 120), (0.2, 160), (0.08, 160))
_TO_CORNERS = (0.0, 0.01, 0.1, 1.0, 10.0)
_ATTEMPTS = 4
_LOG_EVERY = 10  # steps of polishing, where the true measures are an extra cost
# The optimum keeps this far from the faces of the box, where clipping would find it for free.
_MARGIN = 0.05
_FEW_SEEDS, _KICKS = 25, 16
_ALIKE = 0.002  # as a share of the measure's range


class _Checked(NamedTuple):
    """A solution, with its score and measures on the sample that decides when to stop."""

    x: np.ndarray
    score: float
    values: Mapping[str, float]

    def or_better(self, other: "_Checked") -> "_Checked":
        return other if other.score < self.score else self


class Search:
    """One call of `evolve_icop`. Candidates are fitted on one sample and checked on another."""

    def __init__(
        self,
        space: SeedEvolution,
        algorithm: Algorithm,
        budget: int,
        callback: Callable[[Algorithm], Any] | None,
        bar: tqdm,
    ) -> None:
        self.space, self.algorithm, self.budget = space, algorithm, budget
        self.callback, self.bar = callback, bar
        self.spent = self.steps = 0
        self.history: list[dict[str, Any]] = []
        self.fitted_on = space.sample
        size = space.n_samples * (1 if space.targets.own else 16)
        self._check_sample = space.draw("check", self.capped(size))
        self.stopped = False  # by the callback

    def explore_only(self) -> np.ndarray:
        """The paper's search: the pymoo algorithm spends the whole budget."""
        return self._explore(self.budget, 0)

    def explore_and_polish(self, exploring: int) -> np.ndarray:
        """Explore for `exploring` evaluations and polish the best; start afresh if that fails."""
        space = self.space
        # At the lowest FDC the optimum's basin hides between the points of a small sample.
        dense = space.targets.as_dict() == {"fdc": "min"} and space.n_seeds <= _FEW_SEEDS
        self.fitted_on = space.draw("fit", self.capped((8 if dense else 2) * space.n_samples))
        loss = Loss(space, self.fitted_on)
        best = self._polish(loss, self._explore(exploring, 0))
        if not space.targets.numbers:
            return self._kick(loss, best)
        for attempt in range(1, _ATTEMPTS):
            met = best.values and space.targets.within(best.values, AIM)
            if met or self.stopped or self.budget - self.spent < 2 * exploring:
                break
            best = best.or_better(self._polish(loss, self._explore(exploring, attempt)))
        return best.x

    def _kick(self, loss: Loss, best: _Checked) -> np.ndarray:
        """Scatter a few seeds and polish again, for as long as the outcomes differ.

        With few seeds, each one that is stuck in a poor place keeps an extreme out of reach.
        """
        space, rng = self.space, np.random.default_rng(self.space.stream("kick"))
        scores = [best.score]
        for kick in range(_KICKS if space.n_seeds <= _FEW_SEEDS else 0):
            alike = kick >= 2 and np.ptp(scores) < _ALIKE
            if alike or self.stopped or self.budget - self.spent < 100:
                break
            x = best.x.copy()
            moved = 1 + rng.permutation(space.n_seeds - 1)[:3]
            space.split(x)[0][moved] = rng.random((len(moved), space.dimension))
            outcome = self._polish(loss, x)
            scores.append(outcome.score)
            best = best.or_better(outcome)
        return best.x

    def _polish(self, loss: Loss, x: np.ndarray) -> _Checked:
        """Descend in stages, each sharper than the last. Returns the best, as checked."""
        space, view = self.space, Polishing(self.space)
        best = latest = self._check(x)
        lower, upper = np.zeros(space.n_var), np.ones(space.n_var)
        if not (space.binary or space.targets.signs):
            lower[: space.dimension], upper[: space.dimension] = _MARGIN, 1 - _MARGIN
        x = x.clip(lower, upper)
        loss.anchor = x[: space.dimension].copy()
        loss.offsets = dict.fromkeys(loss.offsets, 0.0)

        def after(candidate: np.ndarray) -> bool:
            self.spent += 1
            if self.spent % _LOG_EVERY == 0:
                self._record("polish", space.judge(candidate, self.fitted_on)[1])
            self._announce("polish", view.show(candidate) if self.callback else None)
            return self.stopped

        stages = _STAGES_TO_EXTREMES if space.targets.signs else _STAGES
        for stage, (loss.softness, steps) in enumerate(stages):
            left = self.budget - self.spent
            if self.stopped or left < 2:
                break
            if stage and latest.values and space.targets.numbers:
                self._calibrate(loss, x, latest.values)
            if space.binary:
                x = self._settle_on_bits(loss, x, (lower, upper), after)
                if self.stopped or (left := self.budget - self.spent) < 1:
                    break
            # A small budget is shared among the stages that are left.
            fair = left * steps // sum(count for _, count in stages[stage:])
            allowed = min(steps, max(fair, 2), self.budget - self.spent)
            x = descend(loss, x, (lower, upper), allowed, after)
            self._record("polish", space.judge(x, self.fitted_on)[1])
            latest = self._check(x)
            if self._settled(latest.values):
                return latest
            best = best.or_better(latest)
        return best

    def _settle_on_bits(
        self,
        loss: Loss,
        x: np.ndarray,
        bounds: tuple[np.ndarray, np.ndarray],
        after: Callable[[np.ndarray], bool],
    ) -> np.ndarray:
        """Move the seeds through the cube's inside to better corners, and fix them in `bounds`."""
        lower, upper = bounds
        optimum, seeds = (
            slice(self.space.dimension),
            slice(self.space.n_seeds * self.space.dimension),
        )
        lower[seeds], upper[seeds] = 0.0, 1.0
        lower[optimum] = upper[optimum] = x[optimum] > 0.5
        steps = min(30, (self.budget - self.spent) // (2 * len(_TO_CORNERS)))
        for loss.to_corners in _TO_CORNERS:
            if steps and not self.stopped:
                x = descend(loss, x.clip(lower, upper), bounds, steps, after)
        loss.to_corners = 0.0
        lower[seeds] = upper[seeds] = x[seeds] > 0.5
        return x.clip(lower, upper)

    def _calibrate(self, loss: Loss, x: np.ndarray, values: Mapping[str, float]) -> None:
        """Shift the stand-ins so that at `x` they agree with the true measures."""
        loss(x)
        self.spent += 1
        for name, value in values.items():
            loss.offsets[name] += value - loss.values[name]

    def capped(self, size: int) -> int:
        """The size of a sample, within the limits."""
        return min(size, _checks.MAX_SAMPLES, _checks.MAX_ARRAY // self.space.dimension)

    def _check(self, x: np.ndarray) -> _Checked:
        return _Checked(x, *self.space.judge(x, self._check_sample))

    def _settled(self, values: Mapping[str, float], share: float = AIM) -> bool:
        """Whether the numbers are met, and there is no extreme left to seek."""
        targets = self.space.targets
        return bool(values) and not targets.signs and targets.within(values, share)

    def _record(self, phase: str, values: Mapping[str, float]) -> None:
        self.history.append({"n_eval": self.spent, "phase": phase, **values})

    def _announce(self, phase: str, algorithm: Algorithm | None) -> None:
        """Tell the progress bar and the callback of a step."""
        self.steps += 1
        self.bar.update(self.spent - self.bar.n)
        if self.callback is None or algorithm is None:
            return
        # The callback sees the counts of the whole search, not of this phase.
        own = algorithm.n_iter, algorithm.evaluator.n_eval, algorithm.termination.force_termination
        algorithm.n_iter, algorithm.evaluator.n_eval = self.steps, self.spent
        algorithm.data["phase"] = phase
        self.callback(algorithm)
        algorithm.n_iter, algorithm.evaluator.n_eval = own[:2]
        self.stopped = algorithm.termination.force_termination and not own[2]

    def _explore(self, budget: int, attempt: int) -> np.ndarray:
        """Run the pymoo algorithm, and return its best."""
        start, best, generation = self.spent, math.inf, None
        values: Mapping[str, float] = {}

        def after_step(algorithm: Algorithm) -> bool:
            nonlocal best, values, generation
            meter, done = algorithm.problem, False
            self.spent = start + meter.spent
            if meter.improvements and meter.improvements[-1][1] < best:
                best, values = self.space.judge(meter.best_evaluation.x, self.space.sample)
                done = self._settled(values) and self._settled(
                    self._check(meter.best_evaluation.x).values, 0.5
                )
            if algorithm.n_iter != generation:  # Local searches take many steps to one.
                generation = algorithm.n_iter
                self._record("explore", values)
                self._announce("explore", algorithm)
            return done or self.stopped

        seed = algorithm_seed(self.space.stream(f"explore {attempt}"))
        outcome = run_on_budget(self.space, self.algorithm, budget, seed, after_step=after_step)
        self.spent = start + outcome.n_eval
        if outcome.best_point is None:
            raise ValueError("the algorithm evaluated no solution within the bounds; try another")
        return np.asarray(outcome.best_point, dtype=float).clip(0, 1)
