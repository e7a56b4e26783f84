import hashlib
import json
from functools import cache

import numpy as np
import pytest

from icop_pymoo import ela_distance, get_suite
from icop_pymoo.suites import coverage

RELEASED = {
    "atlas-1": {2: "22ec2f9d03c7935c", 5: "51981613a8832f68", 10: "84f64b7a3bf4ba5d"},
    "atlas": {
        2: "ec5779ac7cc93d53",
        5: "100077e14469aaa4",
        10: "cbf61d0db768411f",
        20: "dfa0e36c45a54a62",
        40: "89e268085a696fa8",
    },
}


@cache
def atlas_of(edition, n_var):
    return get_suite(edition, n_var=n_var)


@pytest.mark.parametrize("edition", RELEASED)
def test_an_edition_never_changes(edition):
    for n_var, released in RELEASED[edition].items():
        atlas = atlas_of(edition, n_var)
        content = json.dumps([[name, problem.settings()] for name, problem in atlas.items()])
        assert hashlib.sha256(content.encode()).hexdigest().startswith(released)


@pytest.mark.parametrize(("edition", "cells"), [("atlas-1", 92), ("atlas", 85)])
def test_an_edition_covers_the_map_and_has_the_features_it_states(edition, cells):
    atlas = atlas_of(edition, 5)
    table = atlas.features(seed=12345)
    assert len(coverage.occupied(table)) >= cells
    for name in ("fdc", "dm"):
        stated = [problem.features[name] for problem in atlas.values()]
        assert (abs(table[name] - stated) < 0.005 + 6 * table[f"{name}_stderr"]).all()


def test_the_atlas_has_every_shape_under_new_names_and_no_optima_by_the_faces():
    old_names = {name for n_var in RELEASED["atlas-1"] for name in atlas_of("atlas-1", n_var)}
    for n_var in RELEASED["atlas"]:
        assert not atlas_of("atlas", n_var).keys() & old_names
        problems = atlas_of("atlas", n_var).values()
        optima = np.vstack([problem.pareto_set() for problem in problems])
        assert len(optima) == len(problems) and (abs(optima - 0.5) > 0.4).mean() <= 0.2
        assert len({problem.group for problem in problems}) == 7
        conditions = [problem.condition for problem in problems]
        assert min(conditions) < 2 and max(conditions) > 1e5


def test_most_bbob_functions_have_an_atlas_problem_nearby():
    suites = get_suite("bbob", n_var=5, instances=[4]), atlas_of("atlas", 5)
    tables = [suite.features(measures="ela", n_samples=2000) for suite in suites]
    assert (ela_distance(*tables, n_var=5).min(axis=1) <= 0.3).sum() >= 20


def test_another_dimension_says_how_to_make_one():
    with pytest.raises(ValueError, match="icop generate --n-var 3 --fill"):
        get_suite("atlas", n_var=3)


def test_changing_a_problem_does_not_change_the_next_copy_of_its_atlas():
    name, problem = next(iter(get_suite("mo-atlas", n_obj=2).items()))
    problem.origin["targets"].clear()
    assert get_suite("mo-atlas", n_obj=2)[name].origin["targets"]
