"""Measuring a pymoo problem."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from .._util import checks
from ..problems.base import check_problem
from ..problems.evaluation import VALUES
from ..problems.icop.pareto.multi_objective import MultiObjectiveICOP
from ..problems.icop.pareto.pieces import Pieces
from ..problems.noisy import noise_free
from ..problems.optimum.stated_front import has_exact_front
from ..problems.optimum.stated_optimum import stated_points, stated_value
from ..spaces.base import Space
from ..spaces.permutations import Permutations
from ..spaces.points import Points
from ..spaces.registry import SPACES, space_of
from .base import BaseMeasure, Landscape, checked_optima
from .ela.designs import Designs, check_dimension
from .ela.measures import OnDesigns, check_space
from .own import Measure
from .registry import BUILT_IN, further_measures

DEFAULT_SAMPLES = 16_384  # 16 parts of 1,024, since Sobol points are most even in powers of two
MIN_SAMPLES = 100  # DM needs two points in the best tenth of each of four parts.
# Added to the seed, so that no sample repeats another, or a user's `default_rng(seed)`.
_SAMPLE_STREAM, _DESIGNS_STREAM = 1 << 130, 1 << 131
_ROUNDED_OPTIMUM = 1e-4  # A published optimum may be off by this share of the median's height.
_ROUNDED_VALUE = 1e-12  # the relative difference up to which two values of f are equal
Measures = str | Measure | Iterable[str | Measure]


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
    """A landscape's measures: `.fdc`, `.il`, `.dm` and any further ones, also as `["name"]`.

    Attributes:
        values: All of them, by name.
        stderr: Their standard errors, under the same names.
        n_samples: The size of the sample.
        optimum: "known" (to the problem), "given" (as `optima`), "unknown" (FDC and IL are NaN), or
            "best" (the best sampled point stood in, so FDC and IL may be far off).
        space: "real", "integer", "binary" or "permutation".
    """

    values: Values
    stderr: Values
    n_samples: int
    optimum: str
    space: str

    def __getitem__(self, key: str | Measure) -> float:
        return self.values[key.name if isinstance(key, BaseMeasure) else key]

    def __getattr__(self, name: str) -> float:
        return getattr(vars(self).get("values", Values()), name)

    def __repr__(self) -> str:
        shown = [f"{k}={v:.3f} ± {self.stderr[k]:.3f}" for k, v in self.values.items()]
        if self.optimum in ("unknown", "best"):
            shown.append(f"optimum={self.optimum!r}")
        text = ", ".join(shown)
        if caveat := SPACES[self.space].caveat:
            text += f". {caveat}"
        return f"Features({text})"


def measure(
    problem: Problem,
    *,
    n_samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
    optima: ArrayLike | Literal["best"] | None = None,
    measures: Measures = (),
) -> Features:
    """Three measures of how hard a problem's landscape is, with their standard errors.

    They are the fitness-distance correlation (FDC), the information landscape (IL) and the
    dispersion metric (DM). The sample is 16 independent sets of scrambled Sobol points, with the
    box scaled to the unit cube, or else uniform bit strings or permutations. Constraints and the
    noise of a `Noisy` problem are ignored. A `MultiObjectiveICOP` is measured by its `excess`, and
    by the distance to the nearest point of its Pareto set.

    On bit strings and permutations DM's range shrinks with n. The sample never comes near Jump's
    gap, so Jump measures like OneMax. The rotations and the reverse of an optimal permutation count
    as optima too if they are as good, as on the travelling salesman problem.

    Args:
        problem: Any pymoo problem with finite bounds, `vtype=bool` or `space = "permutation"`.
        n_samples: The points to evaluate, from 100 to 250,000.
        seed: The random seed of the sample.
        optima: The global optima, one per row. By default the problem's `pareto_set()`; if it
            has none, FDC and IL are NaN. "best" takes the best sampled point, which can make a
            deceptive landscape look easy.
        measures: Further measures: "ela" for the eight features of exploratory landscape analysis,
            single features by name, or your own `Measure`. Each ELA feature is a median over 3 to
            32 Latin hypercubes of 250 points per variable: about `n_samples` more points.

    Raises:
        ValueError: If the stated optimum contradicts the problem's values.

    Examples:
        >>> from pymoo.problems import get_problem
        >>> measure(get_problem("sphere", n_var=5)).il
        0.0
    """
    further = further_measures(measures)
    on_designs = any(isinstance(each, OnDesigns) for each in further)
    designs = sample_designs(problem, n_samples, seed) if on_designs else None
    landscape, source = sample_landscape(problem, n_samples, seed, optima)
    return features_of(landscape, further, source, space_of(problem).name, designs)


def features_of(
    landscape: Landscape,
    further: Iterable[BaseMeasure],
    source: str,
    space: str,
    designs: Landscape | None = None,
) -> Features:
    """The built-in measures and the further ones. Those that need `designs` are taken there."""
    values, stderr = Values(), Values()
    for each in [*BUILT_IN.values(), *further]:
        sample = designs if isinstance(each, OnDesigns) else landscape
        assert sample is not None
        if each.needs_optimum and landscape.optima is None:
            values[each.name] = stderr[each.name] = math.nan
        else:
            values[each.name], stderr[each.name] = each.of(sample), each.stderr(sample)
    return Features(values, stderr, len(landscape.f), source, space)


def check_has_landscape(problem: Problem, who: str) -> None:
    """Refuse a problem that has neither one objective, nor an excess over an exact front."""
    check_problem(problem, who)
    if problem.n_obj > 1 and not has_exact_front(noise_free(problem)):
        raise ValueError(
            f"{who} needs a single-objective problem or an unaltered MultiObjectiveICOP, but "
            f"{problem.name()} has {problem.n_obj} objectives, and no exact Pareto set"
        )


def check_suits_ela(problem: Problem) -> None:
    """Refuse a problem whose space has no ELA features."""
    space = space_of(problem)
    check_space(type(space))
    check_dimension(problem.n_var)
    if not space.has_volume:
        raise ValueError(
            f"ELA features sample a box, so {problem.name()} needs finite bounds, with xl below xu"
        )


def sample_designs(problem: Problem, n_samples: int, seed: int) -> Landscape:
    """Evaluate the sample of the ELA features."""
    check_has_landscape(problem, "measure")
    problem = noise_free(problem)
    size = checks.integer("n_samples", n_samples, MIN_SAMPLES, checks.MAX_SAMPLES)
    check_suits_ela(problem)
    stream = checks.random_seed(seed) + _DESIGNS_STREAM
    X, points = space_of(problem).place(_shared_sample(Designs, problem.n_var, size, stream))
    return Landscape(points, _values(problem, X), None)


def sample_landscape(
    problem: Problem, n_samples: int, seed: int, optima: Any
) -> tuple[Landscape, str]:
    """Evaluate a sample. Also says where the optima came from."""
    check_has_landscape(problem, "measure")
    problem = noise_free(problem)
    size = checks.integer("n_samples", n_samples, MIN_SAMPLES, checks.MAX_SAMPLES)
    space = space_of(problem)
    space.check_measurable(problem.name())
    given = None
    if isinstance(optima, str):
        checks.choice("optima", optima, ["best"])
    elif optima is not None:
        given = checked_optima(optima, space)
        if not space.roughly_holds(given):
            raise ValueError("optima must lie inside the problem's box, in its own coordinates")
    stream = checks.random_seed(seed) + _SAMPLE_STREAM
    X, points = space.place(_shared_sample(space.points, problem.n_var, size, stream))
    f = _values(problem, X)
    if given is not None:
        worst = _values(problem, given.copy()).max()
        if not problem.has_constraints() and f.min() < worst - _slack(f, worst):
            message = "sampled points are better than the given optima; pass the global optima"
            warnings.warn(message, stacklevel=3)
        return Landscape(points, f, _all_forms(problem, space, space.to_unit(given))), "given"
    if optima is not None:
        best = points.X[[np.argmin(f)]]
        return Landscape(points, f, _all_forms(problem, space, best)), "best"
    if isinstance(problem, MultiObjectiveICOP):
        return Landscape(points, f, Pieces(space.to_unit(problem.pieces))), "known"
    if (stated := _verified_optima(problem, space, f)) is None:
        return Landscape(points, f, None), "unknown"
    return Landscape(points, f, _all_forms(problem, space, space.to_unit(stated))), "known"


@lru_cache(maxsize=4)
def _shared_sample(kind: type[Points], n_var: int, size: int, seed: int) -> Points:
    """Kept, so that a suite's problems share the cost of its dispersion."""
    return kind.draw_in_parts(n_var, size, seed)


def _all_forms(problem: Problem, space: Space, optima: np.ndarray) -> np.ndarray:
    """The optima, with their other forms that prove to be as good. Those need no scaling."""
    found = [optima]
    tried: set[bytes] = set()
    for x in () if problem.has_constraints() else optima:
        if x.tobytes() not in tried and len(forms := space.other_forms(x)):
            tried.update(form.tobytes() for form in forms)
            f = _values(problem, np.vstack([x, forms]))
            found.append(forms[np.isclose(f[1:], f[0], rtol=_ROUNDED_VALUE, atol=0)])
    return np.vstack(found)


def _slack(f: np.ndarray, least: float) -> float:
    return float(_ROUNDED_OPTIMUM * abs(np.median(f) - least) + _ROUNDED_VALUE * abs(least))


def _values(problem: Problem, X: np.ndarray) -> np.ndarray:
    if isinstance(problem, MultiObjectiveICOP):
        f = problem.excess(X)
    else:
        out = problem.evaluate(X, return_values_of=VALUES, return_as_dictionary=True)
        f = np.ascontiguousarray(out["F"][:, 0])
    if not np.isfinite(f).all():
        raise ValueError(
            f"{problem.name()} gave NaN or infinity at {np.sum(~np.isfinite(f))} of {len(f)} "
            "points; the measures need a finite objective all over the space"
        )
    return f


def _verified_optima(problem: Problem, space: Space, f: np.ndarray) -> np.ndarray | None:
    points, value = stated_points(problem), stated_value(problem)
    if points is None:
        return None
    remedy = "correct the problem, or pass the true optima as optima="
    if not space.homogeneous and Permutations(problem.n_var).holds(points).all():
        remedy += '. If it takes permutations, give it the attribute space = "permutation"'
    if not space.roughly_holds(points):
        raise WrongOptimum(
            f"the stated optimum of {problem.name()} lies outside its space; {remedy}"
        )
    there = _values(problem, space.typed(points))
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
