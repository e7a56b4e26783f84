"""An object that looks like a problem to an algorithm, but answers its evaluations itself."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

from pymoo.core.problem import Problem

from ...problems.bits.base import BitProblem
from ...problems.optimum import known
from ...spaces.base import Space
from ...spaces.registry import space_of

_TAKEN_OVER = ["evaluate", "do", "pareto_front", "pareto_set"]  # the methods that may evaluate


class Proxy(Problem):
    """Define `evaluate`. All its own attributes are private, lest they hide the problem's."""

    def __init__(self, problem: Problem, target: float | None = None) -> None:
        # Problem.__init__ is left out: its attributes come from the real problem.
        self._problem, self._space, self._target = problem, space_of(problem), target
        real = original(problem)
        names = _TAKEN_OVER + (["fitness"] if isinstance(real, BitProblem) else [])
        self._own_methods = {name: vars(real).get(name) for name in names}  # None: its class's

    def __getattr__(self, name: str) -> Any:
        if name == "_problem":
            raise AttributeError(name)
        if name == "fitness" and name in self._own_methods:
            return self._fitness
        return getattr(self._problem, name)

    def _fitness(self, X: Any) -> Any:
        return 0.0 - self.evaluate(X, return_values_of=["F"]).T[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # A copy would come with a budget of its own.

    def pareto_front(self, *args: Any, **kwargs: Any) -> Any:
        with uncharged(self):
            return self._problem.pareto_front(*args, **kwargs)

    def pareto_set(self, *args: Any, **kwargs: Any) -> Any:
        with uncharged(self):
            return self._problem.pareto_set(*args, **kwargs)

    def name(self) -> str:
        return self._problem.name()

    def do(self, X: Any, return_values_of: list[str], *args: Any, **kwargs: Any) -> Any:
        kwargs |= {"return_values_of": return_values_of, "return_as_dictionary": True}
        return self.evaluate(X, *args, **kwargs)


def original(problem: Problem) -> Problem:
    """The problem behind any proxies."""
    return original(problem._problem) if isinstance(problem, Proxy) else problem


@contextmanager
def _with_methods(problem: Problem, methods: dict[str, Any]) -> Iterator[None]:
    """Give the original problem these methods for a while."""
    attributes = vars(original(problem))

    def put(new: dict[str, Any]) -> None:
        for name, method in new.items():
            if method is None:
                attributes.pop(name, None)
            else:
                attributes[name] = method

    before = {name: attributes.get(name) for name in methods}
    try:
        put(methods)
        yield
    finally:
        put(before)


def uncharged(proxy: Proxy) -> AbstractContextManager[None]:
    """Give the problem its own methods back for a while."""
    return _with_methods(proxy._problem, proxy._own_methods)


def intercepting(proxy: Proxy) -> AbstractContextManager[None]:
    """Have the proxy also take the calls made on the problem itself, which an operator may hold."""
    return _with_methods(proxy, {name: getattr(proxy, name) for name in proxy._own_methods})


@space_of.register(Proxy)
def _space_of(proxy: Proxy) -> Space:
    return proxy._space


# An algorithm that asks for the optimum must not have it evaluated as a part of its run.
@known.hit_threshold.register(Proxy)
def _hit_threshold(proxy: Proxy) -> float | None:
    return proxy._target


@known.checked_value.register(Proxy)
def _checked_value(proxy: Proxy, precision: float = known.DEFAULT_PRECISION) -> known.Checked:
    with uncharged(proxy):
        return known.checked_value(proxy._problem, precision)
