"""The cost of fitting a copy, and how it grows with the samples."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from bench_shapes import random_targets, reached
from harness import Figure, extra_megabytes, ratio, seconds

from icop_pymoo import ICOP, fit_icop, get_suite
from icop_pymoo._numba.compiling import one_thread

# Rugged, and with decoys, so that no step of the fit is skipped
SAMPLES = """
import numpy as np
from icop_pymoo import ICOP, fit_icop
X = np.random.default_rng(1).random((100_000, 5))
f = ICOP.random(5, 10, ruggedness=0.5, seed=1).evaluate(X)[:, 0]
fit_icop(X[:200], f[:200], seed=1)
"""


def figures() -> Iterator[Figure]:
    with one_thread():
        targets = enumerate(random_targets(11, seed=0))
        plain = np.mean(
            [seconds(partial(reached, 5, each, seed, {})) for seed, each in targets][1:]
        )
        X = np.random.default_rng(1).uniform(-5, 5, (1250, 5))
        tables = [each.evaluate(X) for each in get_suite("bbob", n_var=5, instances=1).values()]
        fits = [seconds(partial(fit_icop, X, f, seed=1)) for f in [tables[-1], *tables]][1:]
        what = "Time for fit_icop over a plain landscape to order: 5-D, 1,250 points, "
        yield Figure(f"{what}mean on BBOB", np.mean(fits) / plain)
        yield Figure(f"{what}slowest on BBOB", max(fits) / plain)

        exec(SAMPLES, data := {})
        fit = {
            n: partial(fit_icop, data["X"][:n], data["f"][:n], seed=1)
            for n in (1000, 10_000, 100_000)
        }
        for few, many in ((1000, 10_000), (10_000, 100_000)):
            sizes = f"{many:,} samples over {few:,}"
            yield Figure(f"fit_icop's time per sample: {sizes}", ratio(fit[many], fit[few], 1) / 10)
            used = [
                extra_megabytes(SAMPLES, f"fit_icop(X[:{n}], f[:{n}], seed=1)") for n in (few, many)
            ]
            yield Figure(f"fit_icop's memory per sample: {sizes}", used[1] / used[0] / 10)
        yield Figure(
            "fit_icop's time for 100,000 samples over a plain landscape to order",
            seconds(fit[100_000]) / plain,
        )

        copy, X = fit[1000]().problem, data["X"][:10_000]
        icop = ICOP.random(5, 30, condition=100, ruggedness=0.5, seed=1)
        what = "A rugged copy's time over a shaped ICOP's: 10,000 points, 5-D"
        yield Figure(what, ratio(partial(copy.evaluate, X), partial(icop.evaluate, X)))
