"""Draw eight shapes of one landscape, and a problem of each group of the atlas."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt

from icop_pymoo import ICOP, get_suite, plot_landscape

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="coarse pictures")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()
args.out.mkdir(parents=True, exist_ok=True)


def gallery(problems: dict[str, ICOP], name: str) -> None:
    figure, panels = plt.subplots(2, 4, figsize=(13, 5.8), layout="constrained")
    for ax, (title, problem) in zip(panels.flat, problems.items(), strict=False):
        plot_landscape(problem, resolution=10 if args.quick else 400, ax=ax)
        ax.set(xlabel="", ylabel="", xticks=[], yticks=[])
        ax.set_title(title, fontsize=10)
    for ax in panels.flat[len(problems) :]:
        ax.remove()
    figure.savefig(args.out / name, dpi=85)


SHAPES = [
    {},
    {"weighted": True, "background": 30},
    {"condition": 100},
    {"condition": 100, "fade": 10},
    {"ruggedness": 0.3},
    {"ruggedness": 0.7, "rotated": False},
    {"ruggedness": 1},
    {"condition": 30, "ruggedness": 0.5},
]
shaped = {}
for shape in SHAPES:
    title = ", ".join(f"{key}={value}" for key, value in shape.items()) or "plain"
    shaped[title] = ICOP.random(n_var=2, n_seeds=8, seed=3, **shape)
gallery(shaped, "shapes.png")

# Of each group, take the problem whose fitness-distance correlation (FDC) is nearest to 0.7.
atlas = get_suite("atlas", n_var=2).values()
chosen = {}
for group in sorted({problem.group for problem in atlas}):
    members = [problem for problem in atlas if problem.group == group]
    nearest = min(members, key=lambda problem: abs(problem.features["fdc"] - 0.7))
    title = f"{group}\nFDC {nearest.features['fdc']:.2f}, DM {nearest.features['dm']:.2f}"
    chosen[title] = nearest
gallery(chosen, "atlas_gallery.png")
