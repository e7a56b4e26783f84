"""The encodings, by the name of their space."""

from typing import Any

from ... import _checks
from ..._isolation import random_stream
from ...problems.shape import SHAPE_OPTIONS, Shape
from .base import Encoding
from .bits import BitEncoding
from .box import BoxEncoding
from .permutations import PermutationEncoding
from .shaped import ShapedEncoding

_ALL: tuple[type[Encoding], ...] = (BoxEncoding, BitEncoding, PermutationEncoding)
ENCODINGS = {encoding.space.name: encoding for encoding in _ALL}

# With 0, a high condition leaves f too few directions to meet all targets. Near 1 the optimum is a
# needle in a plateau.
DEFAULT_FADE = 10.0


def encoding_for(space: Any) -> type[Encoding]:
    """The encoding of the space that a user names."""
    return ENCODINGS[_checks.choice("space", space, ENCODINGS)]


def make_encoding(
    n_var: int,
    n_seeds: int,
    seed: int,
    *,
    space: str = "real",
    condition: float = 1.0,
    ruggedness: float = 0.0,
    rotated: bool = True,
    fade: float = DEFAULT_FADE,
    weighted: bool | None = None,
    **options: Any,
) -> Encoding:
    """The encoding for `SeedEvolution`'s options. `seed` decides the rotation."""
    plain = encoding_for(space)(n_var, n_seeds, **options)
    if not isinstance(plain, BoxEncoding):
        if condition != 1 or ruggedness != 0 or not rotated or fade != DEFAULT_FADE or weighted:
            raise ValueError(
                f"a shape needs real vectors, not {plain.space.noun}; leave out "
                f"{', '.join(SHAPE_OPTIONS[:-1])} and {SHAPE_OPTIONS[-1]}"
            )
        return plain
    rng = _checks.problem_generator(random_stream(seed, "rotation"))
    shape = Shape.checked(plain.n_var, condition, ruggedness, rotated, fade, rng)
    weighted = not shape.euclidean if weighted is None else _checks.flag("weighted", weighted)
    if shape.euclidean and not weighted:
        return plain
    return ShapedEncoding(n_var, n_seeds, shape, weighted, **options)
