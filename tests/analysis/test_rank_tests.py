"""The tests equal an enumeration, and reject a true hypothesis in at most 5% of cases."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from icop_pymoo.analysis.statistics import rank_tests
from icop_pymoo.analysis.statistics.rank_tests import friedman, holm, wilcoxon

TIED = st.lists(st.integers(0, 3), min_size=1, max_size=6)


def mann_whitney(a, b):
    ranks = stats.rankdata([*a, *b])
    return rank_tests.mann_whitney(ranks[: len(a)], ranks[len(a) :])


def two_sided(sums, observed):
    return min(
        1, 2 * np.mean(np.less_equal(sums, observed)), 2 * np.mean(np.greater_equal(sums, observed))
    )


@settings(max_examples=12)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_equals_statsmodels(p):
    assert np.allclose(holm(p), multipletests(p, method="holm")[1])


@given(TIED, TIED)
def test_mann_whitney_equals_an_enumeration(a, b):
    ranks = stats.rankdata(a + b)
    sums = [sum(chosen) for chosen in itertools.combinations(ranks, len(a))]
    assert mann_whitney(a, b) == pytest.approx(two_sided(sums, ranks[: len(a)].sum()))


@given(st.lists(st.integers(-3, 3), max_size=9))
def test_wilcoxon_equals_an_enumeration(differences):
    nonzero = np.array([d for d in differences if d])
    ranks = stats.rankdata(abs(nonzero))
    sums = [ranks @ signs for signs in itertools.product([0, 1], repeat=len(ranks))]
    p, _ = wilcoxon(np.array(differences))
    assert p == pytest.approx(two_sided(sums, ranks[nonzero > 0].sum()))


@pytest.mark.parametrize(("n", "method"), [(20, "exact"), (600, "asymptotic")])
def test_without_ties_they_equal_scipys(n, method):
    a, b = np.random.default_rng(1).normal(size=(2, n)) + np.array([[3 / n**0.5], [0]])
    assert mann_whitney(a, b) == pytest.approx(stats.mannwhitneyu(a, b, method=method)[1], 0.01)
    assert wilcoxon(a - b)[0] == pytest.approx(stats.wilcoxon(a - b, method=method)[1], 0.01)


@pytest.mark.parametrize(("n", "ones_a", "ones_b"), [(15, 9, 3), (600, 9, 2), (600, 330, 295)])
def test_on_two_values_mann_whitney_is_fishers_test_or_a_little_above(n, ones_a, ones_b):
    exact = stats.fisher_exact([[ones_a, n - ones_a], [ones_b, n - ones_b]])[1]
    p = mann_whitney(np.arange(n) < ones_a, np.arange(n) < ones_b)
    assert exact * (1 - 1e-9) <= p <= exact * 1.3


@pytest.mark.parametrize("n", [1, 3, 4, 6, 10, 15, 30])
def test_mann_whitney_keeps_its_level_on_every_two_valued_outcome(n):
    counts = np.arange(n + 1)
    rejected = np.array(
        [[mann_whitney(counts[1:] <= i, counts[1:] <= j) < 0.05 for i in counts] for j in counts]
    )
    for share in np.linspace(0.05, 0.95, 19):
        chance = stats.binom.pmf(counts, n, share)
        assert chance @ rejected @ chance <= 0.05


@pytest.mark.parametrize("n", [4, 6, 14, 16, 24, 51, 92])
def test_wilcoxon_keeps_its_level_with_one_run_on_each_problem(n):
    wins = np.arange(n + 1)
    p = np.array([wilcoxon(np.where(wins[1:] <= won, 0.5, -0.5))[0] for won in wins])
    assert stats.binom.pmf(wins, n, 0.5) @ (p < 0.05) <= 0.05
    assert p == pytest.approx([stats.binomtest(won, n).pvalue for won in wins])


@pytest.mark.parametrize(("row", "n"), [((1, 2, 3), 4), ((1, 2, 3), 5), ((0, 0, 1), 7)])
def test_friedman_keeps_its_level_on_every_arrangement(row, n):
    rows = sorted(set(itertools.permutations(row)))
    chance = stats.multinomial(n, np.full(len(rows), 1 / len(rows)))
    rate = sum(
        chance.pmf([table.count(each) for each in rows])
        for table in itertools.combinations_with_replacement(rows, n)
        if friedman(np.array(table)) < 0.05
    )
    assert 0 < rate <= 0.05
