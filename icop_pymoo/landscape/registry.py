"""The built-in measures, by name."""

import pkgutil
from importlib import import_module
from typing import Any

from .._util import checks
from . import measures
from .base import BaseMeasure
from .ela.measures import ELA


def _found() -> list[BaseMeasure]:
    modules = pkgutil.iter_modules(measures.__path__, f"{measures.__name__}.")
    found = [each for module in modules for each in import_module(module.name).MEASURES]
    return sorted(found, key=lambda measure: (measure.position, measure.name))


BUILT_IN = {measure.name: measure for measure in _found()}  # always taken
NAMED = {**BUILT_IN, **ELA}
_SETS = {"ela": list(ELA.values()), "fdc-dm": []}


def as_measure(key: Any) -> BaseMeasure:
    """The measure that a name or object stands for."""
    if isinstance(key, BaseMeasure):
        return key
    if callable(key):
        raise TypeError("wrap a function of your own as Measure(name, function, bounds)")
    if not isinstance(key, str):
        raise TypeError(f"a measure is a name such as 'fdc', or a Measure, not {checks.brief(key)}")
    return NAMED[checks.choice("measure", key, NAMED)]


def further_measures(given: Any) -> list[BaseMeasure]:
    """What `measures=` asks for beside the built-in ones: "ela", names or objects, or a list."""
    found = dict(BUILT_IN)
    for key in checks.one_or_several(given):
        typed = checks.choice("measure", key, [*_SETS, *NAMED]) if isinstance(key, str) else ""
        for each in _SETS[typed] if typed in _SETS else [as_measure(key)]:
            if found.setdefault(each.name, each) != each:
                raise ValueError(f"measures must have distinct names, but two are {each.name!r}")
    return [each for name, each in found.items() if name not in BUILT_IN]
