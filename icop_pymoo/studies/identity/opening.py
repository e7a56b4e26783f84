"""Whether an algorithm still behaves as it did, judged by the opening of one of its runs.

The algorithm is given the recorded values, and must ask for the same points. The problem is not
evaluated.
"""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from pymoo.core.problem import Problem

from ..._workers.pickling import Packer
from ...problems.evaluation import VALUES
from ...running.budget import run_on_budget
from ...running.metering.meter import Batch, BudgetSpent, Meter, is_whole_opening
from ...running.metering.proxy import Proxy
from ...running.pair import Pair
from ...running.record import Run
from ...running.run import versions
from ...running.trace import HUGE
from ...spaces.base import Space
from ...spaces.registry import space_of
from .fingerprints.description import describe

_ROUNDING = 1e-9  # of the size of a batch's points: what another machine's arithmetic may change
_TEST_VARIABLES, _TEST_BUDGET = 6, 1000  # of the problem on which a signature is taken

Digests = list[list[float]]


class Opening(NamedTuple):
    """The first few batches of a run. The store keeps it as JSON."""

    seed: int
    versions: str  # of the libraries, which may be the cause of a change
    digests: Digests  # for each batch, its size, a weighted sum of its points, and their total size
    values: list[dict[str, Any]]  # for each batch, F, G and H

    @classmethod
    def of_run(cls, meter: Meter, run: Run) -> Self | None:
        """None if the algorithm may have depended on more than F, G and H."""
        batches = meter.first_batches
        plain = all(X.dtype.kind in "biuf" and out.keys() <= {*VALUES} for X, out in batches)
        if meter.drew_random or not (batches and plain):
            return None
        values = [{name: out[name].tolist() for name in out} for _, out in batches]
        assert run.seed is not None
        return cls(run.seed, run.versions, _digests(batches), values)

    def contradiction(self, pair: Pair, budget: int, target: float | None) -> str | None:
        """How the algorithm now differs, in words; None if it does not, or no seed fixes it."""
        now = self._replay(pair, budget, target)
        step = first_difference(self.digests, now)
        if step is None or first_difference(now, self._replay(pair, budget, target)) is not None:
            return None
        old = json.loads(self.versions)
        new = json.loads(versions(tuple(old)))
        upgrades = [
            f"{k} was {old[k]} and is now {new[k]}" for k in old if old[k] != new.get(k, old[k])
        ]
        since = f" ({'; '.join(upgrades)})" if upgrades else ""
        return f"given the same values, it asks for other points in step {step + 1} of a run{since}"

    def _replay(self, pair: Pair, budget: int, target: float | None) -> Digests:
        recorded = _Recorded(pair.problem, self.values)
        run_on_budget(
            recorded, pair.algorithm, budget, self.seed, target, generators=pair.generators
        )
        return _digests(recorded.asked)


def signature(pair: Pair) -> Digests | None:
    """The points that a copy of the algorithm first asks for on a fixed problem of this space.

    Studies that share no problem compare an algorithm by it. None if no seed fixes those points.
    """
    space, n_obj = type(space_of(pair.problem)), pair.problem.n_obj

    def taken() -> Digests:
        problem = _TestProblem(space, n_obj)
        with Packer().pack(pair.algorithm).opened() as (copy,):
            run_on_budget(problem, copy, _TEST_BUDGET, 1, generators=describe(copy).generators)
        return _digests(problem.asked)

    first = taken()
    return first if first_difference(first, taken()) is None else None


class _TestProblem(Problem):
    """A bowl for each objective, which ends the run once it has seen an opening."""

    def __init__(self, space: type[Space], n_obj: int) -> None:
        xu = 1 if space.dtype is bool else _TEST_VARIABLES - 1
        super().__init__(n_var=_TEST_VARIABLES, n_obj=n_obj, xl=0, xu=xu, vtype=space.dtype)
        self.space = space.name
        self.asked: list[Batch] = []

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.asked.append(Batch(X, {}))
        if is_whole_opening(len(self.asked), sum(len(batch.X) for batch in self.asked)):
            raise BudgetSpent
        centres = np.arange(self.n_obj)[:, None] + np.arange(self.n_var) / self.n_var
        out["F"] = ((X[:, None] - centres) ** 2).sum(axis=2)


class _Recorded(Proxy):
    """Has the problem's shape, and answers from the record for as long as that fits."""

    def __init__(self, problem: Problem, values: list[dict[str, Any]]) -> None:
        super().__init__(problem)
        self._values = values
        self.asked: list[Batch] = []

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> dict[str, np.ndarray]:
        out = {name: np.array(rows) for name, rows in self._values[len(self.asked)].items()}
        self.asked.append(Batch(X, out))
        if len(X) != len(out["F"]) or len(self.asked) == len(self._values):
            raise BudgetSpent
        return out


def _digests(batches: Iterable[Batch]) -> Digests:
    flat = [np.nan_to_num(X.astype(float).ravel()).clip(-HUGE, HUGE) for X, _ in batches]
    return [[len(x), float(x @ np.cos(np.arange(len(x)))), float(abs(x).sum())] for x in flat]


def first_difference(old: Digests, new: Digests) -> int | None:
    """The first step in which two openings differ by more than rounding."""
    for step, (a, b) in enumerate(zip(old, new, strict=False)):
        (old_length, old_sum, magnitude), (new_length, new_sum, _) = a, b
        if old_length != new_length or abs(old_sum - new_sum) > _ROUNDING * magnitude:
            return step
    return None if len(old) == len(new) else min(len(old), len(new))
