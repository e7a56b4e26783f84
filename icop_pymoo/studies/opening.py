"""Whether an algorithm still behaves as it did, judged by the opening of one of its runs.

The algorithm is given the recorded values, and must ask for the same points. The problem is not
evaluated.
"""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from pymoo.core.problem import Problem

from ..problems.evaluation import VALUES
from ..running.budget import Outcome, run_on_budget
from ..running.meter import Batch, BudgetSpent
from ..running.pair import Pair
from ..running.proxy import Proxy
from ..running.run import versions_with
from ..spaces.registry import SPACES, space_of

_ROUNDING = 1e-9
_SIZES = ("n_var", "n_obj", "n_ieq_constr", "n_eq_constr")


class Opening(NamedTuple):
    """The first few batches of a run.

    Attributes:
        seed: The run's.
        versions: Of the libraries, which may be the cause of a change.
        digests: For each batch, its size, a weighted sum of its points, and their total size.
        values: For each batch, F, G and H.
        shape: The problem's sizes, bounds and space. Older files lack it.
    """

    seed: int
    versions: str
    digests: list[list[float]]
    values: list[dict[str, Any]]
    shape: dict[str, Any] | None = None

    @classmethod
    def of_run(cls, problem: Problem, outcome: Outcome, seed: int, versions: str) -> Self | None:
        """None if the algorithm may have depended on more than F, G and H."""
        batches = outcome.first_batches
        plain = all(X.dtype.kind in "biuf" and out.keys() <= {*VALUES} for X, out in batches)
        if outcome.drew_random or not (batches and plain):
            return None
        values = [{name: out[name].tolist() for name in out} for _, out in batches]
        shape: dict[str, Any] = {name: int(getattr(problem, name)) for name in _SIZES}
        shape |= {name: np.asarray(getattr(problem, name)).tolist() for name in ("xl", "xu")}
        shape["space"] = space_of(problem).name
        return cls(seed, versions, _digests(batches), values, shape)

    def to_json(self) -> str:
        """As the store keeps it."""
        return json.dumps(self)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`."""
        return cls(*json.loads(text))

    def contradiction(self, pair: Pair, budget: int, target: float | None) -> str | None:
        """How the algorithm now differs, in words; None if it does not, or no seed fixes it."""
        now = self._replay(pair, budget, target)
        step = _first_difference(self.digests, now)
        if step is None or _first_difference(now, self._replay(pair, budget, target)) is not None:
            return None
        old = json.loads(self.versions)
        new = json.loads(versions_with(tuple(old)))
        upgrades = [
            f"{k} was {old[k]} and is now {new[k]}" for k in old if old[k] != new.get(k, old[k])
        ]
        since = f" ({'; '.join(upgrades)})" if upgrades else ""
        return f"given the same values, it asks for other points in step {step + 1} of a run{since}"

    def contradiction_elsewhere(self, pair: Pair, budget: int, target: float | None) -> str | None:
        """The same, where the pair has another problem than the one that was recorded."""
        assert self.shape is not None
        bounds = {
            k: None if self.shape[k] is None else np.array(self.shape[k]) for k in ("xl", "xu")
        }
        stand_in = Problem(**self.shape | bounds, vtype=SPACES[self.shape["space"]].dtype)
        return self.contradiction(pair._replace(problem=stand_in), budget, target)

    def _replay(self, pair: Pair, budget: int, target: float | None) -> list[list[float]]:
        recorded = _Recorded(pair.problem, self.values)
        run_on_budget(
            recorded, pair.algorithm, budget, self.seed, target, generators=pair.generators
        )
        return _digests(recorded.asked)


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


def _digests(batches: Iterable[Batch]) -> list[list[float]]:
    flat = [np.nan_to_num(X.astype(float).ravel()).clip(-1e150, 1e150) for X, _ in batches]
    return [[len(x), float(x @ np.cos(np.arange(len(x)))), float(abs(x).sum())] for x in flat]


def _first_difference(old: list[list[float]], new: list[list[float]]) -> int | None:
    for step, (a, b) in enumerate(zip(old, new, strict=False)):
        (old_length, old_sum, magnitude), (new_length, new_sum, _) = a, b
        if old_length != new_length or abs(old_sum - new_sum) > _ROUNDING * magnitude:
            return step
    return None if len(old) == len(new) else min(len(old), len(new))
