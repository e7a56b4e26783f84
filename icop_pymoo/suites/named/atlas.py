"""The editions of the atlas. Each is a suite file, which never changes once it is released."""

from functools import partial
from pathlib import Path

from ..._util import files
from ...problems.storage import from_record
from ..named_suite import NamedSuite, Problems, Size


def _build(file: str, size: Size) -> Problems:
    records = files.read_json(Path(__file__).with_name(file), "suite")["problems"]
    return {r["name"]: from_record(r) for r in records if len(r["settings"]["xl"]) == size.n_var}


SECOND_EDITION = NamedSuite(
    "atlas",
    "ICOPs of many shapes all over the FDC-DM plane, in 2, 5, 10, 20 or 40 dimensions.",
    partial(_build, "atlas-2.json"),
    dimensions=(2, 5, 10, 20, 40),
    other_sizes="make one with `icop generate --n-var {n_var} --fill 80 --shapes varied`, or with "
    'extend_suite({{}}, 80, n_var={n_var}, shapes="varied", seed=1)',
)
FIRST_EDITION = SECOND_EDITION._replace(
    name="atlas-1",
    summary="The first edition of the atlas: plain ICOPs in 2, 5 or 10 dimensions.",
    build=partial(_build, "atlas-1.json"),
    dimensions=(2, 5, 10),
)
