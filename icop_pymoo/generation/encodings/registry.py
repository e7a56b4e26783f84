"""The encodings, by the name of their space."""

from typing import Any

from ..._util import checks
from ..._workers.isolation import random_stream
from ...problems.icop.pareto.pieces import DEFAULT_PIECES, MAX_OBJECTIVES, Layout
from ...problems.icop.shape import Shape, refuse_real_options
from .base import Encoding
from .bits import BitEncoding
from .box import BoxEncoding
from .pareto import ParetoEncoding
from .permutations import PermutationEncoding
from .shaped import ShapedEncoding

_ALL: tuple[type[Encoding], ...] = (BoxEncoding, BitEncoding, PermutationEncoding)
ENCODINGS = {encoding.space.name: encoding for encoding in _ALL}

# With 0, a high condition leaves f too few directions to meet all targets. Near 1 the optimum is a
# needle in a plateau.
DEFAULT_FADE = 10.0


def encoding_for(space: Any) -> type[Encoding]:
    """The encoding of the space that a user names."""
    return ENCODINGS[checks.choice("space", space, ENCODINGS)]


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
    n_obj: int = 1,
    front: str = "linear",
    n_pieces: int = DEFAULT_PIECES,
    connected: bool = True,
    **options: Any,
) -> Encoding:
    """The encoding for `SeedEvolution`'s options. `seed` decides the rotation."""
    plain = encoding_for(space)(n_var, n_seeds, **options)
    several = checks.integer("n_obj", n_obj, 1, MAX_OBJECTIVES) > 1
    if not several and (front != "linear" or n_pieces != DEFAULT_PIECES or connected is not True):
        raise ValueError("front, n_pieces and connected need several objectives; give n_obj too")
    if not isinstance(plain, BoxEncoding):
        asked = {"n_obj": several, "condition": condition != 1, "ruggedness": ruggedness != 0}
        asked |= {"rotated": not rotated, "fade": fade != DEFAULT_FADE, "weighted": bool(weighted)}
        refuse_real_options(plain.space.noun, [name for name in asked if asked[name]])
        return plain
    rng = checks.problem_generator(random_stream(seed, "rotation"))
    shape = Shape.checked(plain.n_var, condition, ruggedness, rotated, fade, rng)
    weighted = (
        (several or not shape.euclidean) if weighted is None else checks.flag("weighted", weighted)
    )
    if several:
        rng = checks.problem_generator(random_stream(seed, "pareto set"))
        layout = Layout.drawn(plain.n_var, n_obj, n_pieces, connected, rng)
        return ParetoEncoding(
            plain.n_var, plain.n_seeds, shape, weighted, layout, front, rng, **options
        )
    if shape.euclidean and not weighted:
        return plain
    return ShapedEncoding(n_var, n_seeds, shape, weighted, **options)
