"""The encodings, by the name of their space."""

from typing import Any

from ..._util import checks
from .base import Encoding
from .bits import BitEncoding
from .box import BoxEncoding
from .permutations import PermutationEncoding

_ALL: tuple[type[Encoding], ...] = (BoxEncoding, BitEncoding, PermutationEncoding)
ENCODINGS = {encoding.space.name: encoding for encoding in _ALL}


def encoding_for(space: Any) -> type[Encoding]:
    """The encoding of the space that a user names."""
    return ENCODINGS[checks.choice("space", space, ENCODINGS)]
