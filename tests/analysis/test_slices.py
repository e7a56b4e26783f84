"""select and by, and several files as one study."""

import os
import shutil
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from helpers import (
    DATA,
    FAILED,
    Function,
    Visits,
    assert_same_runs,
    bowl,
    fake_results,
    hit,
    small_study,
)
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.problems import get_problem

from icop_pymoo import (
    ICOP,
    CompactGA,
    Jump,
    Noisy,
    OnePlusOneEA,
    Optimiser,
    Restarted,
    Results,
    Suite,
    baselines,
    compare,
    get_suite,
)


@Optimiser
def brief(f, xl, xu, budget, rng):
    f(rng.uniform(xl, xu, (35, len(xl))))


REAL = {
    "icop": ICOP.random(2, 5, seed=1),
    "unknown": Function(bowl, n_var=3),
    "constrained": Function(bowl, g=lambda X: 0.95 - X[:, 0]),
    "noisy": Noisy(ICOP.random(2, 5, seed=2), 0.1),
}
STUDIES = {
    "real": (
        REAL,
        {"DE": DE(pop_size=8), "brief": brief, "again": Restarted(brief), **baselines("lbfgsb")},
    ),
    "compiled": ({"jump": Jump(8, 2)}, {"cGA": CompactGA(9), "EA": OnePlusOneEA()}),
}


@pytest.mark.parametrize("kind", STUDIES)
def test_a_smaller_budget_equals_the_study_that_had_it(kind):
    def study(budget):
        return compare(*STUDIES[kind], budget=budget, runs=2, precision=1e-3, n_jobs=1)

    whole = study(80)
    first_hit = int(whole.runs.hit_evaluation.min())
    for budget in (1, first_hit, 35, lambda p: 9 * p.n_var):
        ours, theirs = whole.select(budget=budget), study(budget)
        assert_same_runs(ours, theirs)
        for table in ("summary", "tests", "ecdf"):
            pd.testing.assert_frame_equal(getattr(ours, table)(), getattr(theirs, table)())
        assert ours.verdict() == theirs.verdict() and ours.problems.equals(theirs.problems)
        assert "cut from longer" in " ".join(ours.notes())
    assert whole.select(budget=80).notes() == whole.notes()


def test_a_cut_run_gives_no_point_or_time_of_the_longer_one():
    whole = small_study(Function(bowl))
    last = int(whole.trace("p", "a", 0).evaluations[-1])
    assert np.array_equal(whole.select(budget=last).best_x("p", "a", 0), whole.best_x("p", "a", 0))
    with pytest.raises(ValueError, match="smaller budget"):
        whole.select(budget=last - 1).best_x("p", "a", 0)
    assert whole.select(budget=50).timings().seconds.isna().all()


@pytest.fixture(scope="module")
def mixed():
    bbob = get_suite("bbob", n_var=[3, 2], instances=[2, 7]).filter(
        lambda _, p: p.function in (5, 6)
    )
    suite, algorithms = bbob | {"icop": REAL["icop"]}, {"brief": brief, **baselines("slsqp")}
    return suite, algorithms, compare(suite, algorithms, budget=40, runs=2, n_jobs=1)


def test_a_slice_equals_the_study_of_its_problems_and_algorithms(mixed):
    suite, algorithms, results = mixed
    flat = suite.filter(lambda _, problem: problem.n_var == 2)
    direct = compare(flat, dict(reversed(algorithms.items())), budget=40, runs=2, n_jobs=1)
    table = results.problems
    for problems in (
        flat,
        list(flat)[::-1],
        table.n_var == 2,
        table.n_var.to_numpy() == 2,
        list(table.n_var == 2),
        table.query("n_var == 2"),
        lambda p: p.n_var == 2,
    ):
        part = results.select(problems, ["slsqp", "brief"])
        assert_same_runs(part, direct)
        assert part.verdict() == direct.verdict() and part.notes() == direct.notes()
    assert results.select("icop", "brief").runs.shape[0] == 2


def test_by_loses_no_problem_and_orders_its_keys(mixed):
    results = mixed[2]
    assert list(results.by("N_VAR")) == [2, 3] and list(results.by("instance")) == [
        2,
        7,
        "no instance",
    ]
    groups = results.by("group")
    assert {k: len(v.problems) for k, v in groups.items()} == {
        "separable": 4,
        "moderate": 4,
        "no group": 1,
    }
    assert groups["moderate"].by("n_var")[3].title == "moderate, 3-D"
    assert groups["moderate"].overall().n_blocks == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problems": []}, "slice is empty"),
        ({"problems": lambda p: p.n_var == 9}, "slice is empty"),
        ({"algorithms": []}, "slice is empty"),
        ({"problems": "icp"}, "no problem 'icp'"),
        ({"problems": [True, False]}, "2 entries for 9 problems"),
        ({"algorithms": ["brief", 3]}, "no algorithm 3; there are brief and slsqp"),
        ({"budget": 41}, "41 is above the study's, which is 40"),
        ({"budget": 0}, "at least 1"),
        ({"budget": 2.5}, "whole number"),
    ],
)
def test_a_bad_slice_is_refused(mixed, options, message):
    with pytest.raises(ValueError, match=message):
        mixed[2].select(**options)


def test_a_failed_run_stays_failed_and_a_pair_that_never_ran_is_an_empty_slice():
    results = fake_results({("p", "a"): [hit(50), FAILED], ("q", "b"): [hit(5)]})
    assert results.select(budget=49).runs.status.tolist() == ["budget", "failed", "hit"]
    with pytest.raises(ValueError, match="b did not run on p"):
        results.select("p", "b")
    assert list(results.select(algorithms="b").by("n_var")[2].problems.index) == ["q"]
    with pytest.raises(ValueError, match="same name"):
        results.renamed({"a": "b"})


def test_problems_carry_their_labels_into_files_and_studies(tmp_path):
    groups = [p.group for p in get_suite("bbob", n_var=2, instances=1).values()]
    assert [groups.count(name) for name in dict.fromkeys(groups)] == [5, 4, 5, 5, 5]
    mine = ICOP.random(2, 3, seed=1)
    mine.group = "easy"
    (get_suite("pymoo", n_var=[2, 3]) | {"mine": mine}).save(tmp_path / "s.json")
    results = compare(Suite.load(tmp_path / "s.json"), {"a": brief}, budget=5, runs=1, n_jobs=1)
    assert results.problems.loc["sphere-d3", ["n_var", "function"]].tolist() == [3, "sphere"]
    assert results.problems.group["mine"] == "easy"
    assert (len(results.problems), results.overall().n_blocks) == (16, 9)


@pytest.mark.parametrize("name", ["bbob", "ma-bbob", "pbo", "jump", "atlas"])
def test_a_list_of_dimensions_joins_their_suites(name):
    sizes = [2, 5] if name == "atlas" else [4, 9]
    options = {} if name == "atlas" else {"instances": [2]}
    apart = [key for n in sizes for key in get_suite(name, n_var=n, **options)]
    assert list(get_suite(name, n_var=np.array(sizes), **options)) == apart
    with pytest.raises(ValueError, match="number of values in n_var"):
        get_suite(name, n_var=[])


def job(path, problems="pq", algorithms=None, shift=0.0, **options):
    suite = {name: ICOP([[0.2] * n, [0.7] * n], [0, 1 + shift]) for name, n in (("p", 2), ("q", 3))}
    return compare(
        {name: suite[name] for name in problems},
        algorithms or {"a": DE(pop_size=8)},
        **{"budget": 30, "runs": 2, "n_jobs": 1, "out": path, **options},
    )


def test_the_files_of_a_job_array_load_as_the_one_study(tmp_path):
    tailored = {"a": lambda problem: DE(pop_size=4 * problem.n_var)}
    job(tmp_path / "0.db", "p", tailored)
    job(tmp_path / "1.db", "q", tailored, runs=1)
    job(tmp_path / "2.db", "q", tailored)
    job(tmp_path / "3.db", "pq", {"b": brief})
    whole, paths = job(None, "pq", {**tailored, "b": brief}), sorted(tmp_path.glob("*.db"))
    for merged in (Results.load(paths), Results.load(*paths)):
        assert_same_runs(merged, whole)
        assert merged.notes() == whole.notes() and merged.problems.equals(whole.problems)
    assert "Not every algorithm" in " ".join(Results.load(paths[0], paths[3]).notes())
    with pytest.raises(ValueError, match="no file"):
        Results.load(tmp_path.glob("*.none"))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 1, "problems": "q"}, "seed differs"),
        ({"precision": 1e-3, "problems": "q"}, "precision differs"),
        ({"budget": 31, "algorithms": {"b": brief}}, "budget of the problem 'p' differs"),
        ({"shift": 1.0, "algorithms": {"b": brief}}, "problem 'p' differs.*values"),
        ({"algorithms": {"a": DE(pop_size=9)}}, "algorithm 'a' differs.*pop_size"),
        ({"algorithms": {"a": DE(pop_size=9)}, "problems": "q"}, "algorithm 'a' differs"),
    ],
)
def test_a_conflict_is_refused(other, message, tmp_path):
    job(tmp_path / "a.db", "p")
    job(tmp_path / "b.db", **other)
    with pytest.raises(ValueError, match=f"a.db and .*b.db conflict: the .*{message}"):
        Results.load(tmp_path / "a.db", tmp_path / "b.db")


def test_one_run_with_two_courses_is_a_conflict_and_a_failed_one_gives_way(tmp_path, monkeypatch):
    problem = Function(lambda X: bowl(X) + float(os.environ["SHIFT"]))
    for shift in ("0", "1", "broken"):
        monkeypatch.setenv("SHIFT", shift)
        with pytest.warns(UserWarning) if shift == "broken" else nullcontext():
            small_study(Function(problem.f), out=tmp_path / f"{shift}.db")
    assert Results.load(tmp_path / "broken.db", tmp_path / "0.db").runs.status[0] == "budget"
    with pytest.raises(ValueError, match="run 0 of 'a' on 'p' differs"):
        Results.load(tmp_path / "0.db", tmp_path / "1.db")


def test_files_of_version_1_load_together(tmp_path):
    paths = [shutil.copy(DATA / "formats" / "study-1.db", tmp_path / name) for name in "ab"]
    assert_same_runs(Results.load(paths), Results.load(paths[0]))


@pytest.mark.parametrize("name", ["ma-bbob", "jump"])
def test_jobs_by_dimension_have_the_blocks_of_the_one_study(name, tmp_path):
    def study(n_var, out=None):
        corner = Optimiser(lambda f, xl, *_: f(xl))
        suite = get_suite(name, n_var=n_var, instances=2)
        return compare(suite, {"a": corner}, budget=1, runs=1, n_jobs=1, out=out)

    study(3, tmp_path / "3.db"), study(4, tmp_path / "4.db")
    blocks = Results.load(tmp_path / "3.db", tmp_path / "4.db").overall().blocks
    assert blocks.equals(study([3, 4]).overall().blocks) and blocks.nunique() == 2


def test_a_label_may_be_added_to_a_stored_study_but_not_changed(tmp_path):
    problem = Function(bowl)
    small_study(problem, out=tmp_path / "s.db")
    shutil.copy(tmp_path / "s.db", tmp_path / "before.db")
    problem.instance = 1
    small_study(problem, out=tmp_path / "s.db")
    assert Results.load(tmp_path / "s.db", tmp_path / "before.db").problems.instance["p"] == 1
    problem.instance = 2  # It may well be a setting.
    with pytest.raises(ValueError, match="instance was 1"):
        small_study(problem, out=tmp_path / "s.db")


@pytest.mark.filterwarnings("ignore:Runs beat")
def test_an_optimum_that_one_job_gave_up_is_unknown_unless_it_ended_another_jobs_runs(tmp_path):
    for name, x in {"beats": 0.0, "misses": 0.9, "hits": 0.5}.items():
        problem = Function(lambda X: X[:, 0], optimum=0.5)
        compare(
            {"p": problem}, {name: Visits([x] * 3)}, budget=2, runs=1, n_jobs=1, out=tmp_path / name
        )
    assert Results.load(tmp_path / "misses", tmp_path / "beats").problems.optimum.isna().all()
    with pytest.raises(ValueError, match="make all its runs in one file"):
        Results.load(tmp_path / "hits", tmp_path / "beats")


def labelled_study(problems, **options):
    return compare(problems, {"a": Visits([0.0] * 4)}, budget=2, runs=1, n_jobs=1, **options)


def names_by(results, key):
    return {value: list(part.problems.index) for value, part in results.by(key).items()}


def test_by_takes_the_settings_of_our_problems_also_at_their_defaults(tmp_path):
    problems = {
        "plain": ICOP.random(4, 3, seed=1),
        "aligned": ICOP.random(4, 3, seed=1, rotated=False, power=3),
        "steep": ICOP.random(4, 5, seed=1, condition=1e4),
        "noisy": Noisy(ICOP.random(4, 5, seed=2, condition=1e4, ruggedness=0.5), 0.1),
        "sphere": get_problem("sphere", n_var=4),
    }
    made = labelled_study(problems, out=tmp_path / "s.db")
    for results in (made, Results.load(tmp_path / "s.db")):
        assert names_by(results, "Condition") == {
            1: ["plain", "aligned"],
            1e4: ["steep", "noisy"],
            "no condition": ["sphere"],
        }
        assert names_by(results, "rotated")[False] == names_by(results, "power")[3] == ["aligned"]
        assert names_by(results, "sd")[0.1] == names_by(results, "ruggedness")[0.5] == ["noisy"]
        assert names_by(results, "n_seeds")[5] == ["steep", "noisy"]
        assert results.by("condition")[1e4].title == "condition 10000"
        assert list(results.select(lambda p: p.condition > 1).problems.index) == ["steep", "noisy"]
    assert names_by(labelled_study({f"k{k}": Jump(4, k) for k in (2, 1)}), "k") == {
        1: ["k1"],
        2: ["k2"],
    }


def test_by_takes_a_users_attributes_but_none_replaces_a_column_of_ours():
    problems = {name: Function(bowl, n_var=4) for name in "abc"}
    for problem, load in zip(problems.values(), [1, np.int64(1), 2.5], strict=True):
        problem.load, problem.Load, problem.budget, problem.fdc = load, "heavy", 99, "none"
    results = labelled_study(problems)
    assert names_by(results, "load") == {1: ["a", "b"], 2.5: ["c"]}
    assert list(results.by("Load")) == ["heavy"] and list(results.by("budget")) == [2]
    with pytest.raises(ValueError, match=r"did you mean '[lL]oad'"):
        results.by("lod")


def test_odd_settings_and_measures_keep_problems_apart_and_can_be_sliced(tmp_path):
    problems = {name: Function(bowl, n_var=4) for name in "abcd"}
    for problem, key in zip(problems.values(), [2**60, 2**60 + 1, 0.5, np.nan], strict=True):
        problem.key, problem.features = key, {"name": 0.5, 7: 0.25}
    made = labelled_study(problems, out=tmp_path / "s.db")
    for results in (made, Results.load(tmp_path / "s.db")):
        assert list(names_by(results, "key").values()) == [["c"], ["a"], ["b"], ["d"]]
        assert list(results.select(lambda p: p.name == "b", budget=1).problems.index) == ["b"]
