"""Problems of the same character as a copy, with the optimum and the decoys elsewhere.

A variant is the copy mirrored in some variables, and shifted no further than it takes to find a new
place for the optimum: mirroring keeps the ELA features, and a shift does not. Each decoy is shifted
a little more. An optimum on a face of the box stays on a face, unless that leaves no new place.
"""

from collections.abc import Iterator

import numpy as np

from ..problems.icop.fitted import FittedICOP
from .fitting.model import folded

_SHIFTS = np.geomspace(0.02, 0.3, 64)[:, None]  # the most in each try, as a share of the box
_SHIFT_OF_DECOYS = 0.03  # the most by which each decoy is shifted further
_ON_A_FACE = 1e-3  # An optimum that is nearer to a face counts as on that face.
_APART = 0.1  # the distance from earlier optima that is enough, in each variable on average


def variants_of(problem: FittedICOP, rng: np.random.Generator) -> Iterator[FittedICOP]:
    """Variants without end. Each is the first try whose optimum is far from the earlier optima."""
    settings, width = problem.settings(), problem.xu - problem.xl
    seeds, used = (problem.positions - problem.xl) / width, np.array(settings["floor"]) > 0
    movable = used & (np.minimum(seeds[0], 1 - seeds[0]) > _ON_A_FACE)
    taken = seeds[:1]
    while True:
        signs = np.where(used, rng.choice([-1, 1], (len(_SHIFTS), problem.n_var)), 1)
        shifts = rng.uniform(-_SHIFTS, _SHIFTS, signs.shape)
        for moved in (movable, used):
            optima = folded(0.5 + signs * (seeds[0] - 0.5) + shifts * moved)
            gaps = np.linalg.norm(optima[:, None] - taken, axis=2).min(axis=1)
            if gaps.max() > 0:
                break
        chosen = np.minimum(gaps, _APART * np.sqrt(used.sum())).argmax()
        offsets = rng.uniform(-_SHIFT_OF_DECOYS, _SHIFT_OF_DECOYS, seeds.shape) * used
        offsets[0] = 0
        new = folded(optima[chosen] + signs[chosen] * (seeds - seeds[0]) + offsets)
        taken = np.vstack([taken, new[0]])
        mirrored = {
            name: np.reshape(settings[name], (-1, problem.n_var)) * signs[chosen]
            for name in ("linear", "bend_axes", "waves")
        }
        positions = np.clip(problem.xl + new * width, problem.xl, problem.xu)
        yield FittedICOP(**settings | mirrored | {"positions": positions})
