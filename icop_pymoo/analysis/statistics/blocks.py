"""Which problems are not independent of each other, and so count once in a test across problems."""

from collections.abc import Mapping

from scipy.cluster.hierarchy import DisjointSet

from ..records import ProblemRecord


def blocks(records: Mapping[str, ProblemRecord]) -> dict[str, str]:
    """Each problem's block: those that share a function, or their seeds, are in one.

    A block is named by its first problem's function, or else by that problem.
    """
    joined = DisjointSet(records)
    firsts: dict[tuple[str, str], str] = {}
    for name, record in records.items():
        for kind, shared in (("function", record.block), ("seeds", record.seeds)):
            if shared is not None:
                joined.merge(firsts.setdefault((kind, shared), name), name)
    labels: dict[str, str] = {}
    for name, record in records.items():
        if joined[name] not in labels:
            is_function = ("function", name) in firsts
            labels[joined[name]] = record.block or (f"the problem {name}" if is_function else name)
    return {name: labels[joined[name]] for name in records}


def instances(records: Mapping[str, ProblemRecord]) -> dict[str, str]:
    """What is counted within one block: each set of seeds if it has several, else each problem."""
    by_seeds = {name: record.seeds or name for name, record in records.items()}
    return by_seeds if len(set(by_seeds.values())) > 1 else {name: name for name in records}
