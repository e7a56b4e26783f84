"""ICOPs of 2 and 3 objectives, from easy to deceptive, in 5 (by default) or 10 dimensions."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..._util import files
from ...problems.storage import from_record
from ..named_suite import NamedSuite, Problems, Size


@cache
def _easiest_first() -> list[dict[str, Any]]:
    records = files.read_json(Path(__file__).with_name("mo-atlas-1.json"), "suite")["problems"]
    return sorted(records, key=lambda record: -record["origin"]["targets"]["fdc"])


def _build(size: Size) -> Problems:
    problems = {}
    for record in _easiest_first():
        if np.shape(record["settings"]["pieces"])[1:] == (size.n_obj, size.n_var):
            problems[record["name"]] = problem = from_record(record)
            problem.group = problem.front
            problem.origin = deepcopy(problem.origin)  # A user may change it, but not the cache.
    return problems


SUITE = NamedSuite(
    "mo-atlas",
    __doc__,
    _build,
    dimensions=(5, 10),
    objectives=(2, 3),
    default_n_var=5,
    other_sizes="make one with extend_suite({{}}, 30, n_var={n_var}, n_obj={n_obj}, seed=1)",
)
