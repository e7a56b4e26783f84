"""Evolve a landscape towards a measure of your own: the R² of a linear model of f."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from icop_pymoo import Measure, evolve_icop, plot_fitness_distance, plot_landscape, plot_progress


def linear_r2(X: np.ndarray, f: np.ndarray) -> float:
    design = np.column_stack([np.ones(len(X)), X])
    residuals = f - design @ np.linalg.lstsq(design, f)[0]
    return 1 - residuals.var() / f.var()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="a smaller budget")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)

linearity = Measure("linearity", linear_r2, bounds=(0, 1))
targets = {linearity: 0.8, "fdc": -0.3}
result = evolve_icop(2, 12, targets, budget=500 if args.quick else 10_000, seed=1)
print(result.message)

figure, panels = plt.subplots(1, 3, figsize=(14, 4), layout="constrained")
plot_landscape(result.problem, ax=panels[0])
plot_fitness_distance(result.problem, ax=panels[1])
plot_progress(result, ax=panels[2])
figure.savefig(args.out / "own_measure.png", dpi=100)
