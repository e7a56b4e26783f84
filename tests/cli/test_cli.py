import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from icop_pymoo import ICOP, MultiObjectiveICOP, Results, Suite
from icop_pymoo._util.checks import choice
from icop_pymoo.cli.main import run


@pytest.fixture
def icop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        assert run(line.split()) == status
        return capsys.readouterr()[status != 0]

    return call


def test_compare_report_and_export(icop):
    assert "The runs are in study.db" in icop(
        "compare jump cga BGA --n-var 9 --budget 2e2 --runs 2 -j 1"
    )
    icop("report study.db --features jump --n-var 9")
    assert "Where each algorithm wins" in Path("study.html").read_text(encoding="utf-8")
    icop("export study.db --csv r.csv --latex r.tex --ioh ioh")
    assert len(pd.read_csv("r.csv")) == 24
    assert "--force" in icop("export study.db --csv r.csv", 1)
    assert "--force" in icop("report study.db", 1)
    icop("export study.db --csv r.csv --table summary --force")
    assert len(pd.read_csv("r.csv")) == 12


def test_the_command_slices_several_files(icop):
    line = "compare bbob lbfgsb --instances 1 --budget 4d --runs 1 -j 1"
    icop(f"{line} --n-var 2,3 -o a.db")
    icop(f"{line} --n-var 4 -o b.db")
    icop("export a.db b.db --csv r.csv --group Moderate --n-var 2 --n-var 4 --budget 3d --by n_var")
    assert sorted(path.name for path in Path().glob("*.csv")) == ["r-2.csv", "r-4.csv"]
    assert pd.read_csv("r-4.csv").n_eval.tolist() == [12] * 4
    icop("export a.db --csv e.csv --latex e.tex --table errors --budgets 2,2d --problem *f01*")
    assert pd.read_csv("e.csv").evaluations.tolist() == [2, 2, 4, 6]
    assert "Median error after 2 evaluations per dimension" in Path("e.tex").read_text()
    icop("export b.db --paper figures --problem bbob-f01-i1-d4 --algorithm LBFGSB")
    assert "--force" in icop("export b.db --paper figures", 1)
    assert "(0 of 1)" in icop("report a.db b.db --problem bbob-f02-i1-d3 --budget 1")
    for flags, message in [
        ("--n-var 9", "choose from: 2, 3"),
        ("--budget 9", "above the study's"),
        ("--budget lots", "100d"),
        ("--problem f99", "no problem matches"),
        ("--n-var 2 --problem *d3", "slice is empty"),
        ("--by colour", "n_var"),
        ("--targets 1", "no effect"),
    ]:
        assert message in icop(f"export a.db --csv x.csv {flags}", 1)


def test_a_job_takes_its_problems_and_a_function_from_a_file(icop):
    Path("my.py").write_text("def corner(f, xl, xu, budget, rng):\n    f(xl)\n")
    icop("compare pymoo my.py:corner --n-var 3, --problem s* --runs 1 -j 1")
    icop("export study.db --csv r.csv")
    assert pd.read_csv("r.csv").problem.tolist() == ["schwefel-d3", "sphere-d3"]
    assert "my.py:mine" in icop("compare pymoo my.py --n-var 3", 1)


def test_runs_that_pass_the_timeout_fail_the_command(icop):
    line = "compare jump cga --n-var 9 --budget 200 --runs 1 -j 1"
    assert "passed the timeout" in icop(f"{line} --timeout 1e-6", 1)
    assert "Runs that hit the optimum" in icop(line)


def test_measure_and_list(icop):
    ICOP.random(2, 5, seed=1).save("mine.json")
    assert "mine.json covers 1 of 100 cells" in icop("measure mine.json")
    assert "cmaes" in icop("list") and "schwefel" in icop("list pymoo --n-var 3")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("compare bbbob de --n-var 2", 1, "did you mean 'bbob'"),
        ("compare pymoo de", 1, "--n-var"),
        ("compare pymoo dee --n-var 2", 1, "pso"),
        ("compare jump de --n-var 9", 1, "real-valued"),
        ("compare none.json de", 1, "none.json: No such file"),
        ("compare pymoo de --n-var two", 2, "--n-var"),
        ("report none.db", 1, "none.db: No such file"),
        ("frobnicate", 2, "No such command"),
    ],
)
def test_a_users_error_is_one_line(icop, line, status, message):
    (only,) = icop(line, status).splitlines()
    assert message in only and not list(Path().iterdir())


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from icop_pymoo.cli.main import run; run(['--help']); run(['compare', '-h'])\n"
        "assert not {'numba', 'matplotlib', 'numpy'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "--budget" in done.stdout


def test_generate_extend_and_map_never_overwrite_unasked(icop):
    commands = [
        "generate --n-var 2 --fdc -0.5 --copies 2 --n-seeds 8 -j 1",
        "extend suite.json 1 -j 1",
        "map extended.json atlas --n-var 2",
    ]
    outputs = [icop(command) for command in commands]
    assert "icop-d2-s8-fdc-0.5-2  fdc -0." in outputs[0] and "with 3 problems" in outputs[1]
    assert "atlas covers" in outputs[2]
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert all("--force" in icop(command, 1) for command in commands)
    assert before == {path: path.read_bytes() for path in Path().iterdir()}
    assert "with 1 problem" in icop("generate --n-var 2 --il 0.3 --force -j 1")


def test_generating_on_workers_prints_no_warning(tmp_path):
    flags = ["--n-var", "2", "--fdc", "0.5", "--n-seeds", "5", "-j", "2"]
    command = [sys.executable, "-m", "icop_pymoo", "generate", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_command_takes_sizes_alike(icop):
    sizes = "--n-var 4,5 --n-obj 2,3"
    assert len(icop(f"list dtlz {sizes}").splitlines()) == 28
    icop(f"compare dtlz nsga2 {sizes} --problem dtlz2* --budget 20 --runs 1 -j 1")
    icop("export study.db --csv r.csv --n-obj 3 --n-var 4")
    assert pd.read_csv("r.csv").problem.tolist() == ["dtlz2-m3-d4"]
    assert "2, 3" in icop("report study.db --n-obj 4", 1)
    assert "call compare from Python" in icop("compare own.py:Beam de", 1)


def test_extending_one_size_of_a_file_keeps_the_others(icop):
    one, two = ICOP.random(2, 4, seed=1), MultiObjectiveICOP.random(2, 4, seed=1)
    Suite({"one": one, "two": two}).save("old.json")
    assert icop("list old.json --n-obj 2") == "two\tMultiObjectiveICOP\tn_var=2\tn_obj=2\n"
    assert "--n-obj" in icop("extend old.json 1", 1)
    icop("extend old.json 1 --n-obj 2 --front convex --n-seeds 5 --budget 100 -j 1")
    *old, new = Suite.load("extended.json").values()
    assert (len(old), new.n_obj, new.front, len(new.positions)) == (2, 2, "convex", 5)


def test_a_list_of_dimensions_does_not_add_stored_problems_again(icop):
    line = "compare pymoo lbfgsb --problem sphere* --budget 9 --runs 1 -j 1"
    icop(f"{line} --n-var 2")
    assert "both as 'sphere' and as 'sphere-d2'" in icop(f"{line} --n-var 2,3", 1)
    icop(f"{line} --n-var 3,")
    assert list(Results.load("study.db").problems.index) == ["sphere", "sphere-d3"]
    assert "both as" not in icop(f"{line} --n-var 2")


def test_instances_are_a_count_or_a_list(icop):
    def gaps(typed):
        return [name[-1] for name in icop(f"list jump --n-var 9 --instances {typed}").split()[::3]]

    assert [gaps("2"), gaps("2,"), gaps("2,5")] == [["1", "2"], ["2"], ["2", "5"]]


@pytest.mark.filterwarnings("ignore:.*(measured|unplaced)")
def test_features_are_taken_only_in_the_sizes_that_a_study_has(icop):
    icop("compare dtlz nsga2 --n-obj 2,7 --problem dtlz1* --budget 9 --runs 1 -j 1")
    assert "Wrote study.html" in icop("report study.db --features dtlz")


def test_names_that_differ_only_in_case_stay_apart():
    names = ["de", "DE", "PSO"]
    assert [choice("name", typed, names) for typed in ("de", "DE", " pso")] == names
