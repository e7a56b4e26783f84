"""Making any code reproducible, even if it draws on global or unseeded generators."""

import copy
import pickle
import random
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from .._numba.compiling import one_thread

GENERATORS = (np.random.Generator, np.random.BitGenerator, np.random.RandomState, random.Random)
GLOBAL_GENERATORS: tuple[Any, Any] = random._inst, np.random.mtrand._rand
GLOBAL_STATE_LOCK = threading.RLock()  # for the global generators and sys.modules
MAX_SEED = 2**31 - 1  # CMAES counts up from its seed, and refuses one past 2**32.


def algorithm_seed(entropy: int) -> int:
    """A seed that every algorithm takes. It is never 0, which CMAES ignores."""
    return 1 + entropy % MAX_SEED


def random_stream(seed: int, purpose: str) -> int:
    """An independent random seed for each purpose."""
    return int(np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1, np.uint64)[0])


class Randomness(NamedTuple):
    """The generators that code may draw from. `made[0]` numbers the latest unseeded generator."""

    generators: list[Any]
    made: list[int]

    def state(self) -> bytes:
        """Something that changes whenever a random number has been drawn."""
        return states(self.generators) + pickle.dumps(self.made)

    @contextmanager
    def rewound(self) -> Iterator[None]:
        """Afterwards, go on as if the block had drawn nothing."""
        with ExitStack() as stack:
            stack.callback(self.made.__setitem__, 0, self.made[0])
            for generator in self.generators:
                stack.callback(_set_state, generator, _state(generator))
            yield


@contextmanager
def isolated(
    seed: int, generators: Sequence[Any] = (), *, any_threads: bool = False
) -> Iterator[Randomness]:
    """Lock the process's random state, seed it, and afterwards put it back.

    CMAES uses numpy's global generator, and PatternSearch makes new ones without a seed.
    `generators` are those that a problem or an algorithm keeps for itself: unless they are seeded
    too, every copy repeats the same numbers. BLAS is held to one thread, since its rounding
    depends on their number, unless `any_threads` is given.
    """
    with GLOBAL_STATE_LOCK, nullcontext() if any_threads else one_thread(), ExitStack() as stack:
        made = stack.enter_context(_seeding_new_generators(seed))
        randomness = Randomness([*GLOBAL_GENERATORS, *generators], made)
        stack.enter_context(randomness.rewound())
        np.random.seed([seed, 1])  # apart from the seed itself, which CMAES gives to it
        random.seed(seed)
        for index, generator in enumerate(generators):
            _reseed(generator, np.random.SeedSequence([seed, 2, index]))
        yield randomness


def states(generators: Sequence[Any]) -> bytes:
    """Something that changes whenever one of the generators is drawn from."""
    return pickle.dumps([_state(generator) for generator in generators])


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    # Unlike `state`, this includes the sequence from which it spawns. Spawning changes that.
    return copy.deepcopy(getattr(generator, "bit_generator", generator).__getstate__())


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        getattr(generator, "bit_generator", generator).__setstate__(state)


def _reseed(generator: Any, entropy: np.random.SeedSequence) -> None:
    if isinstance(generator, random.Random):
        generator.seed(entropy.generate_state(4).tobytes())
    elif isinstance(generator, np.random.RandomState):
        generator.seed(entropy.generate_state(4))
    else:
        bits = getattr(generator, "bit_generator", generator)
        _set_state(bits, _state(type(bits)(entropy)))


@contextmanager
def _seeding_new_generators(seed: int) -> Iterator[list[int]]:
    """Give this thread's new, unseeded generators their entropy from `seed`.

    All of numpy's take it from `randbits`, and Python's call their `seed` method, under whatever
    name they were imported. Yields a list that holds the number of the latest one.
    """
    owner, imports, made = threading.get_ident(), _imports_under_way(), [-1]
    numpy_source: Any = np.random.bit_generator
    randbits, python_seed, global_seed = numpy_source.randbits, random.Random.seed, random.seed

    def next_entropy() -> list[int] | None:
        # A module is imported in a process's first run only, so what it makes must not count.
        if threading.get_ident() != owner or _imports_under_way() > imports:
            return None
        made[0] += 1
        return [seed, 0, 0, 0, made[0]]  # the stream of that child of SeedSequence(seed)

    def seed_python(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None and (entropy := next_entropy()):
            a = repr(entropy)
        python_seed(self, a, version)

    try:
        numpy_source.randbits = lambda bits: next_entropy() or randbits(bits)
        random.Random.seed = seed_python  # type: ignore[method-assign]
        random.seed = GLOBAL_GENERATORS[0].seed
        yield made
    finally:
        numpy_source.randbits, random.seed = randbits, global_seed
        random.Random.seed = python_seed  # type: ignore[method-assign]


def _imports_under_way() -> int:
    """How many imports the calling code is inside."""
    frames = traceback.walk_stack(sys._getframe())
    return sum(frame.f_code.co_name == "_find_and_load" for frame, _ in frames)
