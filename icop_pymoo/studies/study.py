"""A plan and its store: which runs are still to be made, and keeping those that are."""

import json
from collections.abc import Mapping

from ..analysis.metrics import beats
from ..running.run import Observed, Run, Terms, hit_evaluation, run_seed
from .dispatch import PairName
from .fingerprints.changes import changed_since
from .identity import exempt_paths
from .plan import Described, Key, Plan
from .store import PairRow, ProblemRow, RunRow, SettingRow, Store

# The reason of a run that has to be made again.
OUTDATED = "was judged by an optimum that has changed since"


class Study:
    """Made once `check_identity` has passed. It records the plan, all or nothing."""

    def __init__(self, plan: Plan, store: Store) -> None:
        self._plan, self._store, self._contents = plan, store, store.contents
        used = {key[:2] for key, row in self._contents.runs.items() if row.status != "failed"}
        used_problems = {name for name, _ in used}
        texts: dict[int, str] = {}

        def text_id(described: Described) -> str:
            if id(described) not in texts:
                texts[id(described)] = store.text_id(json.dumps(described.description.fingerprint))
            return texts[id(described)]

        with store.transaction():
            for name, value in plan.settings.items():
                store.put(SettingRow(name, json.dumps(value)))
            for name, planned in plan.problems.items():
                if name in used_problems:
                    row = self._contents.problems[name]
                else:
                    row = ProblemRow(name, "", json.dumps(planned.facts))
                store.put(row._replace(fingerprint=text_id(planned.problem)))
                for label, algorithm in planned.algorithms.items():
                    old = self._contents.pairs.get((name, label), PairRow(name, label, "", 0))
                    new = PairRow(name, label, text_id(algorithm), max(old.runs, plan.runs))
                    if (name, label) in used:
                        new = new._replace(exempt=old.exempt, opening=old.opening)
                    store.put(new)
            self._review_optima()

    def missing(self) -> list[Key]:
        """Run by run, so that a partial study already covers every problem."""
        runs = self._contents.runs
        return [
            key
            for run in range(self._plan.runs)
            for pair in self._plan.pairs()
            if (row := runs.get(key := (*pair, run))) is None
            or row.status == "failed"
            or row.reason == OUTDATED
        ]

    def terms(self, key: Key) -> Terms:
        """What this run is given."""
        budget, seed = self._plan.problems[key[0]].budget, run_seed(self._plan.seed, *key)
        return Terms(budget, seed, self._target(key[0]), self._plan.timeout)

    def add(self, key: Key, run: Run, observed: Observed | None) -> None:
        """Store one run, in a transaction of its own."""
        with self._store.transaction():
            row = RunRow(
                *key,
                seed=run.seed,
                n_eval=run.n_eval,
                best_f=run.best_f,
                hit_evaluation=run.hit_evaluation,
                status=run.status,
                error=run.error and run.error.encode(errors="backslashreplace").decode(),
                versions=self._store.text_id(run.libraries),
                trace_evaluations=run.evaluations.astype("<i8").tobytes(),
                trace_values=run.values.astype("<f8").tobytes(),
                best_x=run.best_x,
                seconds=run.seconds,
                reason=run.reason,
            )
            self._store.put(row)
            if observed is not None:
                self._note(key[:2], observed)

    def note(self, observations: Mapping[PairName, Observed]) -> None:
        """Keep what was seen to change during evaluation."""
        with self._store.transaction():
            for pair, observed in observations.items():
                self._note(pair, observed)

    def note_changes_here(self) -> None:
        """Keep what has changed in the caller's own objects since the plan was made."""
        found: dict[int, set[str]] = {}

        def changed(described: Described) -> set[str]:
            if id(described) not in found:
                found[id(described)] = changed_since(described.description, described.thing)
            return found[id(described)]

        self.note(
            {
                (name, label): Observed(changed(planned.problem), changed(algorithm))
                for name, planned in self._plan.problems.items()
                for label, algorithm in planned.algorithms.items()
            }
        )

    def review_optima(self) -> bool:
        """Give up each optimum that a run has beaten. Returns whether there was one."""
        with self._store.transaction():
            return self._review_optima()

    def _review_optima(self) -> bool:
        """Also stores the facts, and marks the runs that a new optimum would end otherwise."""
        plan, refuted, moved = self._plan, False, set()
        for row in self._contents.runs.values():
            facts = plan.problems[row.problem].facts if row.problem in plan.problems else {}
            optimum = facts.get("optimum")
            if None not in (optimum, row.best_f) and beats(row.best_f, optimum, plan.precision):
                facts.update(optimum=None, targets=None, beaten=optimum)
                refuted = True
        for name, planned in plan.problems.items():
            stored = self._contents.problems[name]
            if json.loads(stored.facts)["optimum"] != planned.facts["optimum"]:
                moved.add(name)
            self._store.put(stored._replace(facts=json.dumps(planned.facts)))
        for row in [row for row in self._contents.runs.values() if row.problem in moved]:
            if hit_evaluation(*row.trace, self._target(row.problem)) != row.hit_evaluation:
                self._store.put(
                    row._replace(status="stopped", hit_evaluation=None, reason=OUTDATED)
                )
        return refuted

    def _target(self, problem: str) -> float | None:
        optimum = self._plan.problems[problem].facts["optimum"]
        return None if optimum is None else optimum + self._plan.precision

    def _note(self, names: PairName, observed: Observed) -> None:
        problem, pair = self._contents.problems[names[0]], self._contents.pairs[names]
        if problem.evidence is None and observed.evidence is not None:
            problem = problem._replace(evidence=observed.evidence.to_json())
        custom = self._plan.problems[names[0]].algorithms[names[1]].description.custom
        if custom and pair.opening is None and observed.opening is not None:
            pair = pair._replace(opening=observed.opening.to_json())
        self._store.put(problem._replace(exempt=_joined(problem.exempt, observed.in_problem)))
        self._store.put(pair._replace(exempt=_joined(pair.exempt, observed.in_algorithm)))


def _joined(stored: str | None, paths: set[str]) -> str | None:
    return json.dumps(sorted(exempt_paths(stored) | paths)) if paths else stored
