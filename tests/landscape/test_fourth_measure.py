"""A further built-in measure is one file in `landscape/measures`, and nothing else."""

import subprocess
import sys

NEW_FILE = """
import numpy as np
from ..base import BaseMeasure, Smooth, StandIn

class _Smooth(StandIn):
    def __call__(self, z, r, softness):
        x = (self.X[:, 0] - self.X[:, 0].mean()) / self.X[:, 0].std()
        return Smooth(float(z @ x) / len(z), x / len(z), np.zeros(len(z)))

class Tilt(BaseMeasure):
    name, bounds, stand_in = "tilt", (-1.0, 1.0), _Smooth
    def of(self, landscape):
        return float(np.corrcoef(landscape.points.X[:, 0], landscape.f)[0, 1])

class Reach(BaseMeasure):
    name, bounds, needs_optimum = "reach", (0.0, 2.0), True
    def of(self, landscape):
        return float(landscape.distance.mean())

MEASURES = [Tilt(), Reach()]
"""

USE = """
import sys, warnings
from icop_pymoo.landscape import measures
measures.__path__.append(sys.argv[1])
import numpy as np
from icop_pymoo import ICOP, Suite, evolve_icop, measure

class Wrong(ICOP):
    def _calc_pareto_set(self):
        return self.positions[self.values.argmax()]

warnings.simplefilter("ignore")
table = Suite({"good": ICOP.random(2, 4, seed=1), "wrong": Wrong.random(2, 4, seed=1)}).features()
assert list(table)[:5] == ["fdc", "il", "dm", "reach", "tilt"] and table.loc["good"].notna().all()
blank = table.columns[table.loc["wrong"].isna()]
assert set(blank) == {name + end for name in ("fdc", "il", "reach") for end in ("", "_stderr")}
assert table.tilt["wrong"] == table.tilt["good"]

for targets, polished in [({"tilt": -0.6, "fdc": 0.3}, True), ({"reach": 0.6}, False)]:
    result = evolve_icop(2, 8, targets, seed=1, budget=2000)
    fresh = measure(result.problem, seed=5)
    assert result.reached and result.problem.origin["polish"] is polished, result.message
    assert all(abs(fresh[name] - goal) < 0.04 for name, goal in targets.items())
"""


def test_it_is_measured_blanked_and_targeted(tmp_path):
    (tmp_path / "further.py").write_text(NEW_FILE)
    done = subprocess.run([sys.executable, "-c", USE, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
