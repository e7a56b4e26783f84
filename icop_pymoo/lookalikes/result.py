"""A copy, and how far to trust it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, islice

import numpy as np

from .._util import checks
from .._workers.isolation import random_stream
from ..analysis.words import count, listing
from ..problems.icop.fitted import FittedICOP
from ..studies.identity.fingerprints.description import digest
from ..suites.suite import Suite
from .fitting.ranks import rank_correlation
from .probing.lines import Lines
from .probing.sampling import Roles
from .samples import Samples
from .variants import variants_of

MAX_VARIANTS = 1000
_Z_95 = 1.96  # the normal quantile for a 95% interval
# The least agreement for each judgement, at the lower end of its interval
_JUDGEMENTS = {
    0.9: "The copy follows the original's trend closely.",
    0.6: "The copy follows the original's trend roughly, so use it only for a first guess.",
    0.2: "Only a weak likeness to the original could be shown, so do not rely on this copy.",
    -math.inf: "No trend was found, so do not choose an optimiser on this copy alone.",
}


@dataclass(frozen=True, eq=False)
class Lookalike:
    """The result of `fit_icop` or `lookalike`: a copy of a problem, and how far to trust the copy.

    Attributes:
        problem: The copy, in the original's box and units. Its optimum is exactly known, but is no
            estimate of the original's optimum.
        agreement: Spearman's rank correlation between copy and original on the held-out points,
            which played no part in the fit. It is NaN if either is constant on those points.
        message: How far to trust the copy, and which samples were left out, in words.
        n_eval: The number of samples, failed evaluations included.
        X: The points of the samples, one per row.
        f: Their values, to be minimised. With `maximise`, these are the given values negated.
        held_out: The rows of X on which `agreement` was measured.
        seed: The random seed.
    """

    problem: FittedICOP = field(repr=False)
    agreement: float
    message: str
    n_eval: int
    X: np.ndarray = field(repr=False)
    f: np.ndarray = field(repr=False)
    held_out: np.ndarray = field(repr=False)
    seed: int

    def variants(self, n: int) -> Suite:
        """A suite of `n` problems like the copy, each with its optimum and decoys elsewhere.

        The variants keep the copy's box, values, conditioning and ripples. They and the copy are
        instances of one function, and so one block in a study. A larger `n` only adds variants.
        """
        n = checks.integer("n", n, 1, MAX_VARIANTS)
        rng = np.random.default_rng(random_stream(self.seed, "variants"))
        problems, function = {}, self.problem.function
        for instance, problem in enumerate(islice(variants_of(self.problem, rng), n), 1):
            problem.function, problem.instance = function, instance
            problem.origin = {"variant_of": function, "seed": self.seed}
            problems[f"{function}-{instance:02}"] = problem
        return Suite(problems)


def judged(problem: FittedICOP, samples: Samples, roles: Roles, seed: int) -> Lookalike:
    """Compare the copy with the points that were held out, and label it."""
    rows, f = samples.rows[roles.held_out], samples.values[roles.held_out]
    agreement = math.nan
    if len(rows) > 3:  # Fewer points give no interval.
        agreement = rank_correlation(problem.evaluate(samples.X[rows])[:, 0], f)
    trend, ruggedness = _on_the_trend(agreement, len(rows)), _on_ruggedness(problem, roles.lines)
    caution = "The copy's optimum is not an estimate of the original's, so take no design from it."
    message = " ".join([trend, ruggedness, *_on_the_samples(samples), caution])
    problem.function = f"lookalike-{digest(json.dumps(problem.settings()))[1:9]}"
    problem.instance = 0
    problem.origin = {"seed": seed, "n_eval": len(samples.f), "message": message}
    return Lookalike(problem, agreement, message, len(samples.f), samples.X, samples.f, rows, seed)


def _on_the_trend(agreement: float, n_points: int) -> str:
    points = f"{count(n_points, 'point')} held out from the fit"
    if math.isnan(agreement):
        return f"{_JUDGEMENTS[-math.inf]} The {points} are too few, or too alike, to test the copy."
    # Fisher's z, with the variance of Bonett and Wright (Psychometrika, 2000)
    z = math.atanh(np.clip(agreement, -1 + 1 / n_points**3, 1 - 1 / n_points**3))
    margin = _Z_95 * math.sqrt((1 + agreement**2 / 2) / (n_points - 3))
    low, high = min(math.tanh(z - margin), agreement), max(math.tanh(z + margin), agreement)
    judgement = next(words for least, words in _JUDGEMENTS.items() if low >= least)
    return (
        f"{judgement} On {points}, the rank correlation of copy and original is {agreement:.3f} "
        f"(95% interval: {low:.3f} to {high:.3f}; the judgement goes by the lower end)."
    )


def _on_ruggedness(problem: FittedICOP, lines: Lines | None) -> str:
    if lines is None:
        has = "has ripples on top of its trend" if problem.ruggedness else "is smooth"
        return (
            f"The copy {has}. Scattered points cannot show whether the original is smooth, so a "
            "local search may fare quite differently on the original. If you can still evaluate "
            "the original, `lookalike` with a large enough budget checks its smoothness."
        )
    found = "Along lines near the best point, the original"
    if lines.rugged:
        return f"{found} is rugged, so the copy has ripples that make it as rough."
    if lines.kinked:
        ridged = min(problem.settings()["exponents"]) < 1
        has = "so the copy has a sharp ridge" if ridged else "but the copy has none"
        return f"{found} has a kink (as a penalty would cause), {has}."
    return f"{found} is smooth, so the copy has no ripples."


def _on_the_samples(samples: Samples) -> Iterator[str]:
    if samples.n_failed:
        failed = f"{count(samples.n_failed, 'failed evaluation')} of {len(samples.f):,}"
        yield f"The fit left out {failed}, and the copy has a value even where the original fails."
    if repeats := len(samples.f) - samples.n_failed - len(samples.rows):
        yield f"The values of repeated points (in {count(repeats, 'row')}) were averaged."
    values, counts = np.unique(samples.values, return_counts=True)
    if len(values) > 2 and counts[-1] > 1 and values[-1] - values[-2] > values[-2] - values[0]:
        yield f"{counts[-1]:,} points share a far worse value, which the copy treats as a penalty."
    if constant := list(compress(samples.names, ~samples.varies)):
        yield f"The copy ignores {listing(constant)}, which never changed in the samples."
    if samples.sign < 0:
        yield "The copy's values are the objective's values negated, because pymoo minimises."
