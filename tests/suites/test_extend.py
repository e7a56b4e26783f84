import copy
import json

import pytest
from helpers import ROOT, Function, bowl

from icop_pymoo import (
    ICOP,
    Jump,
    Suite,
    extend_suite,
    get_suite,
    plot_coverage,
    run_recipe,
)
from icop_pymoo.suites import job

QUICK = {"n_seeds": 20, "budget": 400, "n_samples": 512, "seed": 1, "n_jobs": 1}
OLD = get_suite("pymoo", n_var=3)


@pytest.fixture(scope="module")
def evolve():
    """The job's own `_evolve`, which here makes each problem only once."""
    made, original = {}, job._evolve

    def remembered(arguments):
        key = job.content_hash(arguments)
        if key not in made:
            made[key] = original(arguments)
        return copy.deepcopy(made[key])

    return remembered


@pytest.fixture(scope="module")
def extended(evolve):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job, "_evolve", evolve)
        return extend_suite(OLD, 4, **QUICK)


def test_each_new_problem_fills_an_empty_cell(extended):
    assert list(extended)[:7] == list(OLD) and len(extended) == 11
    assert extended.coverage(seed=5) == OLD.coverage(seed=5) + 4


def test_the_result_does_not_depend_on_the_workers(extended):
    assert extend_suite(OLD, 4, **{**QUICK, "n_jobs": 2}).records() == extended.records()


@pytest.mark.parametrize("in_place", [False, True])
def test_an_interrupted_job_loses_and_repeats_nothing(
    extended, evolve, in_place, tmp_path, monkeypatch
):
    path, calls = tmp_path / "s.json", []

    def interrupted(arguments):
        if (
            path.exists()
            and len(json.loads(path.read_text())["problems"]) == 9
            and None not in calls
        ):
            calls.append(None)
            raise KeyboardInterrupt
        calls.append(arguments["seed"])
        return evolve(arguments)

    monkeypatch.setattr(job, "_evolve", interrupted)
    if in_place:
        OLD.save(path)
    with pytest.raises(KeyboardInterrupt):
        extend_suite(OLD, 4, **QUICK, out=path)
    with pytest.warns(UserWarning, match="unfinished"):
        partial = Suite.load(path)
    old = partial if in_place else OLD
    assert extend_suite(old, 4, **{**QUICK, "seed": None}, out=path).records() == extended.records()
    assert len(calls) == len(set(calls)) and Suite.load(path).records() == extended.records()
    with pytest.raises(ValueError, match="not written by this same request"):
        extend_suite(OLD, 5, **QUICK, out=path)


def test_a_binary_suite_gets_more_problems_than_there_are_bins():
    suite = extend_suite({"jump": Jump(20, 1)}, 11, seed=1, n_jobs=1, n_seeds=16, n_samples=1024)
    assert len(suite) == 12 and suite.coverage() == 10
    assert plot_coverage(suite).get_legend().get_texts()[-1].get_text() == "empty: 0 of 10"


def test_own_problems_are_measured_and_the_unplaced_listed(tmp_path):
    mine = {"known": Function(bowl, at=[0.3] * 3), "unknown": Function(bowl)}
    with pytest.raises(ValueError, match=r"'known'.*only_new"):
        extend_suite(mine, 1, **QUICK, out=tmp_path / "s.json")
    with pytest.warns(UserWarning, match="unplaced.*: unknown"):
        suite = extend_suite(mine, 1, **QUICK, out=tmp_path / "s.json", only_new=True)
    (new,) = Suite.load(tmp_path / "s.json")
    assert list(suite) == [*mine, new] and suite[new].features["fdc"] < 0
    assert "unknown" in plot_coverage({"mine": suite}).get_xlabel()


@pytest.mark.parametrize(
    ("suite", "options", "message"),
    [
        ({}, {}, "is empty.*n_var"),
        ({"a": ICOP.random(2, 3), "b": ICOP.random(3, 3)}, {}, "n_var = 2 and 3"),
        ({"a": ICOP.random(3, 3), "b": Jump(3, 1)}, {}, "space = binary and real"),
        (OLD, {"seeds": 3}, "unexpected keyword argument 'seeds'"),
    ],
)
def test_an_unclear_request_is_refused(suite, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        extend_suite(suite, 1, **options)


@pytest.fixture
def cook(tmp_path):
    def call(text):
        (tmp_path / "r.toml").write_bytes(text.encode())
        return run_recipe(tmp_path / "r.toml", n_jobs=1)

    return call


def test_a_recipe_as_people_type_it_equals_a_clean_one(cook):
    clean = cook(
        "seed = 5\n[[icop]]\nn_var = [2, 3]\nn_seeds = 5\n"
        'targets = {fdc = 0.5, il = "min"}\nbudget = 99'
    )
    messy = cook(
        '\ufeffSeed = "5"\r\n\r\n[ICOP]\r\nN_VAR = [2.0, "3"]\r\nbudget = 99.0\r\nn_seeds = "5"\r\n'
        'Targets = {IL = "Min", FDC = "0.5"}\r\n'
    )
    assert list(clean) == ["icop-d2-s5-fdc+0.5-il-min", "icop-d3-s5-fdc+0.5-il-min"]
    assert messy.records() == clean.records()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[icop]]\nn_var = 2\ntargets = {fcd = 1}", "'fcd'.*fdc, il, dm"),
        ("[[icop]]\nnvar = 2", "'nvar'.*did you mean 'n_var'"),
        ("[[icop]]\nn_var = 2.5\ntargets = {fdc = 1}", "n_var must be a whole"),
        ("[[icop]]\nn_var = 2", "needs the key 'targets'"),
        ("[[icop]]\nn_var = [2, 2]\ntargets = {fdc = 1}", "two problems would be named"),
        ("[[extend]]\nn_new = 'many'\nn_var = 2", "n_new must be"),
        ("seed = 1", "makes nothing"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(cook, text, message):
    with pytest.raises(ValueError, match=message):
        cook(text)


def test_the_shipped_recipes(monkeypatch):
    assert len(run_recipe(ROOT / "problems" / "jump.toml", n_jobs=1)) == 12
    requests = []
    monkeypatch.setattr(job.SuiteJob, "evolve", lambda _, batch, __: requests.extend(batch) or {})
    run_recipe(ROOT / "problems" / "extremes.toml", n_jobs=1)
    assert len({json.dumps([o.arguments["n_var"], o.arguments["targets"]]) for o in requests}) == 12
