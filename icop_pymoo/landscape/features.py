"""Measuring a pymoo problem."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .. import _checks
from ..problems.base import check_single_objective, is_binary, is_integer
from ..problems.stated_optimum import stated_points, stated_value
from ..spaces.base import VALUES
from ..spaces.points import Points, parts, shared_sample
from .formulas import checked_optima
from .own import BUILT_IN, Landscape, Measure

DEFAULT_SAMPLES = 16_384
MIN_SAMPLES = 100


class WrongOptimum(ValueError):
    """A problem's stated optimum contradicts its values."""


class Values(dict[str, float]):
    """Numbers by the name of a measure, as items or as attributes."""

    def __getattr__(self, name: str) -> float:
        if name not in self:
            raise AttributeError(f"no measure {name!r}; there are: {', '.join(self)}")
        return self[name]


@dataclass(frozen=True)
class Features:
    """A landscape's measures: `.fdc`, `.il`, `.dm` and any of your own, also as `["name"]`.

    Attributes:
        values: All of them, by name.
        stderr: Their standard errors, under the same names.
        n_samples: The size of the sample.
        optimum: "known", "given", "unknown" (FDC and IL are NaN), or "best" (the best sampled
            point stood in, so FDC and IL may be far off).
        space: "real" or "binary".
    """

    values: Values
    stderr: Values
    n_samples: int
    optimum: str
    space: str

    def __getitem__(self, key: str | Measure) -> float:
        return self.values[key.name if isinstance(key, Measure) else key]

    def __getattr__(self, name: str) -> float:
        return getattr(vars(self).get("values", Values()), name)

    def __repr__(self) -> str:
        parts = [f"{k}={v:.3f} ± {self.stderr[k]:.3f}" for k, v in self.values.items()]
        if self.optimum in ("unknown", "best"):
            parts.append(f"optimum={self.optimum!r}")
        if self.space == "binary":
            parts.append("on uniform bit strings, which miss narrow features such as Jump's gap")
        return f"Features({', '.join(parts)})"


def measure(
    problem: Problem,
    *,
    n_samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
    optima: ArrayLike | Literal["best"] | None = None,
    measures: Iterable[Measure] = (),
) -> Features:
    """FDC, IL and DM of a bounded single-objective problem, with standard errors.

    They are taken on a sample of the box (16 independent sets of scrambled Sobol points), scaled to
    the unit cube. Constraints are ignored.

    A uniform sample of bit strings never comes near Jump's gap, so Jump measures like
    OneMax, and DM hardly moves.

    Args:
        problem: Any pymoo problem with finite bounds, or with `vtype=bool`.
        n_samples: The points to evaluate, from 100 to 250,000.
        seed: The random seed of the sample.
        optima: The global optima, one per row. By default the problem's `pareto_set()`; if it
            has none, FDC and IL are NaN. "best" takes the best sampled point, which can make a
            deceptive landscape look easy.
        measures: Measures of your own, to take as well.

    Raises:
        ValueError: If the stated optimum contradicts the problem's values.

    Examples:
        >>> from pymoo.problems import get_problem
        >>> measure(get_problem("sphere", n_var=5)).il
        0.0
    """
    landscape, source = sample_landscape(problem, n_samples, seed, optima)
    return features_of(landscape, measures, source)


def features_of(landscape: Landscape, extra: Iterable[Measure], source: str) -> Features:
    """The measures of the whole sample; their spread over equal parts of it gives the errors."""
    measures = dict(BUILT_IN)
    for own in extra:
        if not isinstance(own, Measure) or measures.setdefault(own.name, own) != own:
            raise ValueError(f"measures must be Measure objects with distinct names, not {own!r}")
    X, f, m = landscape.points.X, landscape.f, len(landscape.f)
    pieces = [replace(landscape, points=Points(X[cut]), f=f[cut]) for cut in parts(m)]
    values, stderr = Values(), Values()
    for name, each in measures.items():
        values[name] = each.of(landscape)
        stderr[name] = float(np.std([each.of(p) for p in pieces], ddof=1) / math.sqrt(len(pieces)))
    return Features(values, stderr, m, source, "binary" if X.dtype == bool else "real")


def sample_landscape(
    problem: Problem, n_samples: int, seed: int, optima: Any
) -> tuple[Landscape, str]:
    """Evaluate a sample. Also says where the optima came from."""
    check_single_objective(problem, "measure")
    size = _checks.integer("n_samples", n_samples, MIN_SAMPLES, _checks.MAX_SAMPLES)
    binary = is_binary(problem)
    xl, width = (0.0, 1.0) if binary else _extent(problem)
    scale = np.where(width > 0, width, 1.0)
    source, where = "given", None
    if isinstance(optima, str):
        source = _checks.choice("optima", optima, ["best"])
    elif optima is not None:
        where = checked_optima(optima, problem.n_var, binary)
        if not _inside(problem, where):
            raise ValueError("optima must lie inside the problem's box, in its own coordinates")
    # Its own stream, so that it does not repeat what a user drew from `default_rng(seed)`.
    stream = _checks.random_seed(seed) + (1 << 130)
    points = shared_sample(problem.n_var, size, stream, binary)
    if binary:
        X = points.X.copy()
    elif is_integer(problem):
        X = (xl + np.floor(points.X * (width + 1))).astype(int)
    else:
        X = xl + points.X * width
    if not binary and (is_integer(problem) or not np.all(width > 0)):
        points = Points((X - xl) / scale)
    f = _values(problem, X)
    if optima is None:
        where = _verified_optima(problem, f)
        source = "unknown" if where is None else "known"
    elif where is not None:
        given = _values_at(problem, where).max()
        if not problem.has_constraints() and f.min() < given - _slack(f, given):
            warnings.warn("sampled points are better than the given optima", stacklevel=3)
    scaled = None if where is None else (where - xl) / scale
    scaled = points.X[[np.argmin(f)]] if source == "best" else scaled
    return Landscape(points, f, scaled, on_grid=is_integer(problem) and not binary), source


def _inside(problem: Problem, points: np.ndarray) -> bool:
    if is_binary(problem):
        return True
    margin = 1e-6 * (problem.xu - problem.xl) + 1e-12
    return bool(((points >= problem.xl - margin) & (points <= problem.xu + margin)).all())


def _values_at(problem: Problem, optima: np.ndarray) -> np.ndarray:
    kind = bool if is_binary(problem) else int if is_integer(problem) else float
    return _values(problem, optima.astype(kind))


def _slack(f: np.ndarray, least: float) -> float:
    """Published optima are rounded, so allow a small share of the landscape's height."""
    return float(1e-4 * abs(np.median(f) - least) + 1e-12 * abs(least))


def _extent(problem: Problem) -> tuple[Any, Any]:
    bounds = problem.xl, problem.xu
    if any(b is None or isinstance(b, Mapping) or not np.isfinite(b).all() for b in bounds):
        raise ValueError(f"measure samples a box, so {problem.name()} needs finite xl and xu")
    return problem.xl, problem.xu - problem.xl


def _values(problem: Problem, X: np.ndarray) -> np.ndarray:
    f = np.ascontiguousarray(problem.evaluate(X, return_values_of=VALUES)[0][:, 0])
    if not np.isfinite(f).all():
        raise ValueError(
            f"{problem.name()} gave NaN or infinity at {np.sum(~np.isfinite(f))} of {len(f)} "
            "points; the measures need a finite objective all over the box"
        )
    return f


def _verified_optima(problem: Problem, f: np.ndarray) -> np.ndarray | None:
    points, value = stated_points(problem), stated_value(problem)
    if points is None:
        return None
    remedy = "correct the problem, or pass the true optima as optima="
    if not _inside(problem, points):
        raise WrongOptimum(f"the stated optimum of {problem.name()} lies outside its box; {remedy}")
    there = _values_at(problem, points)
    least = there.min() if value is None else value
    slack = _slack(f, least)
    if (worst := np.abs(there - least)).max() > slack:
        raise WrongOptimum(
            f"the stated optimum of {problem.name()} is wrong: f is {there[worst.argmax()]:.10g} "
            f"at pareto_set(), but pareto_front() says {least:.10g}; {remedy}"
        )
    if not problem.has_constraints() and f.min() < least - slack:
        raise WrongOptimum(
            f"the stated optimum of {problem.name()} is wrong: a sampled point has "
            f"f = {f.min():.10g}, below {least:.10g}; {remedy}"
        )
    return points
