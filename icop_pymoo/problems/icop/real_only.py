"""The options that only ICOPs over real vectors have, and their refusal in other spaces."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, TypeVar, cast

SHAPE_OPTIONS = ("condition", "ruggedness", "rotated", "fade", "weighted")
FRONT_OPTIONS = ("n_obj", "front", "n_pieces", "connected")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def refuse_real_options(noun: str, given: Collection[str]) -> None:
    """Refuse any of them among the names `given` for a problem over `noun`, such as bit strings."""
    for what, names in (
        ("several objectives need", FRONT_OPTIONS),
        ("a shape needs", (*SHAPE_OPTIONS, "shape", "rotation", "background", "shapes")),
    ):
        if found := [name for name in given if name in names]:
            raise ValueError(f"{what} real vectors, not {noun}; leave out {', '.join(found)}")


def refuses_real_options(noun: str) -> Callable[[_Function], _Function]:
    """Make a function say why it does not take those keywords. Its signature stays as it is."""

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def refusing(*arguments: Any, **keywords: Any) -> Any:
            refuse_real_options(noun, keywords)
            return function(*arguments, **keywords)

        return cast(_Function, refusing)

    return decorate
