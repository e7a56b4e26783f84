"""The compact GA on a function of unitation, as a Markov chain.

Positions are interchangeable, so a state is a sorted tuple: the level of each frequency.
"""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from ..algorithms.bits.cga import CompactGA
from ..problems.bits.unitation import Unitation
from ._absorb import Chain
from .bounds import ones_distribution

MAX_STATES = 3000  # Solving the chain takes a time that grows with their cube.
MAX_OUTCOMES = 3_000_000  # of an iteration, summed over the states
_MAX_BITS = 100  # The table of who wins has (n + 1)**3 entries.
_SAME_LEVEL = 1e-11  # Frequencies this close differ only by the rounding of their steps.


def cga_chain(problem: Unitation, algorithm: CompactGA) -> Chain:
    """The chain of the states that can be reached."""
    n, fitness = problem.n_var, problem.values
    first = algorithm.start_for(n)
    first = np.where(problem.mask, 1 - first, first)  # The borders are symmetric.
    levels, up, down, start = _levels(first, 1 / algorithm.mu_for(n), algorithm.border_for(n))

    # With a ones in x1 alone, b in x2 alone and c in both: who wins, if neither is optimal?
    a, b, c = np.indices((n + 1,) * 3)
    f1, f2 = fitness[np.minimum(a + c, n)], fitness[np.minimum(b + c, n)]
    missed = np.maximum(f1, f2) < fitness.max()
    wins = [missed & (f1 >= f2), missed & (f1 < f2)]

    states, index = [start], {start: 0}
    rows, hits = [], []
    for state in states:  # The list grows as new states turn up.
        ones, chances, moved = _outcomes(state, levels, up, down)
        row: dict[int, float] = {}
        for won, after in zip(wins, moved, strict=True):
            targets, where = _distinct(np.sort(after, axis=1))
            totals = np.bincount(where, (chances * won[*ones.T]).sum(axis=1))
            for target, total in zip(targets, totals, strict=True):
                if total > 0:
                    if (column := index.setdefault(target, len(states))) == len(states):
                        states.append(target)
                    row[column] = row.get(column, 0.0) + total
        rows.append(row)
        hits.append(ones_distribution(levels[list(state)])[fitness == fitness.max()].sum())
    transitions = np.zeros((len(states), len(states)))
    for i, row in enumerate(rows):
        transitions[i, list(row)] = list(row.values())
    q = np.array(hits)  # the chance that one sample is optimal
    return Chain(transitions, q * (2 - q), 2 - q, np.eye(1, len(states))[0], 0.0)


def _levels(
    first: np.ndarray, step: float, border: float
) -> tuple[np.ndarray, list[int], list[int], tuple[int, ...]]:
    """The values that a frequency can take, where a step up or down leads, and the first state."""
    n = len(first)
    values: list[float] = []

    def level(f: float) -> int:
        if f < border + _SAME_LEVEL:
            f = border
        elif f > 1 - border - _SAME_LEVEL:
            f = 1 - border
        for i, known in enumerate(values):
            if abs(known - f) < min(_SAME_LEVEL, step / 2):
                return i
        values.append(f)
        _check_size(n, len(values))
        return len(values) - 1

    start = tuple(sorted(map(level, first.tolist())))
    up, down = [], []
    for f in values:  # This list grows too.
        up.append(level(f + step))
        down.append(level(f - step))
    return np.array(values), up, down, start


def _check_size(n: int, n_levels: int) -> None:
    states, outcomes = math.comb(n + n_levels - 1, n), math.comb(n + 3 * n_levels - 1, n)
    if states > MAX_STATES or outcomes > MAX_OUTCOMES or n > _MAX_BITS:
        raise ValueError(
            f"the cGA's Markov chain is too large: the limits are {MAX_STATES:,} states and "
            f"{MAX_OUTCOMES:,} transitions. Use a smaller n or a smaller, well-behaved mu, or "
            "simulate with compare"
        )


def _outcomes(
    state: tuple[int, ...], levels: np.ndarray, up: list[int], down: list[int]
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Every way in which the two samples can differ, one per row.

    Returns the ones that each sample has alone, the chance of that for each number of shared ones,
    and the levels afterwards if x1 wins and if x2 does.
    """
    n = len(state)
    ones, chances = np.zeros((1, 2), int), np.eye(1, n + 1)
    moved = [np.zeros((1, 0), np.int16)] * 2
    for level, count in Counter(state).items():
        pairs, table = _group(float(levels[level]), count)
        old, new = np.indices((len(ones), len(pairs))).reshape(2, -1)
        ones, before, chances = ones[old] + pairs[new], chances[old], np.zeros((len(old), n + 1))
        for shared in range(count + 1):
            chances[:, shared:] += before[:, : n + 1 - shared] * table[new, shared, None]
        for winner in (0, 1):
            counts = [(p[winner], p[1 - winner], count - p.sum()) for p in pairs]
            after = np.array([np.repeat([up[level], down[level], level], c) for c in counts])
            moved[winner] = np.hstack([moved[winner][old], after[new]])
    return ones, chances, moved


@lru_cache(maxsize=1024)
def _group(f: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The multinomial law of (x1 alone, x2 alone) and of shared ones, on positions of one level."""
    pairs = [(a, b) for a in range(count + 1) for b in range(count + 1 - a)]
    table = np.zeros((len(pairs), count + 1))
    for row, (a, b) in enumerate(pairs):
        for c in range((rest := count - a - b) + 1):
            ways = math.comb(count, a) * math.comb(count - a, b) * math.comb(rest, c)
            table[row, c] = ways * f ** (a + b + 2 * c) * (1 - f) ** (a + b + 2 * (rest - c))
    return np.array(pairs), table


def _distinct(rows: np.ndarray) -> tuple[list[tuple[int, ...]], np.ndarray]:
    packed = np.ascontiguousarray(rows, np.int16).view(f"V{2 * rows.shape[1]}").ravel()
    _, first, where = np.unique(packed, return_index=True, return_inverse=True)
    return list(map(tuple, rows[first].tolist())), where
