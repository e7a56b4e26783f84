"""What is checked before any run. All of it runs where the runs will, never in their parent."""

import copy
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from pymoo.operators.sampling.rnd import BinaryRandomSampling

from .._isolation import GLOBAL_GENERATORS, isolated, states
from .._pickling import Packer
from ..algorithms.base import BitAlgorithm
from ..analysis.targets import own_targets
from ..problems.base import is_binary, is_integer
from ..problems.optimum import check_default_precision, checked_value
from ..running.budget import run_on_budget
from ..running.meter import Meter
from ..running.pair import Pair
from ..spaces.base import VALUES, Domain
from .copies import check_copies
from .dispatch import NoAnswer, PairName, Pairs
from .fingerprints.description import describe


def preflight(pairs: Pairs) -> None:
    """Refuse a study that cannot be right, and put each problem's optimum among its facts."""
    check_copies(pairs)
    _check_suitability(pairs)
    _check_instances(pairs)
    _find_optima(pairs)


def _check_instances(pairs: Pairs) -> None:
    """Refuse a problem that draws its instance on first use, by when a run has seeded it anew."""
    checks = {
        (name, pairs.plan.algorithms[0]): _draws_only_at_first
        for name, planned in pairs.plan.problems.items()
        if planned.problem.description.generators
    }
    for (name, _), answer in pairs.ask(checks).items():
        if answer is True:
            raise ValueError(
                f"{name!r} draws from its generator in its first evaluation only, so each run "
                "would solve another problem; draw in __init__, or evaluate it once beforehand"
            )


def _draws_only_at_first(pair: Pair) -> bool:
    with isolated(1), Packer().pack(pair.problem).opened() as (twin,):
        held = [each for each in describe(twin).generators if each not in GLOBAL_GENERATORS]
        if not held:
            return False
        X, at_start = Domain(twin).sample(2, np.random.default_rng(0)), states(held)
        twin.evaluate(X[:1].copy(), return_values_of=VALUES)
        after_first = states(held)
        twin.evaluate(X, return_values_of=VALUES)
        return after_first != at_start and states(held) == after_first


def _find_optima(pairs: Pairs) -> None:
    plan, first = pairs.plan, pairs.plan.algorithms[0]
    check = partial(_optimum, precision=plan.precision)
    for (name, _), facts in pairs.ask({(name, first): check for name in plan.problems}).items():
        if isinstance(facts, NoAnswer):
            facts = {"optimum": None, "targets": None, "doubt": f"in checking it, {facts.cause}"}
        plan.problems[name].facts.update(facts)
    checks = {
        (name, first): partial(_precision_fault, optimum=planned.facts["optimum"], name=name)
        for name, planned in plan.problems.items()
        if plan.default_precision and planned.facts["optimum"] is not None
    }
    for fault in pairs.ask(checks).values():
        if isinstance(fault, str):
            raise ValueError(fault)


def _optimum(pair: Pair, precision: float) -> dict[str, Any]:
    value, doubt = checked_value(pair.problem, precision)
    targets = own_targets(pair.problem, value, precision)
    return {"optimum": value, "targets": targets, "doubt": doubt}


def _precision_fault(pair: Pair, optimum: float, name: str) -> str | None:
    try:
        check_default_precision(pair.problem, optimum, repr(name), "give a smaller precision=")
    except ValueError as error:
        return str(error)
    return None


def _check_suitability(pairs: Pairs) -> None:
    """Refuse an algorithm that does not search the problem's kind of space."""
    cases: dict[Any, PairName] = {}
    for name, label in pairs.plan.pairs():
        problem, algorithm = pairs.plan.problems[name].pair(label)[:2]
        case = id(algorithm), problem.n_var, is_binary(problem), is_integer(problem)
        cases.setdefault(case, (name, label))
    for (name, label), fault in pairs.ask(dict.fromkeys(cases.values(), _mismatch)).items():
        if isinstance(fault, str):  # If there is no answer, a real run will say why.
            raise ValueError(f"{label!r} cannot run on {name!r}: {fault}")


def _mismatch(pair: Pair) -> str | None:
    problem, algorithm = pair[:2]
    if isinstance(algorithm, BitAlgorithm):
        try:
            copy.deepcopy(algorithm).setup(_Dummy(problem, 0, None), termination=("n_eval", 1))
        except ValueError as error:
            return str(error)
    elif is_binary(problem) or is_integer(problem):
        dummy, steps = _Dummy(problem, 0, None), iter(range(3, -1, -1))
        generators = pair.algorithm_generators
        with suppress(Exception):
            run_on_budget(
                dummy,
                algorithm,
                10**6,
                1,
                after_step=lambda _: not next(steps),
                generators=generators,
            )
        if dummy.saw_floats:
            return (
                "the algorithm is real-valued and the problem is binary or integer; on bits use "
                "BGA or CompactGA, or else give the algorithm a repair that rounds"
            )
    elif isinstance(
        getattr(getattr(algorithm, "initialization", None), "sampling", None), BinaryRandomSampling
    ):
        return "the algorithm samples bits and the problem is not binary (vtype=bool)"
    return None


class _Dummy(Meter):
    """Has the problem's shape but not its values, to see what an algorithm would send it."""

    saw_floats = False

    def evaluate(self, X: Any, *args: Any, **kwargs: Any) -> dict[str, np.ndarray]:
        X = np.atleast_2d(X)
        if X.dtype.kind == "f" and (X.round() != X).any():
            self.saw_floats = True
            raise ValueError
        return {
            "F": np.random.random((len(X), 1)),
            "G": np.zeros((len(X), self.n_ieq_constr)),
            "H": np.zeros((len(X), self.n_eq_constr)),
        }
