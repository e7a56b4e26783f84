"""Run a short selection of the tests with each dependency at exactly its lower bound."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTRAS = ("bbob", "lshade", "dask")
TOOLS = ("pytest", "hypothesis")
# Beside each are the libraries for which it is here.
TESTS = (
    "tests/test_machine.py",  # numba's cache, filelock, scipy's nnls
    "tests/problems/test_bbob.py",  # ioh
    "tests/running/test_baselines.py",  # scipy, cma, minionpy
    "tests/lookalikes/test_sheet.py",  # pandas, openpyxl
    "tests/lookalikes/test_fit.py::test_held_out_points_play_no_part",  # numpy
    "tests/objectives/test_problems.py::test_no_point_dominates_any_of_the_front",  # moocore
    "tests/studies/test_parallel.py::test_worker_processes",  # pymoo, joblib, cloudpickle
    "tests/cli/test_cli.py::test_compare_report_and_export",  # typer, matplotlib, jinja2
)


def pinned(requirement: str) -> str:
    if not (bound := re.fullmatch(r"([\w.-]+)>=([\w.]+)(,<[\w.]+)?", requirement)):
        sys.exit(f"write {requirement!r} in pyproject.toml as name>=version")
    return f"{bound[1]}=={bound[2]}"


def run(*command: object, **options) -> None:
    subprocess.run(list(map(str, command)), check=True, **options)


project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
optional = [each for extra in EXTRAS for each in project["optional-dependencies"][extra]]
pins = [pinned(each) for each in project["dependencies"] + optional]
print(*pins, flush=True)
with tempfile.TemporaryDirectory() as folder:
    run(sys.executable, "-m", "venv", folder)
    python = Path(folder, "bin", "python")
    pip = python, "-m", "pip", "--quiet", "--disable-pip-version-check"
    run(*pip, "install", "--no-compile", *pins, *TOOLS)
    # Two versions of numba that share a cache replace each other's files.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": f"{folder}/numba"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each worker compiles all that it imports
    run(python, "-m", "pytest", "-q", "--disable-warnings", *TESTS, cwd=ROOT, env=environment)
