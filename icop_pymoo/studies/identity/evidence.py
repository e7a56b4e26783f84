"""Whether a problem still behaves as it did, judged by evaluating a few points again.

That sees what its settings do not show: files, the environment, a server.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np

from ..._workers.isolation import isolated
from ..._workers.pickling import CannotPickle, Packer
from ...problems.evaluation import VALUES
from ...running import points
from ...running.budget import run_on_budget
from ...running.metering.meter import Meter
from ...running.metering.score import copied, values_of
from ...running.pair import Pair
from ...running.trace import Trace
from ...spaces.registry import space_of
from .fingerprints.description import describe

REPLAYED = 5  # the evaluations of a run that are made again
_SEED = 1  # any fixed one
_RANDOM_POINTS = 3  # few, since an evaluation may be dear
# The shares by which rounding may move a value: some hundred units of float32's last place, and
# what a long computation in float64 may gather.
_SINGLE_ROUNDING, _DOUBLE_ROUNDING = 1e-5, 1e-10
_COARSE = 2**-6  # Multiples of this, such as 3 or 0.25, fit a float32 however they were computed.
_NOISE_FACTOR = 50  # A value has changed if it moved this much further than noise was seen to.


class Evidence(NamedTuple):
    """A few points, and a row of F, G and H for each.

    `seeded` says that the problem draws random numbers, and that these are its values under a
    fixed seed.
    """

    points: list[bytes]
    values: np.ndarray
    seeded: bool

    @classmethod
    def of_run(cls, pair: Pair, meter: Meter) -> Self | None:
        """From a run's first evaluations and its best. Only a noisy problem is evaluated again."""
        first, best = meter.first_evaluations, meter.score.best
        examples = [*first, best] if first and best else first  # A compiled run has none.
        encoded = [x for each in examples if (x := points.encode(each.x)) is not None]
        if not encoded or len(encoded) < len(examples):
            return None
        if meter.drew_random:
            return cls(encoded, _evaluate(pair, encoded, _SEED), True)
        return cls(encoded, np.array([each.values for each in examples]), False)

    @classmethod
    def of_random_points(cls, pair: Pair) -> Self:
        """From a few new evaluations."""
        X = space_of(pair.problem).sample(_RANDOM_POINTS, np.random.default_rng(0))
        encoded = [x for point in X if (x := points.encode(point)) is not None]
        return cls(encoded, _evaluate(pair, encoded, _SEED), True)

    def to_json(self) -> str:
        """As the store keeps it."""
        return json.dumps([[x.hex() for x in self.points], self.values.tolist(), self.seeded])

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`."""
        encoded, values, seeded = json.loads(text)
        return cls([bytes.fromhex(x) for x in encoded], np.array(values, dtype=float), seeded)

    def contradiction(self, pair: Pair) -> str | None:
        """How the problem now differs on these points, in words; None if it does not."""
        now = _evaluate(pair, self.points, _SEED)
        if now.shape != self.values.shape:
            return "it has other constraints"
        if not _moved(self.values, now).any():
            return None
        # Noise that no seed fixes, or that the first batches did not show, is no change. Nor is
        # what depends on the rest of the batch.
        if self.seeded:
            again = _evaluate(pair, self.points, _SEED)
        else:
            alone = [_evaluate(pair, [x], _SEED + i) for i, x in enumerate(self.points, 1)]
            again = np.concatenate(alone)
        return _change(self.values, now, _noise(now, again), pair.problem.n_obj)


def landmarks(pair: Pair) -> str:
    """As JSON, a problem's values at three points that depend only on its space.

    Two files compare a problem by them. They are taken twice, to show noise that no seed fixes;
    and on a copy if there can be one, lest the problem's log hold them.
    """

    def taken(pair: Pair) -> str:
        first, second = Evidence.of_random_points(pair), Evidence.of_random_points(pair)
        return json.dumps([first.to_json(), _noise(first.values, second.values).tolist()])

    with suppress(CannotPickle), Packer().pack(pair.problem).opened() as (copy,):
        copy.callback = None
        return taken(pair._replace(problem=copy, problem_generators=describe(copy).generators))
    return taken(pair)


def landmarks_change(old: str, new: str, n_obj: int) -> str | None:
    """How two problems' `landmarks` differ, in words; None if they do not, or do not compare."""
    (first, first_noise), (second, second_noise) = json.loads(old), json.loads(new)
    a, b = Evidence.from_json(first), Evidence.from_json(second)
    if a.points != b.points or a.values.shape != b.values.shape or not a.points:
        return None
    return _change(a.values, b.values, np.maximum(first_noise, second_noise), n_obj)


def _noise(values: np.ndarray, again: np.ndarray) -> np.ndarray:
    """How far each column has moved in a second evaluation."""
    with np.errstate(invalid="ignore"):
        moves = np.where(_moved(values, again), abs(again - values), 0.0)
    return np.nan_to_num(moves, nan=np.inf).max(axis=0)


def _change(old: np.ndarray, new: np.ndarray, noise: np.ndarray, n_obj: int) -> str | None:
    with np.errstate(invalid="ignore"):
        moved = _moved(old, new) & ~(abs(new - old) / _NOISE_FACTOR <= noise)
    if not moved.any():
        return None
    row, column = np.argwhere(moved)[0]
    what = "F" if column < n_obj else "a constraint"
    return f"{what} was {old[row, column]:.12g} at a point where it is now {new[row, column]:.12g}"


def replay(
    pair: Pair, budget: int, seed: int, target: float | None, course: np.ndarray
) -> str | None:
    """How the start of a stored run now differs, in words; None if it does not.

    This serves where no points were stored. `course` has a row for each improvement, with its
    evaluation and F. It has only feasible values, so the replay goes on to the first of them.
    """
    length = int(max(REPLAYED, course[0, 0]))
    stored = course[course[:, 0] <= length]

    def start(**how: Any) -> tuple[np.ndarray, bool]:
        how |= {"generators": pair.generators, "watch": True}
        meter = run_on_budget(pair.problem, pair.algorithm, budget, seed, target, **how)
        table = np.column_stack(meter.score.archive or Trace.of(meter.score.improvements))
        return table[table[:, 0] <= length], meter.drew_random

    now, drew_random = start(cut_at=length)
    if _alike(stored, now) or not _alike(now, start(cut_at=length)[0]):
        return None  # It is the same, or no seed fixes it and so only its settings can tell.
    if drew_random:  # Its noise may depend on the size of the batch.
        now = start(after_step=lambda _, meter: meter.spent >= length)[0]
        if _alike(stored, now):
            return None
    return f"a run that had reached {_last(stored)} now reaches {_last(now)}"


def _last(course: np.ndarray) -> str:
    if not len(course):
        return "nothing feasible"
    evaluation, *F = course[-1]
    return f"{', '.join(f'{f:.12g}' for f in F)} at evaluation {evaluation:.0f}"


def _evaluate(pair: Pair, encoded: Sequence[bytes], seed: int) -> np.ndarray:
    X = np.array([points.decode(x) for x in encoded])
    with isolated(seed, pair.problem_generators):
        out = pair.problem.evaluate(copied(X), return_values_of=VALUES, return_as_dictionary=True)
    return np.array([values_of(out, row) for row in range(len(X))], dtype=float)


def _alike(old: np.ndarray, new: np.ndarray) -> bool:
    if not np.array_equal(old[:, 0], new[:, 0]):
        return False
    return not len(old) or not _moved(old[:, 1:], new[:, 1:]).any()


def _looks_like_float32(values: np.ndarray) -> np.ndarray:
    """Whether each column seems to have been computed in single precision."""
    with np.errstate(over="ignore"):
        fits = (values == values.astype(np.float32)).all(axis=0)
    return fits & (values % _COARSE != 0).any(axis=0)


def _moved(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Which values differ by more than the rounding of another machine or size of batch.

    A value near zero may be what is left of larger ones, so it is judged by its column's size.
    """
    size = np.nan_to_num(abs(old), nan=0.0, posinf=0.0)
    share = np.where(_looks_like_float32(size), _SINGLE_ROUNDING, _DOUBLE_ROUNDING)
    slack = share * np.maximum(size, np.median(size.clip(max=1.0), axis=0))
    with np.errstate(invalid="ignore", over="ignore"):
        return ~((abs(new - old) <= slack) | (new == old) | (np.isnan(new) & np.isnan(old)))
