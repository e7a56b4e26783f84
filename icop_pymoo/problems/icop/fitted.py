"""The ICOP that fitting gives: its distance may bend, and its values are on the user's scale.

Equation (1) keeps its optimum under any distance that is zero only on the seed, and under any
increasing map of its values. Here the background has an infinite value, so that a lone seed gives
the squared distance. In plain numpy, with s the problem's `settings()`:

>>> def f(x, s):
...     s = {name: np.array(value) for name, value in s.items()}
...     z = (np.vstack([x, s["positions"]]) - s["positions"][0]) / (s["xu"] - s["xl"])
...     y = z @ s["linear"].T + (z @ s["bend_axes"].T) ** 2 @ s["bend"].T
...     v = np.sign(y) * abs(y) ** s["exponents"] * np.exp(np.sign(y) * s["skews"])
...     squares = ((v[0] - v[1:]) ** 2).sum(axis=1) + (z[0] - z[1:]) ** 2 @ s["floor"]
...     squares += np.sin(np.pi * (z[0] - z[1:]) @ s["waves"].T) ** 2 @ s["amplitudes"]
...     w = s["weights"] / squares
...     t = np.log((1 + w @ s["levels"]) / w.sum())
...     grid = np.linspace(s["knots"][0], t, 100_000)
...     g = s["intercept"] + np.trapezoid(np.interp(grid, s["knots"], s["slopes"]), grid)
...     return s["least"] + np.exp(g)

The kernel in `_fitted.py` must give the same:

>>> rng = np.random.default_rng(1)
>>> icop = FittedICOP(
...     rng.random((3, 2)), xl=-1, xu=[1, 3], levels=[0, 0.5, 2], weights=[1, 0.2, 3],
...     linear=rng.random((2, 2)), bend=rng.random((2, 2)), bend_axes=rng.random((2, 2)),
...     exponents=[1, 1.7], skews=[0.3, -1], floor=[1e-3, 1e-3], waves=[[7, 2]], amplitudes=[0.1],
...     least=-4, intercept=0.3, knots=[-1.5, -1, 0], slopes=[1, 2, 0.5],
... )
>>> X = rng.uniform(icop.xl, icop.xu, (50, 2))
>>> np.allclose(icop.evaluate(X)[:, 0], [f(x, icop.settings()) for x in X], rtol=0, atol=1e-8)
True
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._numba.compiling import for_kernel, one_thread
from ..._util import checks
from ..._util.checks import shaped_array
from . import _fitted
from ._fitted import ValueMap, Warp
from .box import Kernel, SingleObjectiveICOP
from .shape import Shape

MAX_VARIABLES = 100  # Its distance has three matrices of n_var**2 numbers, which are all fitted.


class FittedICOP(SingleObjectiveICOP):
    """The `problem` of `fit_icop` and `lookalike`: an ICOP with a fitted distance and scale.

    Its first seed is its optimum, and the others are decoys. It is evaluated and saved like any
    ICOP, and `ICOP.load` opens its file. Its `shape` only describes it: `condition` is that of its
    distance's linear part, and `ruggedness` the ripples' share of a typical squared distance.

    The arguments are the terms of the formula in `problems/icop/fitted.py`. `levels[0]` is 0, and
    the other levels and the `slopes` are positive. So f equals `least` only on the first seed.
    """

    def __init__(
        self,
        positions: ArrayLike,
        *,
        xl: ArrayLike,
        xu: ArrayLike,
        levels: ArrayLike,
        weights: ArrayLike,
        linear: ArrayLike,
        bend: ArrayLike,
        bend_axes: ArrayLike,
        exponents: ArrayLike,
        skews: ArrayLike,
        floor: ArrayLike,
        waves: ArrayLike,
        amplitudes: ArrayLike,
        least: float,
        intercept: float,
        knots: ArrayLike,
        slopes: ArrayLike,
    ) -> None:
        super().__init__(positions, levels, 2.0, xl, xu, weights)
        self._metric = "euclidean"  # unused, but part of the stored fingerprint of any subclass
        self._levels, n = self._values, checks.integer("n_var", self.n_var, 1, MAX_VARIABLES)
        n_waves, n_knots = np.size(amplitudes), max(np.size(knots), 1)
        self._warp = Warp(
            linear=shaped_array("linear", linear, n, n),
            bend=shaped_array("bend", bend, n, n),
            bend_axes=shaped_array("bend_axes", bend_axes, n, n),
            exponents=shaped_array("exponents", exponents, n),
            skews=shaped_array("skews", skews, n),
            floor=shaped_array("floor", floor, n),
            waves=shaped_array("waves", waves, n_waves, n),
            amplitudes=shaped_array("amplitudes", amplitudes, n_waves),
        )
        self._value_map = ValueMap(
            least=checks.number("least", least),
            intercept=checks.number("intercept", intercept),
            knots=shaped_array("knots", knots, n_knots),
            slopes=shaped_array("slopes", slopes, n_knots),
        )
        self._check_the_optimum_is_the_first_seed()
        self._values = self.evaluate(self._positions)[:, 0]
        self._shape = self._described_shape()

    def settings(self) -> dict[str, Any]:
        settings = {"positions": self._positions, "xl": self.xl, "xu": self.xu}
        settings |= {"levels": self._levels, "weights": self.weights}
        settings |= self._warp._asdict() | self._value_map._asdict()
        return {name: np.asarray(value).tolist() for name, value in settings.items()}

    def _check_the_optimum_is_the_first_seed(self) -> None:
        warp, value_map, ignored = self._warp, self._value_map, self._warp.floor == 0
        terms = np.vstack([warp.linear, warp.bend_axes, warp.waves])
        rules = {
            "levels must be 0 for the first seed, and positive for the others": (
                self._levels[0] == 0 and (self._levels[1:] > 0).all()
            ),
            "exponents and slopes must be positive": (
                (warp.exponents > 0).all() and (value_map.slopes > 0).all()
            ),
            "floor and amplitudes must not be negative": (
                (warp.floor >= 0).all() and (warp.amplitudes >= 0).all()
            ),
            "floor must be positive in each variable that is used": not terms[:, ignored].any(),
            "knots must increase": (np.diff(value_map.knots) > 0).all(),
        }
        for rule, holds in rules.items():
            if not holds:
                raise ValueError(rule)

    def _described_shape(self) -> Shape:
        warp, n = self._warp, self.n_var
        # In the unit cube, two points differ in a variable by the root of 1/6 on average.
        mapped = _fitted.map_points(np.vstack([np.eye(n), -np.eye(n)]) / np.sqrt(6), warp)
        ripples, trend = warp.amplitudes.sum() / 2, np.sum(mapped[:, : 2 * n] ** 2) / 2
        ruggedness = ripples / (ripples + trend)
        with one_thread():
            _, roots, axes = np.linalg.svd(np.vstack([warp.linear, np.diag(warp.floor**0.5)]))
        condition = (roots[0] / roots[np.count_nonzero(warp.floor) - 1]) ** 2
        condition, ruggedness = float(f"{condition:.3g}"), float(f"{ruggedness:.2g}")
        # Unchecked, since a fitted condition may be greater than one that can be asked for.
        return self._shape._with(condition=condition, ruggedness=ruggedness, rotation=axes[::-1])

    def _kernel(self) -> Kernel:
        seeds, width = for_kernel(self._positions), np.subtract(self.xu, self.xl, dtype=float)
        warp = Warp(*map(for_kernel, self._warp))
        least, intercept, knots, slopes = self._value_map
        return _fitted.evaluate, (
            seeds[0],
            width,
            warp,
            _fitted.map_points((seeds - seeds[0]) / width, warp),
            for_kernel(self._levels),
            for_kernel(self.weights),
            ValueMap(least, intercept, for_kernel(knots), for_kernel(slopes)),
        )
