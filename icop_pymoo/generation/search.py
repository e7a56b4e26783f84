"""The course of a search: its phases, its budget, and when it stops.

There are three independent samples. Candidates are fitted on the first. The second corrects the
measures' smooth stand-ins and decides when to stop or try again; checks on it are not charged to
the budget. The third gives the reported features.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.algorithm import Algorithm
from tqdm import tqdm

from .._util import checks
from .._workers.isolation import algorithm_seed
from ..running.budget import run_on_budget
from ..running.metering.meter import Meter
from .encodings.smooth import SmoothEncoding
from .loss import Loss
from .polish import Polishing, lower_loss
from .seed_evolution import SeedEvolution
from .targets import AIM

# The stages of polishing: the softness of the measures' stand-ins, and the most steps to take.
_STAGES = [(0.3, 120), (0.15, 80), (0.08, 80), (0.08, 120), (0.04, 120), (0.04, 120)]
_STAGES_TO_EXTREMES = [(0.5, 120), (0.2, 160), (0.08, 160)]
_CORNER_WEIGHTS = (0.0, 0.01, 0.1, 1.0, 10.0)  # of the growing pull of seeds towards bit strings
_CORNER_STEPS = 30  # at most, under each of those weights
_ATTEMPTS = 8  # at numeric targets, each with a newly drawn optimum
_PROGRESS = 0.9  # DE has stalled if an attempt's share of the budget leaves this much of its miss.
_LOG_EVERY = 10  # steps of polishing, where the true measures are an extra cost
_FEW_SEEDS = 25  # With up to so many, a search for an extreme moves seeds at random and goes on.
_PERTURBATIONS, _SEEDS_MOVED = 16, 3  # how often at most, and how many seeds each time
_LEAST_POLISH = 100  # evaluations that must be left for another of those
_ALIKE = 0.002  # Outcomes that differ by less, as a share of the measure's range, end them too.
_NEAR, _CHECKS_PER_STEP = 2.0, 2  # A score up to this is worth a check on the second sample.
_CHECKED_AIM = 0.5  # the share of a tolerance within which the second sample confirms DE's best


class _Checked(NamedTuple):
    """A solution, with its score and measures on the sample that decides when to stop."""

    x: np.ndarray
    score: float
    values: Mapping[str, float]

    def or_better(self, other: "_Checked") -> "_Checked":
        return other if other.score < self.score else self


class Search:
    """One call of `evolve_icop`."""

    def __init__(
        self,
        problem: SeedEvolution,
        algorithm: Algorithm,
        budget: int,
        callback: Callable[[Algorithm], Any] | None,
        bar: tqdm,
    ) -> None:
        self.problem, self.encoding, self.targets = problem, problem.encoding, problem.targets
        self.algorithm, self.budget = algorithm, budget
        self.callback, self.bar = callback, bar
        self.spent = self.steps = 0
        self.history: list[dict[str, Any]] = []
        self.fitted_on = problem.sample
        # The check is on a larger sample, as far as the measures allow it and can afford it.
        larger = 8 if self.targets.on_designs else 16
        size = problem.n_samples * (1 if self.targets.own else larger)
        self._check_sample = problem.draw("check", self.capped(size))
        self._polishing = Polishing(problem)
        self.stopped = False  # by the callback

    def run(self, polish: bool, exploring: int) -> tuple[np.ndarray, bool]:
        """The best solution, and whether it was polished, after `exploring` evaluations."""
        if isinstance(self.encoding, SmoothEncoding):
            if polish and self.targets.smooth:
                return self._explore_and_polish(self.encoding, exploring), True
            if self.encoding.margin and not self.targets.signs:
                return self._explore_and_draw_again(), False
        elif self.targets.numbers:
            return self._explore_and_check(), False
        return self._explore(self.budget, attempt=0), False  # the paper's search

    def capped(self, size: int) -> int:
        """The size of a sample, within the limits."""
        return min(size, checks.MAX_SAMPLES, checks.MAX_ARRAY // self.encoding.n_var)

    @property
    def _left(self) -> int:
        return self.budget - self.spent

    def _explore_and_draw_again(self) -> np.ndarray:
        """Explore, and start afresh with another optimum if that stalls short of the targets."""
        checked: list[_Checked] = []
        mark, marked_at, stalled = math.inf, 0, True
        patience = self.budget / _ATTEMPTS

        def has_stalled(algorithm: Algorithm, best: float) -> bool:
            nonlocal mark, marked_at, stalled
            if best < _PROGRESS * mark:
                mark, marked_at = best, self.spent
            stalled = best > 1 and min(self.spent - marked_at, self._left) >= patience
            return stalled

        while stalled and not self.stopped:
            mark, stalled = math.inf, False
            checked.append(self._check(self._explore(self._left, len(checked), has_stalled)))
        return min(checked, key=lambda each: each.score).x

    def _explore_and_check(self) -> np.ndarray:
        """Explore, and let the second sample choose among the candidates that come near.

        The best on the first sample would miss the targets by that sample's error, which nothing
        corrects where there is no polishing.
        """
        checked: list[_Checked] = []

        def check_nearest(algorithm: Algorithm, best: float) -> bool:
            latest = np.atleast_1d([] if algorithm.off is None else algorithm.off)
            near = [point for point in latest if point.evaluated and point.f <= _NEAR]
            for point in sorted(near, key=lambda point: point.f)[:_CHECKS_PER_STEP]:
                checked.append(self._check(np.asarray(point.X, dtype=float).clip(0, 1)))
                if self._settled(checked[-1].values):
                    return True
            return False

        checked.append(self._check(self._explore(self.budget, 0, check_nearest, settle=False)))
        return min(checked, key=lambda each: each.score).x

    def _explore_and_polish(self, encoding: SmoothEncoding, exploring: int) -> np.ndarray:
        """Explore for `exploring` evaluations and polish the best; start afresh if that fails."""
        # At the lowest FDC the optimum's basin hides between the points of a small sample.
        dense = self.targets.as_dict() == {"fdc": "min"} and encoding.n_seeds <= _FEW_SEEDS
        size = (8 if dense else 2) * self.problem.n_samples
        self.fitted_on = self.problem.draw("fit", self.capped(size))
        loss = Loss(encoding, self.targets, self.fitted_on)
        best = self._polish(loss, self._explore(exploring, attempt=0))
        if not self.targets.numbers:
            return self._perturb_and_polish(loss, best)
        for attempt in range(1, _ATTEMPTS):
            met = best.values and self.targets.within(best.values, AIM)
            if met or self.stopped or self._left < 2 * exploring:
                break
            best = best.or_better(self._polish(loss, self._explore(exploring, attempt)))
        return best.x

    def _perturb_and_polish(self, loss: Loss, best: _Checked) -> np.ndarray:
        """Move a few seeds at random and polish again, for as long as the outcomes differ.

        With few seeds, each one that is stuck in a poor place keeps an extreme out of reach.
        """
        encoding, rng = self.encoding, np.random.default_rng(self.problem.stream("kick"))
        scores = [best.score]
        for done in range(_PERTURBATIONS if encoding.n_seeds <= _FEW_SEEDS else 0):
            alike = done >= 2 and np.ptp(scores) < _ALIKE
            if alike or self.stopped or self._left < _LEAST_POLISH:
                break
            x = best.x.copy()
            moved = 1 + rng.permutation(encoding.n_seeds - 1)[:_SEEDS_MOVED]
            positions = x[encoding.position_genes].reshape(-1, encoding.n_var)  # a view
            positions[moved] = rng.random((len(moved), encoding.n_var))
            outcome = self._polish(loss, x)
            scores.append(outcome.score)
            best = best.or_better(outcome)
        return best.x

    def _polish(self, loss: Loss, x: np.ndarray) -> _Checked:
        """Descend in stages, each sharper than the last. Returns the best, as checked."""
        encoding = loss.encoding
        best = latest = self._check(x)
        lower, upper = np.zeros(encoding.n_genes), np.ones(encoding.n_genes)
        if encoding.margin:  # The optimum stays where it was drawn.
            optimum = encoding.optimum_genes
            lower[optimum] = upper[optimum] = x[optimum]
        loss.anchor = encoding.split(x).positions[0]
        loss.offsets = dict.fromkeys(loss.offsets, 0.0)
        stages = _STAGES_TO_EXTREMES if self.targets.signs else _STAGES
        for number, (softness, steps) in enumerate(stages):
            left = self._left
            if self.stopped or left < 2:
                break
            if number and latest.values and self.targets.numbers:
                self._calibrate(loss, x, softness, latest.values)
            if encoding.corners_only:
                x = self._settle_on_corners(loss, x, softness, (lower, upper))
                left = self._left
                if self.stopped or left < 1:
                    break
            # A small budget is shared among the stages that are left.
            fair = left * steps // sum(most for _, most in stages[number:])
            allowed = min(steps, max(fair, 2), self._left)
            x = lower_loss(partial(loss, softness=softness), x, (lower, upper), allowed, self._step)
            self._record_polishing(x)
            latest = self._check(x)
            if self._settled(latest.values):
                return latest
            best = best.or_better(latest)
        return best

    def _step(self, candidate: np.ndarray) -> bool:
        """Count and report a step of polishing. Returns whether to stop."""
        self.spent += 1
        if self.spent % _LOG_EVERY == 0:
            self._record_polishing(candidate)
        self._announce("polish", self._polishing.show(candidate) if self.callback else None)
        return self.stopped

    def _settle_on_corners(
        self, loss: Loss, x: np.ndarray, softness: float, bounds: tuple[np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """Move the seeds through the cube's inside to better corners, and fix them in `bounds`."""
        lower, upper = bounds
        optimum, positions = self.encoding.optimum_genes, self.encoding.position_genes
        lower[positions], upper[positions] = 0.0, 1.0
        lower[optimum] = upper[optimum] = x[optimum].round()
        steps = min(_CORNER_STEPS, self._left // (2 * len(_CORNER_WEIGHTS)))
        for weight in _CORNER_WEIGHTS:
            if steps and not self.stopped:
                weighted = partial(loss, softness=softness, corner_weight=weight)
                x = lower_loss(weighted, x.clip(lower, upper), bounds, steps, self._step)
        lower[positions] = upper[positions] = x[positions].round()
        return x.clip(lower, upper)

    def _calibrate(
        self, loss: Loss, x: np.ndarray, softness: float, values: Mapping[str, float]
    ) -> None:
        """Shift the stand-ins so that at `x` they agree with the true measures."""
        loss(x, softness)
        self.spent += 1
        for name, value in values.items():
            loss.offsets[name] += value - loss.values[name]

    def _check(self, x: np.ndarray) -> _Checked:
        return _Checked(x, *self.problem.judge(x, self._check_sample))

    def _settled(self, values: Mapping[str, float], share: float = AIM) -> bool:
        """Whether the numbers are met, and there is no extreme left to seek."""
        return bool(values) and not self.targets.signs and self.targets.within(values, share)

    def _record(self, phase: str, values: Mapping[str, float]) -> None:
        self.history.append({"n_eval": self.spent, "phase": phase, **values})

    def _record_polishing(self, x: np.ndarray) -> None:
        self._record("polish", self.problem.judge(x, self.fitted_on)[1])

    def _announce(self, phase: str, algorithm: Algorithm | None) -> None:
        """Tell the progress bar and the callback of a step."""
        self.steps += 1
        self.bar.update(self.spent - self.bar.n)
        if self.callback is None or algorithm is None:
            return
        # The callback sees the counts of the whole search, not of this phase.
        n_iter, n_eval = algorithm.n_iter, algorithm.evaluator.n_eval
        had_ended = algorithm.termination.force_termination
        algorithm.n_iter, algorithm.evaluator.n_eval = self.steps, self.spent
        algorithm.data["phase"] = phase
        self.callback(algorithm)
        algorithm.n_iter, algorithm.evaluator.n_eval = n_iter, n_eval
        self.stopped = algorithm.termination.force_termination and not had_ended

    def _explore(
        self,
        budget: int,
        attempt: int,
        enough: Callable[[Algorithm, float], bool] | None = None,
        settle: bool = True,
    ) -> np.ndarray:
        """Run the pymoo algorithm for this attempt's optimum, and return its best.

        With `settle` it ends once its best meets the targets. `enough` is given the best score, and
        can end it after any step.
        """
        self.problem.draw_optimum(attempt)
        start, best, generation = self.spent, math.inf, None
        values: Mapping[str, float] = {}

        def after_step(algorithm: Algorithm, meter: Meter) -> bool:
            nonlocal best, values, generation
            done = False
            self.spent = start + meter.spent
            if meter.score.best is not None and meter.score.best_f < best:
                x = self.problem.with_optimum(meter.score.best.x)
                best, values = self.problem.judge(x, self.problem.sample)
                if settle and self._settled(values):
                    done = self._settled(self._check(x).values, _CHECKED_AIM)
            if algorithm.n_iter != generation:  # Local searches take many steps to one.
                generation = algorithm.n_iter
                self._record("explore", values)
                self._announce("explore", algorithm)
            return self.stopped or done or (enough is not None and enough(algorithm, best))

        seed = algorithm_seed(self.problem.stream(f"explore {attempt}"))
        meter = run_on_budget(self.problem, self.algorithm, budget, seed, after_step=after_step)
        self.spent = start + meter.spent
        if meter.score.best is None:
            raise ValueError("the algorithm evaluated no solution within the bounds; try another")
        return self.problem.with_optimum(meter.score.best.x).clip(0, 1)
