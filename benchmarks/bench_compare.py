"""`compare`, against a bare loop over `minimize`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, extra_megabytes, ratio, seconds
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize

from icop_pymoo import CompactGA, Jump, compare, get_suite

# The shortest runs there are, about a millisecond each, so that bookkeeping shows.
TINY = (
    "{f'jump {n}': Jump(n, 9) for n in range(30, 40)}, {'cga': CompactGA()}, budget=2000, n_jobs=1"
)


def tiny(runs: int, out: Path) -> None:
    problems = {f"jump {n}": Jump(n, 9) for n in range(30, 40)}
    compare(problems, {"cga": CompactGA()}, budget=2000, n_jobs=1, runs=runs // 10, out=out)


def figures() -> Iterator[Figure]:
    suite, algorithms = get_suite("pymoo", n_var=20), {"DE": DE(), "PSO": PSO()}
    with tempfile.TemporaryDirectory() as folder:
        files = (Path(folder) / f"{number}.db" for number in range(100))

        def study(runs: int, n_jobs: int) -> None:
            compare(suite, algorithms, budget=3000, runs=runs, n_jobs=n_jobs, out=next(files))

        def bare() -> None:
            for problem in suite.values():
                for algorithm in algorithms.values():
                    minimize(problem, algorithm, ("n_eval", 3000), seed=1)

        yield Figure(
            "compare's time over a bare minimize loop: one core, with a store",
            ratio(lambda: study(1, 1), bare, 2),
        )
        speed_up = seconds(lambda: study(10, 1)) / seconds(lambda: study(10, 2))
        yield Figure("compare's speed on two cores over one: 140 runs", speed_up)

        tiny(10, next(files))
        small, path = seconds(lambda: tiny(1000, next(files))), next(files)
        large = seconds(lambda: tiny(10_000, path))
        yield Figure("compare's time per run: 10,000 runs over 1,000", large / small / 10)
        resumed = seconds(lambda: tiny(10_000, path)) / large
        yield Figure("Time to resume a finished 10,000-run study over running it", resumed)

    yield from memory()


def memory() -> Iterator[Figure]:
    # Differences, since the first megabytes fit in what the interpreter already holds.
    prepare = f"from icop_pymoo import CompactGA, Jump, compare\ncompare({TINY}, runs=1)"
    a, b, c = (extra_megabytes(prepare, f"compare({TINY}, runs={n})") for n in (100, 550, 1000))
    what = "compare's memory for runs 5,501 to 10,000 over that for 1,001 to 5,500"
    yield Figure(what, (c - b) / (b - a))
