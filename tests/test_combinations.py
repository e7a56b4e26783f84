"""Every combination of space, shape, noise, objectives and optimiser works, or is refused in words.

The tables say which. So a refusal of what should work fails too.
"""

from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2, RankAndCrowding
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import BGA, GA
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Integer, Real
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling

from icop_pymoo import (
    ICOP,
    BinaryICOP,
    CompactGA,
    MultiObjectiveICOP,
    Noisy,
    Optimiser,
    PermutationGA,
    PermutationICOP,
    Restarted,
    Suite,
    baselines,
    compare,
    evolve_icop,
)

SPACES = ("real", "integer", "binary", "permutation", "mixed")
SHAPE = {"condition": 100, "ruggedness": 0.3}
BUDGET = 30


class Own(ElementwiseProblem):
    """A user's problem, for the spaces and objectives that no ICOP has."""

    def __init__(self, space, n_obj):
        if space == "mixed":
            super().__init__(vars={"x": Real(bounds=(0, 1)), "n": Integer(bounds=(0, 5))})
        else:
            super().__init__(n_var=6, xl=0, xu=1 if space == "binary" else 5, vtype=int)
        self.space, self.n_obj = space, n_obj

    def _evaluate(self, x, out, *args, **kwargs):
        x = np.array([x["x"], x["n"]] if self.space == "mixed" else x, dtype=float)
        weights = 2.0 ** np.arange(len(x))
        out["F"] = [x @ weights, -x @ weights[::-1]][: self.n_obj]


def problem_of(space, n_obj, shape):
    if space == "real":
        return (ICOP if n_obj == 1 else MultiObjectiveICOP).random(4, 5, seed=1, **shape)
    ours = {"binary": BinaryICOP, "permutation": PermutationICOP}
    return ours[space].random(12, 4, seed=1) if n_obj == 1 and space in ours else Own(space, n_obj)


def guessing(draw):
    def function(f, xl, xu, budget, rng):
        while True:
            f(draw(xl, xu, rng))

    return Optimiser(function)


def nsga2_with(sampling, crossover, mutation):
    return NSGA2(6, sampling=sampling(), crossover=crossover(), mutation=mutation())


UNIFORM = guessing(lambda xl, xu, rng: rng.uniform(xl, xu))
WHOLE = ("integer", "binary")
# Each kind of optimiser, with the spaces and the numbers of objectives that it takes.
OPTIMISERS = {
    "DE": (DE(pop_size=6), ["real"], [1]),
    "rounding GA": (GA(6, repair=RoundingRepair()), ["real", *WHOLE], [1]),
    "BGA": (BGA(pop_size=6), ["binary"], [1]),
    "cGA": (CompactGA(), ["binary"], [1]),
    "PermutationGA": (PermutationGA(6), ["permutation"], [1]),
    "mixed GA": (MixedVariableGA(6), ["mixed"], [1]),
    "NSGA2": (NSGA2(6), ["real"], [1, 2]),
    "rounding NSGA2": (NSGA2(6, repair=RoundingRepair()), ["real", *WHOLE], [1, 2]),
    "NSGA2 on bits": (
        nsga2_with(BinaryRandomSampling, UniformCrossover, BitflipMutation),
        ["binary"],
        [1, 2],
    ),
    "NSGA2 on permutations": (
        nsga2_with(PermutationRandomSampling, OrderCrossover, InversionMutation),
        ["permutation"],
        [1, 2],
    ),
    "mixed NSGA2": (MixedVariableGA(6, survival=RankAndCrowding()), ["mixed"], [1, 2]),
    "baseline": (baselines("lbfgsb")["lbfgsb"], ["real"], [1]),
    "baseline with directions": (baselines("nsga3")["nsga3"], ["real"], [2]),
    "function": (UNIFORM, ["real"], [1, 2]),
    "restarted function": (Restarted(UNIFORM, every=10), ["real"], [1, 2]),
    "restarted cGA": (Restarted(CompactGA(), every=10), ["binary"], [1]),
    "restarted NSGA2": (Restarted(NSGA2(6), every=20), ["real"], [1, 2]),
}
# What a refusal recommends, by space, for one objective and for several. All are in that table.
REMEDIES = {
    "real": ("use DE", "use NSGA2"),
    "integer": ("use GA(repair=RoundingRepair())", "use NSGA2(repair=RoundingRepair())"),
    "binary": ("use BGA or CompactGA", "use NSGA2 with pymoo's sampling, crossover and mutation"),
    "permutation": ("use PermutationGA", "use NSGA2 with pymoo's sampling, crossover and mutation"),
    "mixed": ("use MixedVariableGA", "use MixedVariableGA(survival=RankAndCrowding())"),
}
FUNCTIONS = {
    "real": UNIFORM,
    **dict.fromkeys(WHOLE, guessing(lambda xl, xu, rng: rng.integers(xl, xu + 1))),
    "permutation": guessing(lambda xl, xu, rng: rng.permutation(len(xl))),
    "mixed": guessing(lambda xl, xu, rng: {"x": rng.random(), "n": rng.integers(xu["n"] + 1)}),
}
PROBLEMS = [
    pytest.param(space, n_obj, shape, sd, id=f"{space}-{n_obj}-{bool(shape)}-{sd}")
    for space, n_obj, shape, sd in product(SPACES, (1, 2), ({}, SHAPE), (0, 100))
    if space == "real" or not shape
]


def study(problem, algorithms):
    return compare({"p": problem}, algorithms, budget=BUDGET, runs=1, n_jobs=1)


@pytest.mark.parametrize(("space", "n_obj", "shape", "sd"), PROBLEMS)
def test_an_optimiser_runs_or_is_refused_with_a_remedy(space, n_obj, shape, sd):
    true = problem_of(space, n_obj, shape)
    problem, suited = Noisy(true, sd) if sd else true, {"own function": FUNCTIONS[space]}
    for name, (algorithm, spaces, objectives) in OPTIMISERS.items():
        if space in spaces and n_obj in objectives:
            suited[name] = algorithm
        elif "function" in name and space == "mixed":  # The user's own code fails.
            with pytest.warns(UserWarning, match="xl, xu and each point are dicts"):
                study(problem, {name: algorithm})
        else:
            with pytest.raises(ValueError) as refusal:
                study(problem, {name: algorithm})
            remedy = "give f only" if "function" in name else REMEDIES[space][n_obj - 1]
            assert remedy in str(refusal.value), name

    results = study(problem, suited)
    assert len(suited) > 1 and results.problems.loc["p", "space"] == space
    for run in results.runs.itertuples():
        corners = space == "real" and "rounding" in run.algorithm  # It runs out of them.
        assert run.n_eval == BUDGET or run.status == ("stopped" if corners else "hit"), run
        if n_obj == 1:  # Its score is the true value of a point, whatever the noise.
            x = results.best_x("p", run.algorithm, 0)
            assert true.evaluate(np.array([x]))[0, 0] == run.best_f, run
        else:
            assert len(results.front("p", run.algorithm, 0)) > 0, run
    if n_obj > 1 and sd:  # This function ignores the values, so the noise must change nothing.
        quiet = study(true, {"own function": FUNCTIONS[space]})
        assert np.array_equal(*(each.front("p", "own function", 0) for each in (quiet, results)))


@pytest.mark.parametrize(("space", "n_obj", "shape"), list(product(SPACES, (1, 2), ({}, SHAPE))))
def test_a_problem_is_made_to_order_or_refused_with_a_remedy(space, n_obj, shape, tmp_path):
    if space in ("integer", "mixed"):
        outcome = pytest.raises(ValueError, match="real, binary, permutation")
    elif space != "real" and (shape or n_obj > 1):
        outcome = pytest.raises(ValueError, match=r"real vectors.*; leave")
    else:
        outcome = nullcontext()
    with outcome:
        options = {"space": space, "n_obj": n_obj, "budget": 50, "n_samples": 256, **shape}
        problem = evolve_icop(6, 4, {"fdc": "max"}, seed=1, **options).problem
        Suite({"p": Noisy(problem, 0.1)}).save(tmp_path / "suite.json")
        stored = Suite.load(tmp_path / "suite.json")["p"]
        assert stored.problem.definition() == problem.definition()
        row = study(stored, {"a": FUNCTIONS[space]}).problems.loc["p"]
        assert (row.space, row.n_obj) == (space, n_obj) and np.isfinite(row.optimum)
        assert (getattr(problem, "ruggedness", 0) > 0) == bool(shape)
