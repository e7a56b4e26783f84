"""A copy, and how far to trust it."""

import json
import math
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

import numpy as np

from .._util import checks
from .._workers.isolation import random_stream
from ..analysis.words import count, listing
from ..problems.icop.fitted import FittedICOP
from ..studies.identity.fingerprints.description import digest
from ..suites.suite import Suite
from .fitting.ranks import rank_correlation
from .probing.lines import Lines
from .samples import Samples
from .variants import variants_of

MAX_VARIANTS = 1000
# The least agreement for each judgement, at the lower end of its interval.
_JUDGEMENTS = {
    0.9: "The copy follows the original's trend closely.",
    0.6: "The copy follows the original's trend roughly, so take a ranking on it as a first guess.",
    0.2: "The copy has only a weak trend in common with the original, so trust it little.",
    -math.inf: "No trend was found, so do not choose an optimiser on this copy alone.",
}


@dataclass(frozen=True, eq=False)
class Lookalike:
    """What `fit_icop` and `lookalike` give.

    Attributes:
        problem: The copy, in the original's box and units. Its optimum is exactly known, and is
            its own: it is no estimate of the original's.
        agreement: Spearman's rank correlation of copy and original, on points that played no part
            in fitting or choosing. It is NaN if either is flat there.
        message: How far to trust the copy, and what was left out, in words.
        n_eval: The evaluations that it rests on, failed ones included.
        X: Their points, one per row.
        f: Their values, to be minimised: with `maximise`, the given ones negated.
        held_out: The rows of X on which `agreement` was taken.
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

    @classmethod
    def judged(
        cls,
        problem: FittedICOP,
        samples: Samples,
        held_out: np.ndarray,
        lines: Lines | None,
        seed: int,
        maximised: bool = False,
    ) -> Self:
        """Compare the copy with the distinct points of these indices, which it has not seen."""
        rows = samples.rows[held_out]
        values = problem.evaluate(samples.X[rows])[:, 0]
        agreement = (
            rank_correlation(values, samples.values[held_out]) if len(rows) > 3 else math.nan
        )
        sentences = [
            *_on_the_trend(agreement, len(rows)),
            _on_ruggedness(problem, lines),
            *_on_the_samples(samples),
        ]
        if maximised:
            sentences.append("It is a copy of the objective negated, since pymoo minimises.")
        sentences.append("Its optimum is its own, and says nothing certain of the original's.")
        message = " ".join(sentences)
        problem.function = f"lookalike-{digest(json.dumps(problem.settings()))[1:9]}"
        problem.instance = 0
        problem.origin = {"seed": seed, "n_eval": len(samples.f), "message": message}
        return cls(problem, agreement, message, len(samples.f), samples.X, samples.f, rows, seed)

    def variants(self, n: int) -> Suite:
        """`n` problems of the copy's character, each with its optimum and decoys elsewhere.

        They keep its box, values, conditioning and ripples. They and the copy are instances of one
        function, and so one block in a study. A larger `n` gives the same first ones.
        """
        n = checks.integer("n", n, 1, MAX_VARIANTS)
        rng = np.random.default_rng(random_stream(self.seed, "variants"))
        problems, function = {}, self.problem.function
        for instance, problem in enumerate(islice(variants_of(self.problem, rng), n), 1):
            problem.function, problem.instance = function, instance
            problem.origin = {"variant_of": function, "seed": self.seed}
            problems[f"{function}-{instance:02}"] = problem
        return Suite(problems)


def _on_the_trend(agreement: float, n_points: int) -> list[str]:
    points = count(n_points, "held-out point")
    if math.isnan(agreement):
        return [_JUDGEMENTS[-math.inf], f"The {points} are too few, or too alike, to rank."]
    # Fisher's z, with the variance of Bonett and Wright (Psychometrika, 2000)
    z = math.atanh(np.clip(agreement, -1 + 1 / n_points**3, 1 - 1 / n_points**3))
    margin = 1.96 * math.sqrt((1 + agreement**2 / 2) / (n_points - 3))
    low, high = min(math.tanh(z - margin), agreement), max(math.tanh(z + margin), agreement)
    return [
        next(words for least, words in _JUDGEMENTS.items() if low >= least),
        f"On {points} their rank correlation is {agreement:.3f} (95%: {low:.3f} to {high:.3f}).",
    ]


def _on_ruggedness(problem: FittedICOP, lines: Lines | None) -> str:
    if lines is None:
        has = (
            "has ripples, for what its trend leaves unexplained"
            if problem.ruggedness
            else "is smooth"
        )
        return (
            f"The copy {has}; but scattered points cannot show whether the original is smooth, so "
            "local searches may rank quite differently there. `lookalike` probes for that."
        )
    if lines.rugged:
        return "Lines near the best point were rugged, so the copy has ripples that are as rough."
    if lines.kinked:
        ridged = min(problem.settings()["exponents"]) < 1
        has = "so the copy has a sharp ridge" if ridged else "which the copy does not share"
        return f"Lines near the best point showed a kink, such as a penalty makes, {has}."
    return "Lines near the best point were smooth, so the copy has no ripples."


def _on_the_samples(samples: Samples) -> list[str]:
    sentences = []
    if failed := samples.n_failed:
        verb = "was" if failed == 1 else "were"
        sentences.append(
            f"{count(failed, 'failed evaluation')} of {len(samples.f):,} {verb} left out, and the "
            "copy fails nowhere."
        )
    if repeated := samples.n_repeated:
        sentences.append(f"Repeats of a point were averaged, in {count(repeated, 'row')}.")
    if shared := _sharing_a_far_value(samples.values):
        sentences.append(
            f"{shared:,} points share a value far worse than all others, which is copied as a "
            "penalty."
        )
    if constant := [name for name, on in zip(samples.names, samples.varies, strict=True) if not on]:
        sentences.append(f"The copy ignores {listing(constant)}, which never changed.")
    return sentences


def _sharing_a_far_value(f: np.ndarray) -> int:
    """How many have the highest value, if they are several and it is beyond twice the range."""
    values, counts = np.unique(f, return_counts=True)
    far = len(values) > 2 and values[-1] - values[-2] > values[-2] - values[0]
    return int(counts[-1]) if far and counts[-1] > 1 else 0
