"""The ECDF of runtimes, with or without COCO's simulated restarts."""

import math

import numpy as np
import pandas as pd

from .metrics import Runtimes
from .pools import pools
from .records import ProblemRecord
from .tables import Analysis, study_of

_GRID = 300  # points of the curve: enough for a plot
_SIMULATED = 1000  # runs for each target, or the next multiple of the real ones
_INT64_LIMIT = 2.0**62  # a float that surely fits
_HORIZON = 100  # budgets, up to which restarts are followed


def ecdf(
    results: Analysis, problem: str | None, per_dimension: bool, restarts: bool
) -> pd.DataFrame:
    """See `Results.ecdf`."""
    study = study_of(results)
    records = study.problems
    names = list(records) if problem is None else [problem]
    targets = {name: results.targets(name) for name in names}
    shown = [a for a in results.algorithms if problem is None or study.runs_of(problem, a)]
    names = [p for p in names if all(study.runs_of(p, a) for a in shown)]
    if not (names and shown):
        raise ValueError("no problem has runs of every algorithm yet; name one that has runs")
    unit = {name: records[name].n_var if per_dimension else 1 for name in names}
    ends = [records[name].budget / unit[name] for name in names]
    grid = np.geomspace(1 / max(unit.values()), max(ends) * (_HORIZON if restarts else 1), _GRID)
    if per_dimension:
        grid = np.union1d(grid, ends)
    else:
        grid = np.union1d(grid.clip(max=_INT64_LIMIT).round(), ends).astype(np.int64)
    shares = {algorithm: np.zeros(len(grid)) for algorithm in shown}
    for members in _sharing_restarts(records, names) if restarts else [[name] for name in names]:
        for algorithm, share in shares.items():
            runs = Runtimes.pooled(study.runtimes(p, algorithm, targets[p]) for p in members)
            times = simulated_restarts(runs) if restarts else runs.times
            ordered = np.sort(times, axis=None) / unit[members[0]]
            reached = np.searchsorted(ordered, grid, side="right")
            share += reached / len(ordered) * len(members) / len(names)
    index = pd.Index(grid, name="evaluations / dimension" if per_dimension else "evaluations")
    return pd.DataFrame(shares, index)


def _sharing_restarts(records: dict[str, ProblemRecord], names: list[str]) -> list[list[str]]:
    """As in COCO, a restart on BBOB may be a run on any instance. Other targets do not match."""
    bbob = [name for name in names if records[name].bbob and records[name].targets]
    others = [[name] for name in sorted(set(names) - set(bbob))]
    return [pool.problems for pool in pools(records, bbob)] + others


def simulated_restarts(runs: Runtimes) -> np.ndarray:
    """Runtimes when each run that misses a target is followed by random ones, until one hits.

    This is the method of Hansen et al. (2016), and their mean is the ERT. Each real run comes first
    equally often, so without a miss nothing is random.
    """
    rng, n_runs = np.random.default_rng(0), len(runs.times)
    first = np.tile(np.arange(n_runs), math.ceil(_SIMULATED / n_runs))
    simulated = runs.times[first]
    for times, total in zip(runs.times.T, simulated.T, strict=True):
        hit = np.isfinite(times)
        if hit.any() and not hit.all():
            missed = ~hit[first]
            lengths, counts = np.unique(runs.lengths[~hit], return_counts=True)
            more_misses = rng.geometric(hit.mean(), missed.sum()) - 1
            lost = rng.multinomial(more_misses, counts / counts.sum()) @ lengths
            total[missed] = (
                runs.lengths[first[missed]] + lost + rng.choice(times[hit], missed.sum())
            )
    return simulated
