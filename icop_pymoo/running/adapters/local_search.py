"""scipy's L-BFGS-B and SLSQP, with steps and tolerances that have no units.

f and each constraint are divided by the length of their gradient at the start. The gradients are
forward differences. A search that ends with the best point so far goes on with central
differences, which cost twice as much and are far more exact.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import optimize

from .standard_form import BOUND, NO_GAIN, WORST, StandardForm

_NO_LIMIT = 2**31 - 1  # for scipy's counts, since the budget ends a search
_NEW_RECORD = 100 * NO_GAIN  # Less than this is the same optimum, found again.
_FAILED = 1e3  # the scaled height of a point without a value: 100 boxes at the first slope

_FORWARD_STEP = 0.3  # times the root of a variable's resolution. That gives scipy's 1e-8.
_WIDER = 10  # A central difference takes a step of this many forward ones.
_FAR_OFF = 100  # The first gradient is taken again if its step was so many times too short,
_WIDENINGS = 2  # but at most so often.
# A move of this share of the step ends a search: its gradient is no more exact than that.
_FORWARD_END, _CENTRAL_END = 1.0, 1e-6

# SLSQP learns sooner that a step is too long than too short. This did best on BBOB in 5-D.
_SLSQP_GRADIENT = 30.0
_SLSQP_OPTIONS = {"ftol": 1e-15, "maxiter": 1000}  # These leave the end to `least_move`.
# Both methods near a constraint from outside, where no point counts. So they aim this far inside.
_SAFE_MARGINS = [1e-8]  # of SLSQP with forward differences
_FINE_MARGINS = [1e-12, 1e-15]  # of SLSQP with central ones, in turn
_FIRST_MARGIN, _LAST_MARGIN = 1e-3, 1e-13  # of L-BFGS-B
_FIRST_WEIGHT, _LAST_WEIGHT = 10.0, 1e12  # of the augmented Lagrangian's penalty
_ROUNDS = 30  # of its multipliers
_LEAST_FALL = 4  # If a round divides the error in the constraints by less, the weight grows.
_STRIDE = 10  # the factor by which the weight grows, and the margin shrinks once it is nearly met


class Point(NamedTuple):
    """A point, its row of `StandardForm.values`, and its fitness."""

    u: np.ndarray
    values: np.ndarray
    fitness: float


def evaluated(form: StandardForm, u: np.ndarray) -> Point:
    values = form.values(u[None])
    return Point(u.copy(), values[0], float(form.fitness_of(values)[0]))


class Scaled:
    """The scaled values and gradients of one search. It evaluates no point twice in a row.

    `best` is the best point that the search has asked for, and `flat` whether the start has no
    slope at all. A search has converged once it moves less than `least_move` in each variable.
    """

    def __init__(self, form: StandardForm, start: Point, rough: "Scaled | None" = None) -> None:
        """With the `rough` search that has led to the start, it takes central differences."""
        self.form, self.start, self.central = form, start.u, rough is not None
        self.best = self._last = start
        self._last_slopes: np.ndarray | None = None
        self._steps: np.ndarray = (
            _FORWARD_STEP * np.sqrt(form.resolution) if rough is None else _WIDER * rough._steps
        )
        if rough is None:
            self._suit_steps_to_rounding()
        self.least_move = self._steps * (_CENTRAL_END if self.central else _FORWARD_END)
        lengths = np.hypot.reduce(abs(self._slopes(start.u)), axis=1)
        self.flat = not lengths.any()
        sizes = np.where(lengths > 0, lengths, abs(start.values))
        self._units = np.where((sizes > 0) & (sizes < WORST), sizes, 1.0)
        known = np.where(abs(start.values) < WORST, start.values, 0.0)
        self._failed = (known / self._units).clip(min=0) + _FAILED

    def _suit_steps_to_rounding(self) -> None:
        """Widen the steps if f is so large beside its slope that rounding spoils a difference."""
        rounding = np.finfo(float).eps * abs(self._last.values[0])
        for _ in range(_WIDENINGS if 0 < rounding < WORST else 0):
            slope = np.hypot.reduce(abs(self._slopes(self.start)[0]))
            wanted = math.sqrt(min(rounding / slope if slope else math.inf, self._steps.max()))
            far_off = wanted > _FAR_OFF * self._steps.max()
            self._steps = np.maximum(self._steps, wanted)
            if not far_off:
                break
            self._last_slopes = None

    def values(self, u: np.ndarray) -> np.ndarray:
        """f, and then the constraints."""
        values = self._at(u).values
        return np.divide(values, self._units, out=self._failed.copy(), where=abs(values) < WORST)

    def slopes(self, u: np.ndarray) -> np.ndarray:
        """The gradient of f and of each constraint, one per row."""
        return self._slopes(u) / self._units[:, None]

    def _at(self, u: np.ndarray) -> Point:
        if (u != self._last.u).any():
            self._last, self._last_slopes = evaluated(self.form, u), None
            if self._last.fitness < self.best.fitness:
                self.best = self._last
        return self._last

    def _slopes(self, u: np.ndarray) -> np.ndarray:
        here = self._at(u).values
        if self._last_slopes is None:
            self._last_slopes = self._differences(u, here)
        return self._last_slopes

    def _differences(self, u: np.ndarray, here: np.ndarray) -> np.ndarray:
        if not (abs(here) < WORST).any():
            return np.zeros((len(here), len(u)))
        if self.central:
            ahead, behind = np.minimum(self._steps, BOUND - u), np.minimum(self._steps, BOUND + u)
            both = self.form.values(u + np.vstack([np.diag(ahead), np.diag(-behind)]))
            steps, after, before = ahead + behind, both[: len(u)], both[len(u) :]
        else:
            steps = np.where(u + self._steps <= BOUND, self._steps, -self._steps)
            after, before = self.form.values(u + np.diag(steps)), here
        with np.errstate(invalid="ignore", over="ignore"):
            rises = after - before
        return np.where(abs(rises) < WORST, rises, 0.0).T / steps


def slsqp(scaled: Scaled) -> None:
    """One search by SLSQP."""
    fine = scaled.central and scaled.form.n_constraints
    for margin in _FINE_MARGINS if fine else _SAFE_MARGINS:
        _run_slsqp(scaled, margin)


def _run_slsqp(scaled: Scaled, margin: float) -> None:
    last = scaled.best.u

    def stop_on_convergence(u: np.ndarray) -> None:
        nonlocal last
        if (abs(u - last) <= scaled.least_move).all():
            raise StopIteration
        last = u.copy()

    constraints = {
        "type": "ineq",
        "fun": lambda u: -scaled.values(u)[1:] - margin,
        "jac": lambda u: -scaled.slopes(u)[1:],
    }
    with suppress(StopIteration):  # Before 1.17, scipy lets it through.
        optimize.minimize(
            lambda u: _SLSQP_GRADIENT * scaled.values(u)[0],
            last,
            jac=lambda u: _SLSQP_GRADIENT * scaled.slopes(u)[0],
            method="SLSQP",
            bounds=scaled.form.bounds,
            constraints=constraints if scaled.form.n_constraints else (),
            callback=stop_on_convergence,
            options=_SLSQP_OPTIONS,
        )


def lbfgsb(scaled: Scaled) -> None:
    """One search by L-BFGS-B. With constraints, it minimises a series of augmented Lagrangians.

    They follow Nocedal and Wright, Numerical Optimization (2006), section 17.4.
    """
    if not scaled.form.n_constraints:
        _minimise(scaled, lambda u: (scaled.values(u)[0], scaled.slopes(u)[0]), scaled.start, 0.0)
        return
    u, multipliers = scaled.start, np.zeros(scaled.form.n_constraints)
    weight, margin, last_error = _FIRST_WEIGHT, _FIRST_MARGIN, math.inf

    def lagrangian(u: np.ndarray) -> tuple[float, np.ndarray]:
        values, slopes = scaled.values(u), scaled.slopes(u)
        pull = (multipliers + weight * (values[1:] + margin)).clip(min=0)
        return values[0] + pull @ pull / (2 * weight), slopes[0] + pull @ slopes[1:]

    for _ in range(_ROUNDS):
        u = _minimise(scaled, lagrangian, u, least_slope=margin)
        excess = scaled.values(u)[1:] + margin
        error = abs(np.maximum(excess, -multipliers / weight)).max()
        multipliers = (multipliers + weight * excess).clip(min=0)
        if error > max(last_error / _LEAST_FALL, margin):
            weight *= _STRIDE
        if error < _STRIDE * margin:
            margin /= _STRIDE
        if margin < _LAST_MARGIN or weight > _LAST_WEIGHT:
            break
        last_error = error


def _minimise(
    scaled: Scaled,
    function: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    least_slope: float,
) -> np.ndarray:
    """scipy's own `ftol` is absolute where f is below 1, so a callback stands in for it."""
    last_u, last_f = start, math.inf

    def stop_on_convergence(intermediate_result: optimize.OptimizeResult) -> None:
        nonlocal last_u, last_f
        u, f = intermediate_result.x, intermediate_result.fun
        if (abs(u - last_u) <= scaled.least_move).all() or last_f - f <= NO_GAIN * abs(f):
            raise StopIteration
        last_u, last_f = u.copy(), f

    return optimize.minimize(
        function,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=scaled.form.bounds,
        callback=stop_on_convergence,
        options={"ftol": 0, "gtol": least_slope, "maxfun": _NO_LIMIT, "maxiter": _NO_LIMIT},
    ).x


class LocalSearch:
    """Makes one search after another by `method`, and polishes each new record."""

    def __init__(self, form: StandardForm, method: Callable[[Scaled], None]) -> None:
        self._form, self._method, self._record = form, method, math.inf

    def __call__(self, u: np.ndarray) -> Point:
        """The best point of a search from u."""
        rough = Scaled(self._form, evaluated(self._form, u))
        if rough.flat:
            return rough.best
        self._method(rough)
        best = rough.best
        if best.fitness >= self._record - _NEW_RECORD * abs(best.fitness):
            return best
        self._record = best.fitness
        fine = Scaled(self._form, best, rough)
        if not fine.flat:
            self._method(fine)
        return fine.best

    def from_random_points(self, rng: np.random.Generator) -> None:
        """Search from one uniform random point after another, until the run is ended."""
        while True:
            self(self._form.uniform(rng))
