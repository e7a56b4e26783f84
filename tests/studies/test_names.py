"""One name is one thing, whether problems are added to a file or files are loaded together."""

import os
import shutil
import sys

import numpy as np
import pytest
from helpers import DATA, Function, Visits, assert_same_runs, bowl, partly_failing
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.problems import get_problem

from icop_pymoo import (
    CompactGA,
    Jump,
    Noisy,
    Optimiser,
    PermutationGA,
    PermutationRandomSearch,
    Restarted,
    Results,
    baselines,
    compare,
    get_suite,
    sweep,
)
from icop_pymoo.running import run
from icop_pymoo.studies.identity import libraries

pytestmark = pytest.mark.filterwarnings("ignore:This study mixes versions")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(problems, algorithms, out="s.db", **options):
    options = {"budget": 20, "runs": 1, "n_jobs": 1, **options}
    return compare(problems, algorithms, out=out, **options)


def sphere(n_var):
    return {f"sphere-{n_var}": get_problem("sphere", n_var=n_var)}


@pytest.fixture(params=["added", "loaded together"])
def both(request):
    """Joins two calls, each given as its problems and algorithms."""

    def joined(first, second):
        files = ["a.db", "a.db" if request.param == "added" else "b.db"]
        study(*first, out=files[0])
        study(*second, out=files[1])
        return Results.load(sorted(set(files)))

    return joined


def small(problem):
    return DE(pop_size=4 * problem.n_var)


def large(problem):
    return DE(pop_size=5 * problem.n_var)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DE(pop_size=8), GA(pop_size=8), "class was DE"),
        (DE(pop_size=8), DE(pop_size=9), "pop_size was 8"),
        (small, large, "function that makes it is another"),
        (DE(pop_size=8), large, "pop_size was 8"),
        (small, DE(pop_size=9), "pop_size was 8"),
    ],
)
def test_an_algorithm_cannot_change_with_the_problem(old, new, message, both):
    with pytest.raises(ValueError, match=f"algorithm 'a'.*{message}"):
        both((sphere(2), {"a": old}), (sphere(3), {"a": new}))


def test_one_function_may_make_another_algorithm_for_each_problem(both):
    assert len(both((sphere(2), {"a": small}), (sphere(3), {"a": small})).runs) == 2


def test_such_a_function_may_keep_a_log(both):
    made, asked = [], []

    def logging(problem):
        made.append(problem.n_var)
        return Optimiser(lambda f, xl, *_: asked.append(f(xl)))

    assert len(both((sphere(2), {"a": logging}), (sphere(3), {"a": logging})).runs) == 2


def test_an_object_may_become_a_function_that_makes_the_same():
    study(sphere(2), {"a": DE(pop_size=8)})
    assert len(study(sphere(2) | sphere(3), {"a": small}).runs) == 2


def test_a_sweep_takes_more_problems():
    for n_var in (5, 6):
        sweep(Jump, CompactGA, {"n_var": n_var, "k": 1}, budget=9, runs=1, n_jobs=1, out="s.db")
    assert len(Results.load("s.db").runs) == 2


@Optimiser
def reading(f, xl, xu, budget, rng):
    while True:
        f(float(os.environ["SHARE"]) * rng.uniform(xl, xu))


def test_what_an_algorithm_reads_is_checked_on_a_new_problem_too(monkeypatch):
    monkeypatch.setenv("SHARE", "1")
    for out in ("s.db", "2.db"):
        study(sphere(2), {"a": reading}, out=out)
    study(sphere(3), {"a": reading})
    study(sphere(3), {"a": reading}, out="3.db")
    assert len(Results.load("2.db", "3.db").runs) == 2
    monkeypatch.setenv("SHARE", "0.5")
    with pytest.raises(ValueError, match="asks for other points"):
        study(sphere(4), {"a": reading})
    study(sphere(4), {"a": reading}, out="4.db")
    with pytest.raises(ValueError, match="asks for other points"):
        Results.load("2.db", "4.db")


def test_no_upgrade_switches_off_that_check(monkeypatch, upgrade):
    monkeypatch.setenv("SHARE", "1")
    study(sphere(2), {"a": reading})
    upgrade("numba")
    study(sphere(2), {"a": reading}, runs=2)
    monkeypatch.setenv("SHARE", "0.5")
    with pytest.raises(ValueError, match=r"asks for other points.*numba was .* and is now 9\."):
        study(sphere(2), {"a": reading}, runs=3)


def test_a_run_records_the_libraries_that_its_code_uses_and_no_others():
    def imports(X):
        import PIL.Image  # Its distribution has another name.

        return bowl(X) * bool(PIL.Image)

    def recorded(problem, algorithm):
        (versions,) = study({"p": problem}, {"a": algorithm}, out=None).versions
        return {name.lower() for name in versions} - {"python", "icop_pymoo", *run.ALWAYS_RECORDED}

    bbob = get_suite("bbob", n_var=2, instances=1)["bbob-f01-i1-d2"]
    assert recorded(Function(bowl), DE()) == set()
    assert recorded(Function(imports), DE()) == {"pillow"}
    assert recorded(Function(lambda X: bowl(X) * bool(pytest.approx)), DE()) == {"pytest"}
    assert recorded(bbob, Restarted(baselines("lshade")["lshade"])) == {"ioh", "minionpy"}
    assert not libraries._distributions(next(iter(sys.stdlib_module_names)))


def offset(X):
    return bowl(X) + float(os.environ["OFFSET"]) + 1e-3 * np.random.rand(len(X))


def test_files_compare_what_a_problem_reads(monkeypatch):
    for name, value in {"a": "0", "b": "0", "c": "1e-6"}.items():
        monkeypatch.setenv("OFFSET", value)
        study({"p": Function(offset)}, {name: DE()}, out=f"{name}.db")
    assert len(Results.load("a.db", "b.db").runs) == 2
    with pytest.raises(ValueError, match=r"problem 'p' differs.*what it reads has changed"):
        Results.load("a.db", "b.db", "c.db")


def test_noise_that_no_seed_fixes_is_no_difference():
    def noisy(X):
        return np.frombuffer(os.urandom(4 * len(X)), np.uint32) / 2**32

    for name in "ab":
        study({"p": Function(noisy)}, {name: DE()}, out=f"{name}.db")
    assert len(Results.load("a.db", "b.db").runs) == 2


@pytest.mark.parametrize("make", [lambda: get_problem("sphere"), lambda: Function(bowl)])
def test_a_problem_does_not_count_twice(make, both):
    with pytest.raises(ValueError, match="would count twice"):
        both(({"p": make()}, {"a": DE()}), ({"q": make()}, {"a": DE()}))


def test_problems_that_differ_only_in_what_they_read_are_two(monkeypatch):
    for name in "01":
        monkeypatch.setenv("OFFSET", name)
        study({name: Function(offset)}, {"a": DE()})
        study({name: Function(offset)}, {"a": DE()}, out=f"{name}.db")
    assert len(Results.load("s.db").runs) == len(Results.load("0.db", "1.db").runs) == 2


def shuffling(f, xl, xu, budget, rng):
    while True:
        f(rng.permutation(len(xl)))


@pytest.mark.parametrize("orders", [PermutationGA(5), Restarted(Optimiser(shuffling))], ids=type)
@pytest.mark.parametrize("vtype", [int, None])
def test_permutations_do_not_compete_with_other_points(orders, vtype, both):
    jobs = {"p": Function(lambda X: X.cumsum(axis=1).sum(axis=1), 5, vtype=vtype, xu=4)}
    integers = GA(pop_size=5, repair=RoundingRepair())
    with pytest.raises(ValueError, match="declares no space"):
        study(jobs, {"orders": orders, "integers": integers}, out=None)
    with pytest.raises(ValueError, match="declares no space"):
        both((jobs, {"orders": orders}), (jobs, {"integers": integers}))
    assert len(study(jobs, {"a": orders, "b": PermutationRandomSearch()}, out=None).runs) == 2


# A file of 0.2.0, with runs of its baselines, on a noisy problem, and without a feasible point

OLD = {"noisy": Noisy(get_problem("sphere", n_var=2), 0.5), "g6": get_problem("g6")}


@pytest.fixture
def old():
    return shutil.copy(DATA / "formats" / "study-3-baselines.db", "s.db")


def test_an_older_baselines_runs_load_and_never_mix_with_new_ones(old):
    assert set(Results.load(old).algorithms) == {"lbfgsb", "restarted", "DE"}
    new = baselines("lbfgsb")
    restarted = {"restarted": lambda problem: Restarted(new["lbfgsb"])}
    for problems, algorithms in (OLD, new), (sphere(3), new), (sphere(3), restarted):
        with pytest.raises(ValueError, match="earlier release's baseline"):
            study(problems, algorithms)
        study(problems, algorithms, out="new.db")
        with pytest.raises(ValueError, match="earlier release's baseline"):
            Results.load(old, "new.db")
        os.remove("new.db")
    assert len(study({"g6": OLD["g6"]}, {"lbfgsb 2": new["lbfgsb"]}).runs) == 1


def test_so_it_is_with_several_objectives_where_they_changed():
    shutil.copy(DATA / "formats" / "study-3-fronts.db", "s.db")
    zdt = {f"zdt{i}": get_problem(f"zdt{i}", n_var=3) for i in (1, 2)}
    assert len(study(zdt, baselines("nsga2", "sms-emoa"), budget=120).runs) == 4
    for name in ("nsga3", "moead"):
        for problems in (zdt, {"zdt2": zdt["zdt2"]}):
            with pytest.raises(ValueError, match="earlier release's baseline"):
                study(problems, baselines(name), budget=120)


def test_runs_that_saw_nan_are_made_again_before_new_ones_join_them():
    shutil.copy(DATA / "formats" / "study-3-nan.db", "s.db")
    before = Results.load("s.db").runs.best_f[0]
    arguments = {"p": Function(partly_failing)}, {"DE": DE(pop_size=10)}
    resumed, new = (study(*arguments, budget=200, runs=2, out=out) for out in ("s.db", None))
    assert_same_runs(resumed, new)
    assert new.runs.best_f[0] != before


def test_what_an_older_file_lacks_puts_no_run_at_a_disadvantage(old):
    before = Results.load(old)
    assert "Resume the study to have those runs made again" in " ".join(before.notes())
    study({"g6": OLD["g6"]}, {"new": Visits([50.0, 50.0])})
    assert Results.load(old).select("g6", ["DE", "new"]).summary()["rank"].tolist() == [1.5, 1.5]
    resumed, new = (study(OLD, {"DE": DE(pop_size=10)}, out=out).runs for out in (old, None))
    assert resumed.final_f[0] == new.final_f[0] > new.best_f[0]
    assert resumed.best_f[0] == before.select("noisy", "DE").runs.best_f[0]
