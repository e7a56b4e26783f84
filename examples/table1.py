"""Reproduce Table 1 of Lacroix, Christie and McCall (GECCO 2017), with and without polishing.

Each finished cell is saved at once, so the same command resumes an interrupted run.
data/table1.csv holds the paper's figures, and the bar: the value that our default must reach.
"""

import argparse
import json
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

import icop_pymoo
from icop_pymoo import evolve_icop

CELL = ["n_var", "n_seeds", "measure", "direction"]
METHODS = {"plain": False, "default": True}  # the value of `polish`
# The approximate range of the dispersion metric (DM) in each dimension. DM is lowest when the best
# tenth of the points lies in the corners, and highest when it forms a ball at the centre.
DM_RANGE = {2: (-0.231, 0.361), 3: (-0.265, 0.367), 5: (-0.287, 0.355), 10: (-0.299, 0.344)}


def run_cell(cell: dict, method: str, runs: int, budget: int, path: Path) -> None:
    targets = {cell["measure"]: cell["direction"]}
    options = {"budget": budget, "polish": METHODS[method], "progress": False}
    results = [
        evolve_icop(cell["n_var"], cell["n_seeds"], targets, seed=run, **options)
        for run in range(runs)
    ]
    values = {
        sample: [getattr(result, sample)[cell["measure"]] for result in results]
        for sample in ("fitted", "measured")
    }
    path.with_suffix(".part").write_text(json.dumps(values))
    path.with_suffix(".part").replace(path)


def markdown(table: pd.DataFrame) -> str:
    lines = [
        "| Dimensions | Seed solutions | Target | Paper | Plain DE, fresh | Default, fitted "
        "| Default, fresh | Bar |",
        "|--:|--:|---|--:|--:|--:|--:|--:|",
    ]
    for row in table.itertuples():
        fresh = f"{row.default_measured:.4f}"
        lines.append(
            f"| {row.n_var} | {row.n_seeds} | {row.direction} {row.measure.upper()} "
            f"| {row.paper:.3f}{' †' if row.at_the_end else ''} | {row.plain_measured:.3f} "
            f"| {row.default_fitted:.4f} | {f'**{fresh}**' if row.beats_paper else fresh} "
            f"| {row.bar:.3f}{'' if row.reaches_bar else ' (missed)'} |"
        )
    return "\n".join(lines) + "\n"


def summarise(table: pd.DataFrame, folder: Path) -> None:
    sign = table.direction.map({"max": 1, "min": -1})
    end = [DM_RANGE[row.n_var][row.direction == "max"] for row in table.itertuples()]
    table["at_the_end"] = (table.measure == "dm") & (sign * (table.paper - end) >= 0)
    table["reaches_bar"] = sign * (table.default_measured - table.bar) >= 0
    table["beats_paper"] = (sign * (table.default_measured - table.paper) > 0) & ~table.at_the_end
    plain_beats = (sign * (table.plain_measured - table.paper) > 0) & ~table.at_the_end
    (folder / "table1.md").write_text(markdown(table), encoding="utf-8")
    print(f"Of {len(table)} cells, on fresh points the default reaches the bar in", end=" ")
    print(f"{table.reaches_bar.sum()} and beats the paper in {table.beats_paper.sum()}.")
    print(f"Plain DE beats the paper in {plain_beats.sum()}.")
    print(f"{table.at_the_end.sum()} of the paper's figures lie at or past the end of the range.")
    print(f"The table is in {folder / 'table1.md'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="6 cells, 1 run, 1,000 evaluations")
    parser.add_argument("--only", choices=METHODS, help="compute one method's cells, and no table")
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: all)")
    parser.add_argument("--out", type=Path, default=Path("out"))
    args = parser.parse_args()

    table = pd.read_csv(Path(__file__).parent / "data" / "table1.csv")
    runs = 1 if args.quick else 25
    budget = 1000 if args.quick else 10_000
    if args.quick:
        table = table.query("n_var == 2 and n_seeds == 10").copy()
    folder = args.out / f"table1-{icop_pymoo.__version__}-{runs}x{budget}"
    folder.mkdir(parents=True, exist_ok=True)

    def path(cell: dict, method: str) -> Path:
        return folder / f"{method}-{'-'.join(map(str, cell.values()))}.json"

    cells = table[CELL].to_dict("records")
    methods = [args.only] if args.only else list(METHODS)
    todo = [(c, m) for m in methods for c in cells if not path(c, m).exists()]
    jobs = (delayed(run_cell)(c, m, runs, budget, path(c, m)) for c, m in todo)
    finished = Parallel(args.jobs, return_as="generator_unordered")(jobs)
    list(tqdm(finished, total=len(todo), unit="cell", disable=None))
    if args.only:
        return
    for method in METHODS:
        means = [pd.DataFrame(json.loads(path(c, method).read_text())).mean() for c in cells]
        for sample in ("fitted", "measured"):
            table[f"{method}_{sample}"] = [mean[sample] for mean in means]
    summarise(table, folder)


if __name__ == "__main__":
    main()
