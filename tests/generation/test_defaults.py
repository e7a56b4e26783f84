"""An option has one default, by whichever route it is reached."""

import inspect

import pytest

from icop_pymoo import (
    ICOP,
    BinaryICOP,
    MultiObjectiveICOP,
    PermutationICOP,
    SeedEvolution,
    Shape,
    evolve_discriminating,
    evolve_icop,
    extend_suite,
    run_recipe,
)
from icop_pymoo.cli.main import run
from icop_pymoo.generation import evolve

EVOLVING = [evolve_icop, SeedEvolution, evolve_discriminating]
KINDS = [ICOP, MultiObjectiveICOP, BinaryICOP, PermutationICOP]
ROUTES = [*EVOLVING, *KINDS, *(kind.random for kind in KINDS)]


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    assert not [p for p in parameters if p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def test_signatures_agree_on_each_default():
    found = {}
    for route in ROUTES:
        for name, default in keywords(route).items():
            found.setdefault(name, set()).add(default)
    # A MultiObjectiveICOP cannot have one objective, and evolve_discriminating counts problems.
    differing = {"n_obj": {1, 2}, "budget": {None, 100}}
    assert {name: defaults for name, defaults in found.items() if len(defaults) > 1} == differing


def test_every_way_to_evolve_takes_the_same_keywords():
    shared = keywords(SeedEvolution).keys() - {"n_samples", "tolerance"}
    assert all(keywords(route).keys() >= shared for route in [*EVOLVING, extend_suite])
    assert {keywords(extend_suite)[name] for name in [*shared, "budget", "n_samples"]} == {None}


class Started(BaseException):
    """It carries the arguments of a search out of any route, before the search begins."""


def start(*arguments):
    raise Started(*arguments)


def recipe(text):
    with open("r.toml", "w") as file:
        file.write(f"{text}\nn_var = 3\ncondition = 10")
    run_recipe("r.toml", n_jobs=1)


def command(text):
    ICOP.random(3, 2, seed=1).save("p.json")
    run(f"{text} --n-var 3 --condition 10 -j 1".split())


@pytest.mark.parametrize(
    ("route", "budget"),
    [
        (lambda: evolve_icop(3, 30, {"fdc": 0}, condition=10), 10_000),
        (lambda: evolve_icop(3, 30, {"fdc": 0}, shape=Shape(condition=10)), 10_000),
        (lambda: recipe("[[icop]]\ntargets = {fdc = 0}"), 10_000),
        (lambda: command("generate --fdc 0"), 10_000),
        (lambda: extend_suite({}, 1, n_var=3, condition=10, n_jobs=1), 1000),
        (lambda: extend_suite({}, 1, n_var=3, shape=Shape(condition=10), n_jobs=1), 1000),
        (lambda: extend_suite({}, 1, n_var=3, shape=Shape(10), measures="ela", n_jobs=1), 400),
        (lambda: recipe("[[extend]]\nn_new = 1"), 1000),
        (lambda: command("generate --fill 1"), 1000),
        (lambda: command("extend p.json 1"), 1000),
    ],
)
def test_every_route_searches_with_the_documented_defaults(route, budget, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(evolve, "Search", start)
    with pytest.raises(Started) as started:
        route()
    search, _, spent, *_ = started.value.args
    problem = search.decode([0.0] * (search.n_var - 1) + [1.0])
    assert (spent, search.n_samples, search.encoding.gap) == (budget, 2048, 0.25)
    assert (type(problem), len(problem.values), problem.power) == (ICOP, 30, 2)
    assert problem.shape == Shape(10, 0, True, 10, problem.rotation) and problem.background > 0
    assert problem.xl.tolist() == [0] * 3 and problem.xu.tolist() == [1] * 3


@pytest.mark.parametrize("kind", [ICOP, MultiObjectiveICOP])
def test_a_problem_that_is_not_evolved_has_no_fading_and_no_weights(kind):
    problem = kind.random(3, 5, shape=Shape(condition=10), seed=1)
    assert (problem.fade, problem.background, set(problem.weights)) == (0, 0, {1})
