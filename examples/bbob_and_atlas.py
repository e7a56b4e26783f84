"""Count the wins of seven optimisers on the BBOB suite, and on each shape of the atlas."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from icop_pymoo import Results, compare, get_suite, load_lineup, plot_rank_map

RANDOM = "Random search"


def wins(results: Results) -> pd.Series:
    """The share of the problems on which each algorithm ranks first. A tie splits the win."""
    ranks = results.overall().ranks
    first = ranks.eq(ranks.min(axis=1), axis=0)
    return first.div(first.sum(axis=1), axis=0).mean()


def shares(results: Results) -> pd.Series:
    """The wins, and the shares of the problems that separate two optimisers or that a run solves.

    Random search is left out of the pairs. Under Holm's correction, some pair differs significantly
    if the least p-value, times the number of pairs, is below 0.05.
    """
    tests = results.tests().query("a != @RANDOM and b != @RANDOM")
    separates = tests.groupby("problem")["p"].apply(lambda p: p.min() * len(p) < 0.05)
    solved = results.summary().groupby("problem")["hit"].sum() > 0
    others = {"separate a pair": separates.mean(), "solved in some run": solved.mean()}
    return pd.concat([wins(results), pd.Series(others)])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="2 problems of each suite, tiny runs")
parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

lineup = load_lineup(Path(__file__).parent.parent / "algorithms" / "seven.toml")
suites = {
    "atlas": get_suite("atlas", n_var=[5, 10]),
    "bbob": get_suite("bbob", n_var=5, instances=1),
}
runs = 2 if args.quick else 12
per_dimension = 10 if args.quick else 400  # evaluations
studies = {}
for name, suite in suites.items():
    if args.quick:
        suite = {key: suite[key] for key in list(suite)[:2]}
    store = args.out / f"{name}-{runs}x{per_dimension}d.db"
    options = {"runs": runs, "out": store, "n_jobs": args.jobs}
    studies[name] = compare(suite, lineup, budget=lambda p: per_dimension * p.n_var, **options)
    if not args.quick and name == "atlas":
        studies[name].report(store.with_suffix(".html"))

columns = {
    (name, f"{n_var}-D"): shares(part)
    for name, results in studies.items()
    for n_var, part in results.by("n_var").items()
}
print(pd.DataFrame(columns).to_string(float_format="{:.1%}".format), end="\n\n")
atlas = studies["atlas"]
by_group = {(group, len(part.problems)): wins(part) for group, part in atlas.by("group").items()}
print(pd.DataFrame(by_group).T.sort_index().to_string(float_format="{:.0%}".format))

figure, panels = plt.subplots(2, 3, figsize=(12.5, 6.6), layout="constrained")
for ax, algorithm in zip(panels.flat, lineup, strict=False):
    plot_rank_map(atlas.by("n_var")[5], algorithm, ax=ax)
figure.savefig(args.out / "atlas_ranks.png", dpi=85)
