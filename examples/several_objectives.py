"""Chart NSGA-II's final hypervolume gap against the fitness-distance correlation (FDC)."""

import argparse
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from joblib import Parallel, delayed
from scipy.stats import spearmanr

from icop_pymoo import baselines, compare, evolve_icop

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="3 targets, 1 landscape, 2 short runs")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)

n_targets = 3 if args.quick else 7
landscapes = 1 if args.quick else 8  # for each target
runs = 2 if args.quick else 3  # on each landscape
per_variable = 60 if args.quick else 1000  # evaluations
dimensions = [5] if args.quick else [5, 10]
jobs = 1 if args.quick else args.jobs
targets = np.linspace(-0.9, 0.9, n_targets).round(2).tolist()
cases = list(product([2, 3], dimensions, targets, range(landscapes)))
made = Parallel(jobs)(
    delayed(evolve_icop)(n_var, 20, {"fdc": fdc}, n_obj=n_obj, seed=seed, progress=False)
    for seed, (n_obj, n_var, fdc, _) in enumerate(cases)
)
print(f"{sum(each.reached for each in made)} of {len(made)} problems reached their target")
problems = {str(number): each.problem for number, each in enumerate(made)}

results = compare(
    problems, baselines("nsga2"), budget=lambda p: per_variable * p.n_var, runs=runs, n_jobs=jobs
)
table = results.problems.assign(
    gap=results.indicators().groupby("problem")["gap"].median(),
    target=[fdc for _, _, fdc, _ in cases],
)

figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
for ax, (n_obj, part) in zip(panels, table.groupby("n_obj"), strict=True):
    for n_var, rows in part.groupby("n_var"):
        medians = rows.groupby("target")["gap"].median()
        (line,) = ax.plot(medians, "o-", label=f"{n_var} variables")
        ax.scatter(rows["fdc"], rows["gap"], s=8, alpha=0.4, color=line.get_color())
        print(
            f"{n_obj} objectives, {n_var} variables: the gap is {medians.iloc[-1]:.3f} at FDC 0.9 "
            f"and {medians.iloc[0]:.3f} at -0.9; Spearman's rho is "
            f"{spearmanr(rows['fdc'], rows['gap']).statistic:.2f}"
        )
    ax.set(yscale="log", xlabel="FDC of the excess", title=f"{n_obj} objectives")
    ax.set_ylabel("Final hypervolume gap of NSGA-II")
    ax.legend(loc="lower left")
figure.savefig(args.out / "fdc_and_gap.png", dpi=110)
