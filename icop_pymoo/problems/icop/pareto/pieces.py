"""The pieces of a Pareto set: segments for two objectives, triangles for three, and so on."""

from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import helmert
from scipy.optimize import nnls

from ...._numba.compiling import for_kernel, one_thread
from ...._util import checks
from . import _pieces

MAX_ICOP_OBJECTIVES = 5  # A piece has 2**n_obj faces, and projecting may try them all.
MAX_PIECES = 50
DEFAULT_PIECES = 3
MARGIN = 0.05  # that a drawn set keeps from the faces of the unit cube
ROUNDING = 1e-9  # by which a computed sum or distance may be off, in checks of a user's input
ON_A_PIECE = 1e-13  # A point that is as near in every variable is taken to be on the piece.

_SAME = 1e-12  # Vertices or values that differ by no more are equal.
_EXTENT = 0.6  # of a drawn set, in the variable in which it is widest
_THIN = 1e-6  # A piece that is thinner is flat, and two that come nearer touch.
_SHRUNK, _PUSHED = 0.6, 0.5  # To part the pieces, each is scaled by this and moved by about that.


class Pieces:
    """Simplices in the unit cube. `vertices` has a table for each, with a row per vertex."""

    def __init__(self, vertices: np.ndarray) -> None:
        self.vertices = vertices
        with one_thread():
            inverses = np.linalg.pinv(vertices[:, 1:] - vertices[:, :1]).swapaxes(1, 2)
            faces = np.array([_face_maps(piece) for piece in vertices])
        self._arrays = vertices, inverses, faces

    @property
    def simplices(self) -> _pieces.Simplices:
        """As the kernels take them."""
        return _pieces.Simplices(*map(for_kernel, self._arrays))

    def offsets(self, X: np.ndarray) -> np.ndarray:
        """Each point minus the nearest point of any piece."""
        return _pieces.offsets(for_kernel(X), self.simplices)

    def distance(self, X: np.ndarray) -> np.ndarray:
        """From each point to the nearest piece."""
        return np.linalg.norm(self.offsets(X), axis=1)

    def cleared(self, decoys: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The decoys, drawn again where they touch a piece, as they may in few variables."""
        decoys = decoys.copy()
        while (touching := self.distance(decoys) < _THIN).any():
            decoys[touching] = rng.random((touching.sum(), decoys.shape[1]))
        return decoys


def _face_maps(piece: np.ndarray) -> np.ndarray:
    """`Simplices.faces`, from the conditions of Karush, Kuhn and Tucker.

    With the Gram matrix G and the coordinates p in the piece's plane, the nearest point s of a
    face's plane has G (s - p) - multipliers + constant = 0 and sum(s) = sum(p).
    """
    m, centred = len(piece), piece - piece.mean(axis=0)
    gram = centred @ centred.T
    gram /= gram.trace()
    maps = np.tile(np.eye(m), (1 << m, 1, 1))
    for face in range(1, (1 << m) - 1):
        inside = face >> np.arange(m) & 1
        system = np.block([[np.where(inside, gram, -np.eye(m)), np.ones((m, 1))], [inside, 0]])
        maps[face] = np.linalg.solve(system, np.vstack([gram, np.ones(m)]))[:m]
    return maps


def check_sizes(n_var: int, n_obj: Any, n_pieces: Any) -> tuple[int, int]:
    """The numbers of objectives and of pieces, if so many variables can hold their Pareto set."""
    n_obj = checks.integer("n_obj", n_obj, 2, MAX_ICOP_OBJECTIVES)
    if n_var < n_obj - 1:
        raise ValueError(
            f"the Pareto set of {n_obj} objectives has {n_obj - 1} dimensions, so it needs at "
            f"least {n_obj - 1} variables, not {n_var}; raise n_var or lower n_obj"
        )
    return n_obj, checks.integer("n_pieces", n_pieces, 1, MAX_PIECES)


def check_pieces(vertices: np.ndarray, values: np.ndarray) -> None:
    """Refuse pieces on which a point would have two values, or that do not give the whole front."""
    if (values < 0).any() or abs(values.sum(axis=2) - 1).max() > _SAME:
        raise ValueError("each row of piece_values must be at least 0, and sum to 1")
    for name, tables in (("pieces", vertices), ("piece_values", values)):
        thickness = np.linalg.svd(tables[:, 1:] - tables[:, :1], compute_uv=False)[:, -1]
        if thickness.min() < _THIN:
            raise ValueError(
                f"the rows of {name}[{thickness.argmin()}] coincide, or lie on a line or plane of "
                "the others; move them apart"
            )
    pairs = list(combinations(range(len(vertices)), 2))
    for a, b in pairs:
        same = _same_rows(vertices[a], vertices[b]) & _same_rows(values[a], values[b])
        if _meet_elsewhere(vertices[a], vertices[b], same):
            raise ValueError(
                f"pieces {a} and {b} cross or touch, so a point there would have two values; move "
                "them apart, or join them only at vertices with the same position and values"
            )
    for a, b in pairs:
        if _meet_elsewhere(values[a], values[b], _same_rows(values[a], values[b])):
            raise ValueError(
                f"the piece_values of pieces {a} and {b} overlap; give each piece its own part of "
                "the unit simplex, and let parts meet only at shared vertices"
            )
    covered = abs(np.linalg.det(values)).sum()
    if covered < 1 - ROUNDING:
        raise ValueError(
            f"the piece_values cover {covered:.1%} of the unit simplex, which would leave a hole "
            "in the front; let them cover all of it"
        )


def _same_rows(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return abs(a[:, None] - b).max(axis=2) <= _SAME


def _meet_elsewhere(a: np.ndarray, b: np.ndarray, same: np.ndarray) -> bool:
    """Whether two simplices meet outside the face of their shared vertices, or are one.

    In homogeneous coordinates with that face projected out, they do if the origin is a convex
    combination of a's other vertices and the negatives of b's.
    """
    in_a, in_b = same.any(axis=1), same.any(axis=0)
    if in_a.all():
        return True
    a, b = (np.column_stack([each, np.ones(len(each))]) for each in (a, b))
    others, face = np.vstack([a[~in_a], -b[~in_b]]).T, np.linalg.qr(a[in_a].T)[0]
    others -= face @ (face.T @ others)
    system = np.vstack([others, np.ones(others.shape[1])])
    return bool(nnls(system, np.append(np.zeros(len(others)), 1.0))[1] < _THIN / 10)


class Layout(NamedTuple):
    """A drawn Pareto set, before it has a place. Its `vertices` start at 0 in every variable."""

    vertices: np.ndarray
    values: np.ndarray

    @classmethod
    def drawn(
        cls, n_var: int, n_obj: Any, n_pieces: Any, connected: Any, rng: np.random.Generator
    ) -> Self:
        """Cut one edge of the unit simplex, lay the parts in a random plane, and bend them out.

        Each point keeps its own place in that plane, so no two pieces can cross.
        """
        m, k = check_sizes(n_var, n_obj, n_pieces)
        corners = np.eye(m)[rng.permutation(m)]
        cuts = np.append(0, np.cumsum(rng.uniform(1, 2, k)))
        cuts /= cuts[-1]
        nodes = np.vstack(
            [np.outer(1 - cuts, corners[0]) + np.outer(cuts, corners[1]), corners[2:]]
        )
        rows = np.array([[j, j + 1, *range(k + 1, len(nodes))] for j in range(k)])
        with one_thread():
            plane = np.linalg.qr(rng.standard_normal((n_var, m - 1)))[0].T

        def across(count: int) -> np.ndarray:
            """Steps at right angles to the plane, of about unit length."""
            steps = rng.standard_normal((count, n_var))
            return (steps - steps @ plane.T @ plane) / np.sqrt(max(n_var - m + 1, 1))

        vertices = (nodes @ helmert(m).T @ plane + across(len(nodes)) / k)[rows]
        if not checks.flag("connected", connected):
            if k == 1:
                raise ValueError("one piece is connected; raise n_pieces, or leave connected out")
            centres = vertices.mean(axis=1, keepdims=True)
            vertices = centres + _SHRUNK * (vertices - centres) + _PUSHED * across(k)[:, None]
        vertices -= vertices.min(axis=(0, 1))
        return cls(vertices * (_EXTENT / vertices.max()), nodes[rows])

    def placed(self, where: np.ndarray) -> np.ndarray:
        """The vertices, shifted by this share of the room that they have in each variable."""
        room = 1 - 2 * MARGIN - self.vertices.max(axis=(0, 1))
        return self.vertices + MARGIN + where * room
