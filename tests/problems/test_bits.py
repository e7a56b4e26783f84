import inspect

import ioh
import numpy as np
import pytest
from helpers import all_strings
from pymoo.algorithms.soo.nonconvex.ga import BGA, GA
from pymoo.optimize import minimize

from icop_pymoo import Cliff, Jump, LeadingOnes, OffsetJump, OneMax, Plateau, Trap, Unitation


@pytest.mark.parametrize("k", range(1, 8))
def test_jump_is_the_papers_definition(k):
    n, X = 7, all_strings(7)
    expected = [o + k if o <= n - k or o == n else n - o for o in X.sum(axis=1)]
    assert Jump(n, k).fitness(X).tolist() == expected
    assert (-Jump(n, k).evaluate(X.astype(float))[:, 0]).tolist() == expected


@pytest.mark.parametrize("n", [1, 15, 16, 17, 64, 1001])
def test_onemax_counts_ones_across_word_edges(n):
    X = np.random.default_rng(n).random((9, n)) < 0.5
    assert np.array_equal(OneMax(n).fitness(X), X.sum(axis=1))


def test_jump_takes_only_bits_and_points_to_bga():
    assert minimize(Jump(8, 1), BGA(pop_size=20), ("n_gen", 20), seed=1).F[0] == -9
    with pytest.raises(ValueError, match="BGA"):
        minimize(Jump(8, 1), GA(), ("n_gen", 2), seed=1)
    with pytest.raises(ValueError, match="only bits"):
        Jump(2, 1).evaluate([1, np.nan])


@pytest.mark.parametrize("k", [0, 6, 2.5])
def test_k_outside_1_to_n_is_refused(k):
    with pytest.raises(ValueError, match=r"1\.\.n_var"):
        Jump(5, k)


FAMILY = {
    "jump": lambda **o: Jump(7, 3, **o),
    "offset": lambda **o: OffsetJump(7, 3, 2, **o),
    "cliff": lambda **o: Cliff(7, 3, **o),
    "plateau": lambda **o: Plateau(7, 3, **o),
    "trap": lambda **o: Trap(7, **o),
    "leading": lambda **o: LeadingOnes(7, **o),
    "several optima": lambda **o: Unitation([5, 0, 5, 1, 2, 3, 4, 0], **o),
}


def test_the_definitions():
    assert OffsetJump(7, 3, 2).values.tolist() == [3, 4, 5, 2, 1, 8, 9, 10]
    assert np.array_equal(OffsetJump(7, 3, 0).values, Jump(7, 3).values)
    assert Cliff(7, 3).values.tolist() == [0, 1, 2, 3, 4, 2.5, 3.5, 4.5]
    assert Plateau(7, 3).values.tolist() == [0, 1, 2, 3, 4, 4, 4, 7]
    assert Trap(4).values.tolist() == [4, 3, 2, 1, 5]


@pytest.mark.parametrize("make", FAMILY.values(), ids=FAMILY)
@pytest.mark.parametrize("seed", [None, 1])
def test_optima_and_disguises_by_brute_force(make, seed, tmp_path):
    make(seed=seed).save(tmp_path / "p.json")
    problem, X = type(make()).load(tmp_path / "p.json"), all_strings(7)
    F = problem.evaluate(X)[:, 0]
    assert problem.mask.any() == (seed is not None)
    assert np.array_equal(-F, make().fitness((X ^ problem.mask)[:, problem.permutation]))
    assert problem.pareto_front()[0, 0] == F.min()
    assert sorted(problem.pareto_set().tolist()) == X[F.min() == F].tolist()


@pytest.mark.parametrize("cls", [OneMax, Trap, Jump, OffsetJump, Cliff, Plateau, LeadingOnes])
def test_the_signature_shows_the_disguises(cls):
    assert list(inspect.signature(cls).parameters)[-3:] == ["mask", "permutation", "seed"]


@pytest.mark.parametrize(("cls", "function"), [(OneMax, 1), (LeadingOnes, 2)])
def test_against_ioh(cls, function):
    X = (np.random.default_rng(0).random((200, 37)) < 0.95).astype(int)
    theirs = ioh.get_problem(function, 1, 37, ioh.ProblemClass.PBO)
    assert cls(37).fitness(X).tolist() == [theirs(x) for x in X.tolist()]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"mask": [1, 0]}, "length n_var = 3"), ({"permutation": [0, 0, 1]}, "each of 0 to 2 once")],
)
def test_a_bad_disguise_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        OneMax(3, **options)
