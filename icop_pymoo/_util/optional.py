"""Imports that need an extra."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or fail with the command that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs the {extra} extra: run `pip install {module}`, or "
            f'`pip install ".[{extra}]"` in the icop_pymoo folder'
        ) from error
