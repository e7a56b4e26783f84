"""Evolving a problem on which one algorithm beats another."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.algorithm import Algorithm
from pymoo.core.evaluator import Evaluator
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.problems.static import StaticProblem

from .. import __version__
from .._util import checks
from .._util.progress import progress_bar
from .._workers.parallel import Workers
from ..algorithms.multi_objective import made_for
from ..analysis.metrics import Standing
from ..analysis.statistics.comparisons import PairTest, pair_tests
from ..generation.seed_evolution import DEFAULT_GAP, SAFE_SPREAD, SeedEvolution, problem_options
from ..landscape.features import measure
from ..problems.icop.pareto.pieces import DEFAULT_PIECES
from ..problems.icop.shape import Shape
from ..running.adapters.baselines import BASELINES, Baseline
from ..running.adapters.optimiser import Optimiser
from ..running.adapters.restarted import Restarted
from .compare import run_plan
from .plan import MAX_RUNS, make_plan
from .results import Results

ALPHA = 0.01  # the level of the final test
_MATTERS = 1.1  # Two hitting times, or two errors, tie unless one is this many times the other.
_LEAST_A12 = 0.56  # a small effect (Vargha and Delaney, 2000). A smaller one is never confirmed.
_POPULATION = 10  # of DE: small, since each candidate costs several runs
_CLEAR = 0.9  # the A12 at which the search stops early
_AREA_WEIGHT = 0.1  # of a lead in area beside A12: small, so that it mostly breaks ties


@dataclass(frozen=True)
class Discriminating:
    """What `evolve_discriminating` made, and the one test on fresh random seeds.

    Attributes:
        problem: The ICOP.
        confirmed: Whether `better` did beat `worse` in that test, at p < 0.01.
        p_value: The p-value of the two-sided Mann-Whitney test.
        a12: The chance that a run of `better` beats one of `worse` by 10%, plus half that of a tie.
        message: The outcome in words.
        results: The runs of the test.
        n_eval: The candidate problems that were tried.
    """

    problem: Problem = field(repr=False)
    confirmed: bool
    p_value: float
    a12: float
    message: str = field(repr=False)
    results: Results = field(repr=False)
    n_eval: int


def evolve_discriminating(
    better: Algorithm,
    worse: Algorithm,
    *,
    n_var: int,
    n_seeds: int = 10,
    budget: int = 100,
    run_budget: int | None = None,
    runs: int = 4,
    test_runs: int = 40,
    seed: int | None = None,
    space: str = "real",
    power: float = 2.0,
    xl: ArrayLike = 0.0,
    xu: ArrayLike = 1.0,
    gap: float = DEFAULT_GAP,
    shape: Shape | None = None,
    condition: float | None = None,
    ruggedness: float | None = None,
    rotated: bool | None = None,
    fade: float | None = None,
    weighted: bool | None = None,
    n_obj: int = 1,
    front: str = "linear",
    n_pieces: int = DEFAULT_PIECES,
    connected: bool = True,
    n_jobs: int = -1,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Discriminating:
    """Evolve an ICOP on which `better` beats `worse`, and test the claim on fresh random seeds.

    pymoo's DE moves the seed solutions, and judges each candidate by short runs of both algorithms.
    Runs are ranked as in `compare`, but hitting times or errors within 10% of each other tie. Each
    generation's best candidate is run again with new random seeds, since the best of many noisy
    scores is mostly luck. The final test is reported whichever way it falls.

    Args:
        better: The pymoo algorithm that should win.
        worse: The algorithm that should lose.
        n_var: The dimension.
        n_seeds: The ICOP's number of seeds.
        budget: The most candidate problems to try, in generations of 10.
        run_budget: The evaluations of each run, in the test too; by default 200 * n_var.
        runs: The runs of each algorithm on each candidate.
        test_runs: The runs of each algorithm in the final test.
        seed: The random seed.
        space: See `evolve_icop`, also for the keywords from `power` to `connected`.
        n_jobs: See `compare`, also for `executor` and `progress`.
    """
    # Only its encoding and its sample are used. An extreme as the target leaves the optimum free.
    icops = SeedEvolution(n_var, n_seeds, {"fdc": "max"}, **problem_options(locals(), "seed"))
    encoding, genes = icops.encoding, Problem(n_var=icops.n_var, xl=0.0, xu=1.0, vtype=float)
    generations = checks.integer("budget", budget, _POPULATION) // _POPULATION
    run_budget = checks.integer("run_budget", 200 * n_var if run_budget is None else run_budget)
    runs = checks.integer("runs", runs, 1, MAX_RUNS // (2 * _POPULATION))
    test_runs = checks.integer("test_runs", test_runs, 5, MAX_RUNS // 2)
    with (
        Workers(n_jobs, executor) as workers,
        progress_bar(generations * _POPULATION, "problem", progress) as bar,
    ):

        def run_both(problems: Mapping[str, Problem], runs: int, purpose: str) -> Results:
            pair, stream = {"better": better, "worse": worse}, icops.stream(purpose)
            plan = make_plan(problems, pair, run_budget, runs, stream)
            results = run_plan(plan, workers, None, False)
            if len(errors := results.runs["error"].dropna()):
                raise ValueError(f"an algorithm failed; correct this error:\n{errors.iloc[0]}")
            return results

        search = DE(pop_size=_POPULATION, variant="DE/rand/1/bin", F=0.5, CR=0.9, prob_mut=0.0)
        search.setup(genes, termination=NoTermination(), seed=icops.stream("search"))
        best, best_lead, n_eval = None, -np.inf, 0
        while n_eval < generations * _POPULATION and best_lead < _CLEAR:
            candidates = search.ask()
            X = candidates.get("X")
            problems = {str(i): encoding.decode(x) for i, x in enumerate(X)}
            leads = _leads(run_both(problems, runs, f"generation {n_eval}"))
            leads -= [encoding.landscape(x, icops.sample).f.std() < SAFE_SPREAD for x in X]
            Evaluator().eval(StaticProblem(genes, F=-leads[:, None]), candidates)
            search.tell(infills=candidates)
            leader = int(np.argmin(search.pop.get("f")))
            problem = encoding.decode(search.pop[leader].X)
            (lead,) = _leads(run_both({"leader": problem}, 4 * runs, f"leader {n_eval}"))
            search.pop[leader].F = np.array([-lead])
            if lead > best_lead:
                best, best_lead = problem, lead
            n_eval += _POPULATION
            bar.update(_POPULATION)
        assert best is not None
        best.features = dict(measure(best).values)
        best.origin = {
            "made_by": f"icop_pymoo {__version__} evolve_discriminating",
            "better": _name(better),
            "worse": _name(worse),
            "seed": icops.seed,
            "budget": int(budget),
            "run_budget": run_budget,
            "runs": runs,
        }
        results = run_both({"evolved": best}, test_runs, "test")
    test = _test(results, "evolved")
    clear = test.p < ALPHA and max(test.a12, 1 - test.a12) >= _LEAST_A12
    confirmed = bool(clear and test.a12 > 0.5)
    first, second = _name(better), _name(worse)
    if first == second:
        first, second = f"the first {first}", f"the second {second}"
    message = (
        f"{'Confirmed' if confirmed else 'Not confirmed'}: in {test_runs} fresh runs each, {first} "
        f"beats {second} in {test.a12:.0%} of pairs (p = {test.p:.2g}). Two runs within 10% of "
        "each other tie, and count half."
    )
    if clear and not confirmed:
        message += f" The opposite is significant: {second} beats {first}."
    return Discriminating(best, confirmed, float(test.p), float(test.a12), message, results, n_eval)


def _test(results: Results, problem: str) -> PairTest:
    """The Mann-Whitney test on the logarithms of hitting times and errors."""
    runs, margin = results.runs[results.runs["problem"] == problem], np.log(_MATTERS)
    errors = runs["final_f"].to_numpy() - results.problems.at[problem, "optimum"]
    hit, times = (runs["status"] == "hit").to_numpy(), runs["hit_evaluation"].to_numpy()
    standing = Standing.by(hit, np.zeros_like(hit), np.log(times), np.log(errors.clip(min=1e-300)))
    return pair_tests(standing, runs["algorithm"].to_numpy(), margin, margin)[0]


def _leads(results: Results) -> np.ndarray:
    """A12 on each problem. Far from a hit it saturates, so the areas break ties."""
    area = results.summary().pivot(index="problem", columns="algorithm", values="aocc")
    ahead = _AREA_WEIGHT * (area["better"] - area["worse"])
    return np.array([_test(results, name).a12 + ahead[name] for name in results.problems.index])


def _name(algorithm: Any) -> str:
    """What its user calls an algorithm, or a function that makes one."""
    if isinstance(algorithm, Restarted):
        return f"Restarted({_name(algorithm.algorithm)})"
    if isinstance(algorithm, Baseline):
        return next(name for name, each in BASELINES.items() if each is algorithm.function)
    if isinstance(algorithm, Optimiser):
        return _name(algorithm.function)
    if isinstance(algorithm, partial):
        return algorithm.args[0] if algorithm.func is made_for else _name(algorithm.func)
    return getattr(algorithm, "__name__", type(algorithm).__name__)
