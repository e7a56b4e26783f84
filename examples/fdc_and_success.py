"""Chart how often CMA-ES finds the optimum, against the fitness-distance correlation (FDC)."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from joblib import Parallel, delayed
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.optimize import minimize

from icop_pymoo import TargetTermination, evolve_icop


def success_rate(fdc: float, seed: int, runs: int) -> float:
    problem = evolve_icop(5, 20, {"fdc": fdc}, seed=seed, progress=False).problem
    stop = TargetTermination(n_max_evals=5000)
    results = [minimize(problem, CMAES(), stop, seed=1 + seed * runs + run) for run in range(runs)]
    return float(np.mean([res.F[0] <= 1e-8 for res in results]))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="2 targets, 1 landscape, 2 runs")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)

n_targets = 2 if args.quick else 9
landscapes = 1 if args.quick else 10  # for each target
runs = 2 if args.quick else 5  # on each landscape
targets = np.linspace(-0.95, 0.95, n_targets)
jobs = enumerate(np.repeat(targets, landscapes))
rates = Parallel(args.jobs)(delayed(success_rate)(fdc, seed, runs) for seed, fdc in jobs)
rates = np.reshape(rates, (n_targets, landscapes))
for fdc, row in zip(targets, rates, strict=True):
    print(f"FDC {fdc:+.2f}: CMA-ES succeeds in {row.mean():4.0%} of {landscapes * runs} runs")

figure, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
spread_out = targets[:, None] + np.linspace(-0.04, 0.04, landscapes)  # so that dots do not overlap
ax.scatter(spread_out, rates, s=10, color="0.6", label="one landscape")
ax.plot(targets, rates.mean(axis=1), "o-", color="#0072B2", label="mean")
ax.set(xlabel="FDC target (5 dimensions, 20 seeds)", ylabel="Success rate of CMA-ES")
ax.legend(loc="upper left")
figure.savefig(args.out / "fdc_and_success.png", dpi=110)
