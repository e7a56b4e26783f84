"""Comparing algorithms: on each problem with runs as samples, and across blocks of problems."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster.hierarchy import DisjointSet

from ..metrics import Standing
from ..records import ProblemRecord
from .rank_tests import friedman, holm, mann_whitney, wilcoxon

ALPHA = 0.05  # the level of every test
DECIMALS = 12  # to which means are rounded, so that equal ones tie whatever the order of the sum
_MANY_RUNS = 50  # with which the least p is already below 1e-28, so that more need not be counted

Ties = Mapping[str, float]  # by problem: how near two values are a tie


class PairTest(NamedTuple):
    """A Mann-Whitney test. `a12` is Vargha and Delaney's: the chance that a run of a beats b's."""

    a: str
    b: str
    a12: float
    p: float
    p_holm: float
    better: str | None
    enough_runs: bool


def pair_tests(
    standing: Standing, labels: np.ndarray, precision: float, time_precision: float = 0.0
) -> list[PairTest]:
    """The tests of all pairs of algorithms on one problem, corrected together."""
    pairs, raw = list(combinations(dict.fromkeys(labels), 2)), []
    for a, b in pairs:
        both = (labels == a) | (labels == b)
        rank = standing.among(both).ranks(precision, time_precision)
        first, second = rank[labels[both] == a], rank[labels[both] == b]
        n, m = len(first), len(second)
        a12 = (second.sum() - m * (m + 1) / 2) / (n * m)
        raw.append((a12, mann_whitney(first, second), least_p(n, m) * len(pairs) < ALPHA))
    tests, corrected = [], holm([p for _, p, _ in raw])
    for (a, b), (a12, p, enough), p_holm in zip(pairs, raw, corrected, strict=True):
        better = None if p_holm >= ALPHA or not enough else a if a12 > 0.5 else b
        tests.append(PairTest(a, b, a12, p, p_holm, better, enough))
    return tests


def per_problem(runs: pd.DataFrame, ties: Ties) -> pd.DataFrame:
    """Mann-Whitney tests of each pair of algorithms on each problem."""
    rows = [
        (problem, *test)
        for problem, own in runs.groupby("problem", sort=False)
        for test in pair_tests(Standing.of(own), own["algorithm"].to_numpy(), ties[problem])
    ]
    return pd.DataFrame(rows, columns=["problem", *PairTest._fields])


def least_p(n: int, m: int) -> float:
    """The p when all n runs of one algorithm beat all m of another; for many runs, a bound."""
    return 2 / math.comb(n + m, min(n, m, _MANY_RUNS))


def algorithm_ranks(runs: pd.DataFrame, rank: np.ndarray) -> dict[str, float]:
    """The algorithms' ranks on one problem, by the mean rank of their runs."""
    labels = runs["algorithm"].to_numpy()
    means = {label: rank[labels == label].mean() for label in dict.fromkeys(labels)}
    return dict(zip(means, stats.rankdata(list(means.values())), strict=True))


@dataclass(frozen=True)
class Overall:
    """The comparison across the problems on which every algorithm has runs.

    Attributes:
        ranks: Each algorithm's rank (1 is best) on each problem.
        blocks: Each problem's block. The instances and dimensions of one BBOB function share
            one, as do problems with the same `function`, or the same seeds. Any other has its own.
        units: What the tests count as one observation. These are the blocks; but if there is only
            one, they are its instances, and the tests hold for that function alone.
        friedman_p: Friedman's test that all algorithms are alike; NaN for fewer than three.
        pairs: Wilcoxon signed-rank tests on each unit's mean A12, with Holm's correction.
        enough_problems: Whether those tests could detect anything at all.
    """

    ranks: pd.DataFrame
    blocks: pd.Series
    units: pd.Series
    friedman_p: float
    pairs: pd.DataFrame
    enough_problems: bool

    @property
    def n_blocks(self) -> int:
        """The number of independent problems."""
        return self.blocks.nunique()

    @property
    def within_one_block(self) -> bool:
        """Whether the tests are across the instances of one function."""
        return self.n_blocks == 1 < self.units.nunique()

    @property
    def mean_ranks(self) -> pd.Series:
        """The algorithms, best first. Each unit weighs the same."""
        return self.mean_of(self.ranks).sort_values(kind="stable")

    def mean_of(self, table: pd.DataFrame) -> pd.Series:
        """The mean of each column of a table by problem, with each unit weighing the same."""
        return table.groupby(self.units.loc[table.index]).mean().mean()


def across_problems(
    runs: pd.DataFrame,
    tests: pd.DataFrame,
    algorithms: list[str],
    ties: Ties,
    records: Mapping[str, ProblemRecord],
) -> Overall:
    """`tests` is the table of `per_problem`."""
    ranks = {
        problem: algorithm_ranks(group, Standing.of(group).ranks(ties[problem]))
        for problem, group in runs.groupby("problem", sort=False)
        if group["algorithm"].nunique() == len(algorithms)
    }
    table = pd.DataFrame(list(ranks.values()), list(ranks), algorithms, dtype=float)
    compared = {problem: records[problem] for problem in ranks}
    block_of = pd.Series(_blocks(compared), table.index, dtype=object)
    units = block_of
    if block_of.nunique() == 1:
        units = pd.Series(_instances(compared), table.index, dtype=object)
    by_unit = table.groupby(units).mean().round(DECIMALS)
    testable = len(algorithms) > 2 and len(by_unit) > 1
    friedman_p = friedman(by_unit.to_numpy()) if testable else math.nan
    tests, rows = tests[tests["problem"].isin(ranks)], []
    for (a, b), group in tests.groupby(["a", "b"], sort=False):
        a12 = group["a12"].groupby(group["problem"].map(units)).mean().to_numpy()
        p, sign = wilcoxon((a12 - 0.5).round(DECIMALS))
        wins = (group["better"] == a).sum(), (group["better"] == b).sum()
        rows.append((a, b, a12.mean(), *wins, p, a if sign > 0 else b))
    pairs = pd.DataFrame(rows, columns=["a", "b", "mean_a12", "wins_a", "wins_b", "p", "better"])
    pairs.insert(6, "p_holm", holm(pairs["p"]))
    pairs["better"] = pairs["better"].where(pairs["p_holm"] < ALPHA, None)
    enough = len(by_unit) >= blocks_needed(len(algorithms))
    return Overall(table, block_of, units, friedman_p, pairs, enough)


def _blocks(records: Mapping[str, ProblemRecord]) -> dict[str, str]:
    """Each problem's block: those that share a function, or their seeds, are in one.

    They are not independent, and so count once. A block is named by its first problem's function,
    or else by that problem.
    """
    joined = DisjointSet(records)
    firsts: dict[tuple[str, str], str] = {}
    for name, record in records.items():
        for kind, shared in (("function", record.block), ("seeds", record.seeds)):
            if shared is not None:
                joined.merge(firsts.setdefault((kind, shared), name), name)
    labels: dict[str, str] = {}
    for name, record in records.items():
        if joined[name] not in labels:
            is_function = ("function", name) in firsts
            labels[joined[name]] = record.block or (f"the problem {name}" if is_function else name)
    return {name: labels[joined[name]] for name in records}


def _instances(records: Mapping[str, ProblemRecord]) -> dict[str, str]:
    """What is counted within one block: each set of seeds if it has several, else each problem."""
    by_seeds = {name: record.seeds or name for name, record in records.items()}
    return by_seeds if len(set(by_seeds.values())) > 1 else {name: name for name in records}


def blocks_needed(n_algorithms: int) -> int:
    """The fewest blocks on which winning them all is significant."""
    return math.floor(math.log2(max(math.comb(n_algorithms, 2), 1) / ALPHA)) + 2


def critical_difference(n_algorithms: int, n_blocks: int) -> float:
    """The gap in mean rank at which Nemenyi's test tells two algorithms apart (Demšar, 2006).

    Examples:
        >>> round(critical_difference(4, 14), 2)  # his example
        1.25
    """
    q = stats.studentized_range.ppf(1 - ALPHA, n_algorithms, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(n_algorithms * (n_algorithms + 1) / (6 * n_blocks)))
