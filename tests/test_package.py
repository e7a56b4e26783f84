"""The package as a whole: its layers, its names, and what it promises about kernels."""

import ast
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

import icop_pymoo
from icop_pymoo import ICOP, Jump, dispersion_metric, measure
from icop_pymoo.landscape import _correlation as _kernels
from icop_pymoo.problems import _bits, _idw

PACKAGE = ROOT / "icop_pymoo"
LAYERS = [
    *("problems", "algorithms", "landscape", "generation", "suites", "experiments", "theory"),
    *("reporting", "cli"),
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = path.relative_to(ROOT).parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, [*home, node.module, a.name])) for a in node.names)


def test_a_package_imports_only_from_those_above_it():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    rank = {layer: index for index, layer in enumerate(LAYERS)}
    downward = {
        (path.name, name)
        for path in PACKAGE.rglob("*.py")
        if path.name not in ("__init__.py", "__main__.py")
        for name in imports(path)
        if name.startswith("icop_pymoo.")
        and rank.get(name.split(".")[1], -1) > rank.get(path.relative_to(PACKAGE).parts[0], -1)
    }
    assert downward == {("results.py", "icop_pymoo.reporting.report.write_report")}


@pytest.mark.parametrize("path", sorted(PACKAGE.glob("*/_[a-z]*.py")), ids=lambda path: path.name)
def test_kernels_know_nothing_of_pymoo(path):
    assert not [name for name in imports(path) if name.startswith("pymoo")]


def test_every_public_name_loads_and_is_in_the_reference():
    assert all(getattr(icop_pymoo, name).__doc__ for name in icop_pymoo.__all__)
    listed = re.findall(r"^::: icop_pymoo\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.M)
    assert sorted(listed) == icop_pymoo.__all__


def test_importing_the_package_loads_no_library():
    code = "import sys, icop_pymoo; print(*{'numpy', 'numba', 'pymoo'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()


def test_a_kernel_has_one_signature_whatever_arrays_users_bring():
    X = np.random.default_rng(0).integers(0, 2, (40, 4))
    frozen = X.astype(float)
    frozen.flags.writeable = False
    for points in (X, X.astype(np.float32), np.asfortranarray(X), frozen, X[::2], X.astype(bool)):
        for problem in (ICOP.random(4, 3, power=3), Jump(4, 2)):
            dispersion_metric(points, problem.evaluate(points))
            measure(problem, n_samples=100)
    for kernel in (_idw.evaluate, _bits.evaluate, _kernels.pearson, _kernels.euclidean_row_sums):
        assert len(kernel.signatures) == 1
