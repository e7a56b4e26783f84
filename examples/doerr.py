"""Put Doerr's lower bound for the compact GA on Jump (FOGA 2019) to the test, at n = 50.

An experiment at one n illustrates an asymptotic theorem. It does not prove it.
In the paper's notation, k is the size of Jump's gap, mu is the hypothetical population size, and D
is n minus the sum of the frequencies.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from pymoo.optimize import minimize

from icop_pymoo import (
    CompactGA,
    FrequencyRecorder,
    Jump,
    OneMax,
    OnePlusOneEA,
    compare,
    expected_drift,
    expected_runtime,
    plot_runtime,
    rise_probability,
    sweep,
)

N = 50
FIT_FROM = 5  # Below this k, the climb to the gap takes longer than crossing it.


def runtime_against_mu(gaps: list[int], args: argparse.Namespace) -> dict[int, int]:
    """Find the best mu for each k. Every mu in the grid is well behaved, as Doerr assumes."""
    found = sweep(
        Jump,
        CompactGA,
        {"n_var": N, "k": gaps, "mu": [25 * 2**j for j in range(4 if args.quick else 13)]},
        budget=lambda problem: max(10**6, 5 * 4**problem.k),
        runs=3 if args.quick else 15,
        seed=1,
        n_jobs=args.jobs,
        out=args.out / ("doerr-choose-quick.db" if args.quick else "doerr-choose.db"),
    )
    figure, ax = plt.subplots(figsize=(8.5, 4.8), layout="constrained")
    plot_runtime(found, "mu", ax=ax)
    figure.savefig(args.out / "doerr_mu.png", dpi=105)
    # Choose by the upper quartile. The median would favour a mu at which many runs get stuck.
    best = found.table.loc[found.table.groupby("k")["q75"].idxmin()]
    return dict(zip(best["k"], best["mu"], strict=True))


def growth_in_k(best_mu: dict[int, int], args: argparse.Namespace) -> None:
    """Measure the chosen mu in new runs, since the least of many estimates is biased low."""
    results = compare(
        {str(k): Jump(N, k) for k in best_mu},
        {"cGA": lambda problem: CompactGA(best_mu[problem.k])},
        budget=lambda problem: 4 * max(10**6, 5 * 4**problem.k),
        runs=5 if args.quick else 101,
        seed=2,
        n_jobs=args.jobs,
        out=args.out / ("doerr-measure-quick.db" if args.quick else "doerr-measure.db"),
    )
    gaps = np.array(list(best_mu))
    times = results.runs["hit_evaluation"].fillna(np.inf).to_numpy().reshape(len(gaps), -1)
    iterations = np.ceil(times / 2)
    medians = np.median(iterations, axis=1)
    ea = []
    print("| k | Best mu | Median iterations | Runs cut off | (1+1) EA, exact mean |")
    print("|--:|--:|--:|--:|--:|")
    for k, median, row in zip(gaps, medians, iterations, strict=True):
        ea.append(expected_runtime(Jump(N, k), OnePlusOneEA()))
        print(f"| {k} | {best_mu[k]:,} | {median:,.0f} | {np.isinf(row).sum()} | {ea[-1]:.3g} |")

    fitted = gaps >= FIT_FROM
    rng = np.random.default_rng(0)
    line = np.polyfit(gaps[fitted], np.log(medians[fitted]), 1)
    resampled = [np.median(rng.choice(row, (2000, len(row))), axis=1) for row in iterations[fitted]]
    low, high = np.quantile(np.polyfit(gaps[fitted], np.log(resampled), 1)[0], [0.025, 0.975])
    print(f"\nFrom k = {FIT_FROM}, the median grows as exp({line[0]:.3f} k);", end=" ")
    print(f"95% bootstrap interval of the rate: {low:.3f} to {high:.3f}.\n")

    figure, ax = plt.subplots(figsize=(6.4, 4.4), layout="constrained")
    ax.semilogy(gaps, ea, "s", color="#D55E00", label="(1+1) EA, exact mean")
    ax.semilogy(gaps, float(N) ** gaps, ":", color="#D55E00", label="$n^k$")
    ax.semilogy(gaps, medians, "o", color="#0072B2", label="cGA at its best mu, median")
    fit = np.exp(np.polyval(line, gaps[fitted]))
    ax.semilogy(gaps[fitted], fit, color="#0072B2", label=f"fit: exp({line[0]:.2f} k)")
    ax.set(xlabel="k", ylabel="Iterations")
    ax.legend()
    figure.savefig(args.out / "doerr_k.png", dpi=105)


def drift_near_the_gap(args: argparse.Namespace) -> None:
    """Follow D, and measure its drift by single iterations from equal frequencies."""
    k = 16
    mu = 1600
    steps = 200 if args.quick else 4000
    figure, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.9), layout="constrained")
    for name, problem in {"OneMax": OneMax(N), f"Jump, k = {k}": Jump(N, k)}.items():
        recorder = FrequencyRecorder(100)
        minimize(problem, CompactGA(mu), ("n_gen", 40_000), seed=1, callback=recorder)
        left.plot(recorder.iterations, recorder.distance, label=name)
        print(f"{name}: D averages {recorder.distance[200:].mean():.2f} after iteration 20,000.")
    left.set(xlabel="Iteration", ylabel="D = n - sum of frequencies", ylim=0)
    left.legend()

    print("\n| D | Measured drift of D, times mu | Exact |\n|--:|--:|--:|")
    for number, distance in enumerate((4, 8, 12, 16, 20, 24)):
        f = np.full(N, 1 - distance / N)
        moves = mu * one_step_changes(Jump(N, k), f, mu, steps, first_seed=number * steps)
        error = moves.std(ddof=1) / steps**0.5
        exact = mu * expected_drift(Jump(N, k), f, mu)
        right.errorbar(distance, moves.mean(), 2 * error, fmt="o", color="#0072B2")
        print(f"| {distance} | {moves.mean():+.2f} ± {error:.2f} | {exact:+.2f} |")
    grid = np.linspace(1.5, 25, 60)
    exact = [mu * expected_drift(Jump(N, k), np.full(N, 1 - d / N), mu) for d in grid]
    right.plot(grid, exact, color="0.4", label="exact (dots: measured)")
    right.axhline(0, color="0.8", zorder=0)
    right.set(xlabel=f"D, on Jump with k = {k}", ylabel="Drift of D, times mu")
    right.legend()
    figure.savefig(args.out / "doerr_gap.png", dpi=100)


def one_step_changes(problem: Jump, f: np.ndarray, mu: float, count: int, first_seed: int):
    """The change of D in one iteration from the frequencies `f`, for many random seeds."""
    algorithm = CompactGA(mu, initial_frequencies=f)
    seeds = range(first_seed, first_seed + count)
    runs = (minimize(problem, algorithm, ("n_gen", 1), seed=seed) for seed in seeds)
    return np.array([(f - res.algorithm.frequencies).sum() for res in runs])


def counter_examples() -> None:
    """Section 4: neither distance nor componentwise order makes OneMax the easiest case."""
    print("\n| n | Jump from f | OneMax from g |\n|--:|--:|--:|")
    for n in (100, 400, 1000):
        g = np.repeat([2 / n, 1 - 2 / n], n // 2)  # with mu = n; both start at D = n/2
        on_jump = expected_drift(Jump(n, n // 4), np.full(n, 0.5), mu=n)
        print(f"| {n} | {n * on_jump:.2f} | {n * expected_drift(OneMax(n), g, mu=n):.2f} |")
    from_f = rise_probability(OneMax(100), [0.5] + [0.01] * 99)[0]
    from_g = rise_probability(OneMax(100), [0.5] * 100)[0]
    print(f"\nThe first frequency rises with chance {from_f:.6f} from f and {from_g:.6f} from g.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="small gaps and few runs")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
arguments = parser.parse_args()
gap_sizes = [2, 5, 6] if arguments.quick else list(range(1, 12))
chosen_mu = runtime_against_mu(gap_sizes, arguments)
growth_in_k(chosen_mu, arguments)
drift_near_the_gap(arguments)
counter_examples()
