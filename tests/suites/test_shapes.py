import json

import pytest
from helpers import Function, bowl

from icop_pymoo import Jump, Shape, Suite, ela_distance, extend_suite, get_suite, run_recipe
from icop_pymoo.cli.main import run
from icop_pymoo.suites import job
from icop_pymoo.suites.shapes import drawn_options

QUICK = {"n_samples": 500, "budget": 100, "seed": 1, "n_jobs": 1}


def test_new_problems_lie_far_from_those_without_an_optimum_and_resume(tmp_path, monkeypatch):
    mine = {"bowl": Function(bowl, n_var=2), "flat": Function(lambda X: 0 * X[:, 0], n_var=2)}
    options = {"measures": "ela", "out": tmp_path / "s.json", "only_new": True, **QUICK}
    with pytest.warns(UserWarning, match="'flat' is unplaced"):
        suite = extend_suite(mine, 2, **options)
    table = suite.features(measures="ela", seed=5, n_samples=4000).drop("flat")
    distances = ela_distance(table, table, n_var=2)
    assert list(table.index) == ["bowl", "shaped-d2-ela-1", "shaped-d2-ela-2"]
    assert min(distances[1, 0], *distances[2, :2]) > 0.7

    # As if it had been interrupted after the first.
    document = json.loads(options["out"].read_text())
    whole, document["job"]["finished"] = document["problems"].copy(), False
    del document["problems"][1]
    options["out"].write_text(json.dumps(document))
    calls, evolve = [], job._evolve
    monkeypatch.setattr(job, "_evolve", lambda arguments: calls.append(1) or evolve(arguments))
    with pytest.warns(UserWarning, match="'flat' is unplaced"):
        extend_suite(mine, 2, **options)
    assert Suite.load(options["out"]).records() == whole and len(calls) == 4


def test_varied_shapes_are_grouped_and_keep_what_is_given():
    given = {"n_seeds": 25, "rotated": False, "fade": 100}
    suite = extend_suite({}, 2, n_var=2, shapes="varied", **given, **{**QUICK, "budget": 200})
    assert len({problem.condition for problem in suite.values()}) == 2
    for problem in suite.values():
        assert len(problem.values) == 25 and not problem.rotated
        assert ("rugged" in problem.group) == (problem.ruggedness > 0)
    assert all(drawn_options(1, 0, turn)["condition"] == 1 for turn in range(11))


def test_a_recipe_takes_shapes_and_ela_targets_as_people_type_them(tmp_path):
    def made(text):
        (tmp_path / "r.toml").write_text(f"[[icop]]\nn_var = 2\nn_seeds = 6\nbudget = 60\n{text}")
        return run_recipe(tmp_path / "r.toml", n_jobs=1)

    clean = made('condition = 10\nrotated = [true, false]\ntargets = {"ela_distr.skewness" = 0}')
    typed = made('Condition = 1e1\nrotated = ["True", false]\ntargets.ELA_distr.skewness = "0"')
    assert list(clean) == ["shaped-d2-s6-c10-skew+0", "shaped-d2-s6-c10-aligned-skew+0"]
    assert typed.records() == clean.records()
    assert [problem.rotated for problem in clean.values()] == [True, False]


def test_a_job_with_a_shape_resumes_only_with_that_shape(tmp_path):
    path = tmp_path / "s.json"
    options = {"n_var": 2, "n_seeds": 8, "out": path, **QUICK}
    ((name, problem),) = extend_suite({}, 1, shape=Shape(condition=5), **options).items()
    assert name.startswith("shaped-d2") and problem.condition == 5
    document = json.loads(path.read_text())
    del document["job"]["method"]  # Some released files have none.
    document["problems"][0]["settings"]["positions"][0] = [0.05, 0.95]
    path.write_text(json.dumps(document))
    resumed = extend_suite({}, 1, shape=Shape(condition=5), **options)
    assert resumed.records() == document["problems"] and json.loads(path.read_text()) == document
    with pytest.raises(ValueError, match="not written by this same request"):
        extend_suite({}, 1, shape=Shape(condition=6), **options)


def test_the_command_takes_shapes_and_ela(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shape = "--condition 1e3 --ruggedness 0.2 --no-rotated --target ela_distr.skewness=0"
    assert run(f"generate --n-var 2 --n-seeds 9 --budget 200 -j 1 {shape}".split()) == 0
    (problem,) = Suite.load("suite.json").values()
    assert (problem.condition, problem.ruggedness, problem.rotated) == (1e3, 0.2, False)
    assert run(["measure", "suite.json", "--measures", "ela", "--n-samples", "500"]) == 0
    assert "quadx" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("suite", "options", "message"),
    [
        ({"bits": Jump(9, 2)}, {"measures": "ela"}, "ELA features need real vectors"),
        ({"bits": Jump(9, 2)}, {"shapes": "varied"}, "a shape needs real vectors"),
        ({"bits": Jump(9, 2)}, {"ruggedness": 0.5}, "a shape needs real vectors"),
        (get_suite("pymoo", n_var=3), {"measures": "fdc"}, "fdc-dm, ela"),
        ({}, {"n_var": 3, "shapes": "all"}, "given, varied"),
        ({}, {"n_var": 3, "shapes": "varied", "condition": 0}, "condition must be"),
        ({}, {"n_var": 3, "shapes": "varied", "shape": Shape()}, "either shapes or shape"),
        ({}, {"n_var": 51, "measures": "ela"}, "at most 50"),
    ],
)
def test_a_bad_request_is_refused(suite, options, message):
    with pytest.raises(ValueError, match=message):
        extend_suite(suite, 1, **options)
