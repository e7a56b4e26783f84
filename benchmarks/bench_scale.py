"""How time and memory grow with size, and what it costs to start."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Figure, extra_megabytes, python, ratio, seconds

from icop_pymoo import ICOP, Suite, measure
from icop_pymoo._numba.compiling import one_thread

IMPORTS = "import numpy as np\nfrom icop_pymoo import ICOP, Suite, measure\n"
MAKE = "Suite({{str(i): ICOP.random(5, 30, seed=i) for i in range({})}})"


def suites() -> Iterator[Figure]:
    made = [Suite({str(i): ICOP.random(5, 30, seed=i) for i in range(n)}) for n in (1000, 100)]
    with tempfile.TemporaryDirectory() as folder:
        for name, call in {
            "features": lambda suite: suite.features(n_samples=2048, progress=False),
            "save": lambda suite: suite.save(f"{folder}/{len(suite)}.json"),
            "load": lambda suite: Suite.load(f"{folder}/{len(suite)}.json"),
        }.items():
            growth = ratio(
                *(partial(call, suite) for suite in made), 1 if name == "features" else 3
            )
            yield Figure(f"Suite.{name} time per problem: 1,000 over 100", growth / 10)
        work = (
            f"s.features(n_samples=2048); s.save('{folder}/m.json'); Suite.load('{folder}/m.json')"
        )
        warm = f"{IMPORTS}s = {MAKE.format(1)}\n{work}\n"
        large, small = (extra_megabytes(f"{warm}s = {MAKE.format(n)}", work) for n in (1000, 100))
    yield Figure("Their memory per problem: 1,000 over 100", large / small / 10)


def ten_times() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    usual, large = ICOP.random(10, 100, seed=1), ICOP.random(100, 1000, seed=1)
    X, Y = rng.random((10_000, 10)), rng.random((100_000, 100))
    with one_thread():
        growth = ratio(partial(large.evaluate, Y), partial(usual.evaluate, X), 2) / 1000
        what = "ICOP time per point, seed and variable: 100,000 x 1,000 x 100 over a tenth of each"
        yield Figure(what, growth)
        measure(usual, n_samples=100)
        small = seconds(partial(measure, usual, n_samples=10_000))
        growth = seconds(partial(measure, large, n_samples=100_000)) / small / 1000
        yield Figure("measure's time per pair of points and variable, likewise", growth)
    prepare = f"{IMPORTS}p = ICOP.random(100, 1000, seed=1); measure(p, n_samples=100)"
    copies = extra_megabytes(prepare, "measure(p, n_samples=50_000)") / (50_000 * 100 * 8 / 2**20)
    yield Figure("measure's memory in copies of its sample: 50,000 points, 100-D", copies)


def figures() -> Iterator[Figure]:
    baseline = partial(python, "import pymoo.optimize, numba")
    for code in ("import icop_pymoo", "from icop_pymoo import ICOP, CompactGA"):
        share = ratio(partial(python, code), baseline, 3)
        yield Figure(f"`{code}` over importing pymoo.optimize and numba", share)
    yield from suites()
    yield from ten_times()
