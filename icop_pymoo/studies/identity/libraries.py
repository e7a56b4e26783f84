"""The installed libraries that a problem or an algorithm uses, whose versions a run records."""

import sys
import types
from functools import cache
from importlib import metadata

from ..._workers import source
from ...running.run import ALWAYS_RECORDED
from .fingerprints.description import Description

# The walk does not enter our code or pymoo's. These parts of it call a further library.
_CALLED_BY = {
    "bipop_cmaes": "cma",
    "CMAES": "cma",
    "lshade": "minionpy",
    "IOHProblem": "ioh",
}
_by_package = cache(metadata.packages_distributions)  # It reads every list of installed files.


def libraries(description: Description) -> set[str]:
    """The distributions that its code names or imports, or whose objects it holds."""
    modules = set()
    for code in description.code:
        for part in getattr(code, "__mro__", [code]):
            modules.add(source.module_name(part))
            if source.is_library(part) and (name := getattr(part, "__name__", "")) in _CALLED_BY:
                modules.add(_CALLED_BY[name])
    for function in description.definitions:
        if isinstance(function, types.FunctionType):
            modules |= source.modules_named(function)
    packages = {module.partition(".")[0] for module in modules} - {"", "__main__"}
    packages -= {*sys.stdlib_module_names, *ALWAYS_RECORDED}
    return {name for package in packages for name in _distributions(package)}


@cache
def _distributions(package: str) -> list[str]:
    """Those that installed it. The name may be another, as scikit-learn's is."""
    if list(metadata.distributions(name=package)):
        return [package]
    return [] if source.is_users(sys.modules.get(package)) else _by_package().get(package, [])
