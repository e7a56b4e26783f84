"""What is checked before any run. All of it runs where the runs will, never in their parent."""

from functools import partial
from typing import Any

import numpy as np

from .._workers.isolation import GLOBAL_GENERATORS, isolated, states
from .._workers.pickling import Packer
from ..analysis.kinds import kind_of
from ..problems.evaluation import VALUES
from ..problems.optimum.known import check_default_precision
from ..running.pair import Pair
from ..running.suitability import Suitability, suitability, suitability_key
from ..spaces.registry import space_of
from .copies import check_copies
from .dispatch import NoAnswer, PairName, Pairs
from .identity.fingerprints.description import describe


def preflight(pairs: Pairs) -> None:
    """Refuse a study that cannot be right, and put each problem's optimum in its record."""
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
    with isolated(1), Packer().pack(pair.problem).opened() as (copy,):
        held = [each for each in describe(copy).generators if each not in GLOBAL_GENERATORS]
        if not held:
            return False
        X, at_start = space_of(copy).sample(2, np.random.default_rng(0)), states(held)
        copy.evaluate(X[:1].copy(), return_values_of=VALUES)
        after_first = states(held)
        copy.evaluate(X, return_values_of=VALUES)
        return after_first != at_start and states(held) == after_first


def _find_optima(pairs: Pairs) -> None:
    plan, first = pairs.plan, pairs.plan.algorithms[0]
    check = partial(_facts, precision=None if plan.default_precision else plan.precision)
    for (name, _), answer in pairs.ask({(name, first): check for name in plan.problems}).items():
        if isinstance(answer, NoAnswer):
            answer = {"doubt": f"checking it failed: {answer.cause}"}
        vars(plan.problems[name].record).update(answer)
    checks = {}
    for name, planned in plan.problems.items():
        record = planned.record
        if plan.default_precision and record.optimum is not None and record.precision is None:
            checks[name, first] = partial(_precision_fault, optimum=record.optimum, name=name)
    for fault in pairs.ask(checks).values():
        if isinstance(fault, str):
            raise ValueError(fault)


def _facts(pair: Pair, precision: float | None) -> dict[str, Any]:
    return kind_of(pair.problem).facts(pair.problem, precision)


def _precision_fault(pair: Pair, optimum: float, name: str) -> str | None:
    try:
        check_default_precision(pair.problem, optimum, repr(name), "give a smaller precision=")
    except ValueError as error:
        return str(error)
    return None


def _check_suitability(pairs: Pairs) -> None:
    """Refuse an algorithm that does not search the problem's kind of space."""
    keys = {name: suitability_key(each.problem.thing) for name, each in pairs.plan.problems.items()}
    firsts: dict[Any, PairName] = {}
    stand_ins = {}
    for name, label in pairs.plan.pairs():
        algorithm = pairs.plan.problems[name].algorithms[label].thing
        stand_ins[name, label] = firsts.setdefault((id(algorithm), keys[name]), (name, label))
    answers = pairs.ask(dict.fromkeys(firsts.values(), suitability))
    for (name, label), stand_in in stand_ins.items():
        answer = answers[stand_in]
        if isinstance(answer, Suitability):  # If there is no answer, a real run will say why.
            if answer.fault is not None:
                raise ValueError(f"{label!r} cannot run on {name!r}: {answer.fault}")
            if answer.permutes:
                pairs.plan.problems[name].record.permuting.append(label)
