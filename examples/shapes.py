"""A gallery of shapes, and of the atlas in two dimensions."""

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
titles = [", ".join(f"{key}={value}" for key, value in shape.items()) for shape in SHAPES]
problems = [ICOP.random(2, 8, seed=3, **shape) for shape in SHAPES]
gallery(
    {title or "plain": each for title, each in zip(titles, problems, strict=True)}, "shapes.png"
)

# Of each group, the problem whose FDC is nearest to 0.7: the later ones replace the earlier.
atlas = sorted(get_suite("atlas", n_var=2).values(), key=lambda p: -abs(p.features["fdc"] - 0.7))
of_group = {problem.group: problem for problem in atlas}
gallery(
    {
        f"{group}\nFDC {problem.features['fdc']:.2f}, DM {problem.features['dm']:.2f}": problem
        for group, problem in sorted(of_group.items())
    },
    "atlas_gallery.png",
)
