"""Evolve a problem on which CMA-ES beats DE, and one on which DE beats CMA-ES."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE

from icop_pymoo import evolve_discriminating, plot_landscape

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="too few runs to find anything")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)

if args.quick:
    size = {"budget": 10, "run_budget": 20, "runs": 1, "test_runs": 5}
else:
    size = {"run_budget": 1200, "test_runs": 100}
cmaes = CMAES()
de = DE(pop_size=20, variant="DE/rand/1/bin", CR=0.9)
figure, panels = plt.subplots(1, 2, figsize=(10, 4.1), layout="constrained")
for ax, (better, worse) in zip(panels, [(cmaes, de), (de, cmaes)], strict=True):
    made = evolve_discriminating(
        better, worse, n_var=2, n_seeds=25, seed=1, n_jobs=args.jobs, **size
    )
    print(made.message, f"It took {made.n_eval} candidates.")
    title = f"{type(better).__name__} wins {made.a12:.0%} of pairs of runs"
    plot_landscape(made.problem, ax=ax).set_title(title)
figure.savefig(args.out / "discriminate.png", dpi=95)
