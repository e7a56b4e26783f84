"""What a study knows of each of its problems."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..running.fronts.hypervolume import Scale
from ..running.metering.score import Repeat, widest
from ..spaces.registry import SPACES

# What all runs on one problem must share.
FIXED_FACTS = ("n_var", "n_obj", "budget", "precision")


@dataclass
class ProblemRecord:
    """A problem, as far as the analysis needs it.

    Attributes:
        space: The name of its space. An older file says only whether that is binary; else None.
        block: What it shares with the problems that are not independent of it, if any.
        seeds: A digest of its seeds, if it has any. Problems with the same are in one block too.
        features: The measures that it carries.
        settings: Those that are single numbers or words. None in a file from before version 4.
        optimum: Its least value, if that is known.
        targets: Those that follow from the problem itself, if any do.
        doubt: Why the optimum that it states is not used.
        beaten: The optimum that it states, if a run has beaten that.
        front_beaten: Whether runs went well beyond the front that it states.
        function: The function of which it is an instance or a size.
        instance: Which instance of that.
        group: The group of problems that it is in.
        bbob: Whether it is one of BBOB's own, unchanged.
        sd: That of the noise which the algorithms saw, if it is `Noisy`.
        repeat: Two values that differed, of a point that seemed a hit.
        strayed: The algorithms whose best point, in some run, lay outside the space.
        has_failures: Whether some run met a point without a value.
        poolable: False if the values of its function's instances are on different scales.
        n_obj: Its objectives. With several, its values are minus the hypervolume.
        precision: How near the exact hypervolume is a hit, if not within the study's precision.
        scale: That of its objectives. Without a `front`, it is set when a study is read.
        front: A sample of its Pareto front, if that is known.
        front_shape: The shape of that front, if it is exact.
        rescaled: Whether a user has given the scale.
        permuting: The algorithms that take it for a problem of permutations, though its space
            is another.
        landmarks: Its values at a few fixed points as JSON, by which files compare it.
    """

    n_var: int
    space: str | None
    budget: int
    block: str | None = None
    seeds: str | None = None
    features: dict[str, float] = field(default_factory=dict)
    settings: dict[str, Any] | None = None
    optimum: float | None = None
    targets: list[float] | None = None
    doubt: str | None = None
    beaten: float | None = None
    front_beaten: bool = False
    function: int | str | None = None
    instance: int | str | None = None
    group: int | str | None = None
    bbob: bool = False
    sd: float | None = None
    repeat: Repeat | None = None
    strayed: list[str] = field(default_factory=list)
    has_failures: bool = False
    poolable: bool = True
    n_obj: int = 1
    precision: float | None = None
    scale: Scale | None = None
    front: list[list[float]] | None = None
    front_shape: str | None = None
    rescaled: bool = False
    permuting: list[str] = field(default_factory=list)
    landmarks: str | None = None

    @property
    def family(self) -> str | None:
        """What all instances and sizes of its function are called, with their noise."""
        if self.function is None:
            return None
        return self.block if self.sd is None else f"{self.block}, sd {self.sd:g}"

    def learn(self, repeat: Repeat | None, strayed: Iterable[str], has_failures: bool) -> None:
        """Take in what some runs have shown. Their order does not matter."""
        self.repeat, self.strayed = widest(self.repeat, repeat), sorted({*self.strayed, *strayed})
        self.has_failures |= has_failures

    def too_noisy(self, precision: float) -> bool:
        """Whether its own noise is so large that no hit can be trusted."""
        return self.repeat is not None and self.repeat.difference > precision

    @property
    def values_in_steps(self) -> bool:
        """Whether values end a step above the optimum, so that they suit no logarithmic scale."""
        return self.space is not None and SPACES[self.space].homogeneous

    def hit_gap(self, precision: float) -> float:
        """How far above the optimum a hit may be, in a study of this precision."""
        return precision if self.precision is None else self.precision

    def hit_value(self, precision: float) -> float | None:
        """The value at or below which a run has hit the optimum."""
        return None if self.optimum is None else self.optimum + self.hit_gap(precision)
