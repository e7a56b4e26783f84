"""The built-in measures, by name."""

import pkgutil
from importlib import import_module
from typing import Any

from .. import _checks
from . import measures
from .base import BaseMeasure


def _found() -> list[BaseMeasure]:
    modules = pkgutil.iter_modules(measures.__path__, f"{measures.__name__}.")
    found = [each for module in modules for each in import_module(module.name).MEASURES]
    return sorted(found, key=lambda measure: (measure.position, measure.name))


BUILT_IN = {measure.name: measure for measure in _found()}


def as_measure(key: Any) -> BaseMeasure:
    """The measure that a name or object stands for."""
    if isinstance(key, BaseMeasure):
        return key
    if callable(key):
        raise TypeError("wrap a function of your own as Measure(name, function, bounds)")
    return BUILT_IN[_checks.choice("measure", key, BUILT_IN)]
