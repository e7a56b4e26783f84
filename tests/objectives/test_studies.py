"""Studies of several objectives, against moocore on a log that the problem keeps."""

import inspect
import pkgutil
import sqlite3
import urllib.request
from contextlib import closing
from importlib import import_module

import moocore
import numpy as np
import pandas as pd
import pymoo.algorithms.moo
import pytest
from helpers import DATA, ROOT, assert_same_runs
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.pinsga2 import AutomatedDM
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.nelder import NelderMead
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from pymoo.core.algorithm import Algorithm
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import Problem
from pymoo.core.variable import Integer, Real
from pymoo.operators.selection.rnd import RandomSelection
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.multi.zdt import ZDT1
from warm_workers import warm_workers

from icop_pymoo import (
    MultiObjectiveICOP,
    Noisy,
    Optimiser,
    Restarted,
    Results,
    baselines,
    compare,
    load_lineup,
    plot_attainment,
    plot_convergence,
    plot_landscape,
    plot_objectives,
)
from icop_pymoo.algorithms.multi_objective import reference_directions
from icop_pymoo.analysis.fronts.indicators import median_surface
from icop_pymoo.analysis.fronts.scales import Union
from icop_pymoo.analysis.tables import study_of
from icop_pymoo.running.fronts import score
from icop_pymoo.running.fronts.archive import Archive
from icop_pymoo.running.fronts.hypervolume import Scale, grid, trace_of
from icop_pymoo.running.record import Run
from icop_pymoo.running.trace import Trace

TWO, THREE = (MultiObjectiveICOP.random(3, 8, n_obj=n_obj, seed=1) for n_obj in (2, 3))


class Given(Problem):
    """F is the point itself, and a further variable is G."""

    def __init__(self, n_obj=2, front=None, constrained=False):
        n_var = n_obj + constrained
        super().__init__(n_var=n_var, n_obj=n_obj, n_ieq_constr=int(constrained), xl=-9, xu=9)
        self.front = front

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.where(X[:, : self.n_obj] == 7, np.nan, X[:, : self.n_obj])
        out["G"] = X[:, self.n_obj :]

    def _calc_pareto_front(self):
        return self.front


def visiting(*points):
    return Optimiser(lambda f, xl, xu, budget, rng: f(np.array(points, dtype=float)))


@Optimiser
def guessing(f, xl, xu, budget, rng):
    while True:
        assert f(rng.uniform(xl, xu)).shape == (f.n_obj,)
        assert f(rng.uniform(xl, xu, (7, len(xl)))).shape == (7, f.n_obj)


def study(problem, algorithms, **options):
    options = {"budget": 100, "runs": 1, "n_jobs": 1, **options}
    algorithms = algorithms if isinstance(algorithms, dict) else {"a": algorithms}
    return compare({"p": problem}, algorithms, **options)


def value(F):
    """Of a set of scaled points, by the definition."""
    if not len(F):
        return np.inf
    distance = np.linalg.norm(np.maximum(F - 1.1, 0), axis=1).min()
    return distance or -moocore.hypervolume(F, ref=[1.1] * F.shape[1])


def at(trace, evaluation):
    return trace.values[trace.evaluations <= evaluation].min(initial=np.inf)


@pytest.mark.parametrize("algorithm", [NSGA2(20), guessing], ids=["NSGA-II", "function"])
@pytest.mark.parametrize("name", ["two", "three", "zdt1", "tnk", "dtlz2", "carside"])
def test_a_trace_is_moocores_hypervolume_of_an_independent_log(name, algorithm, monkeypatch):
    monkeypatch.setattr(urllib.request, "urlretrieve", None)
    monkeypatch.setattr(score, "_PENDING", 50)
    own = {"two": TWO, "three": THREE, "zdt1": get_problem("zdt1", n_var=4)}
    problem, log = own.get(name) or get_problem(name), []
    monkeypatch.setattr(problem, "callback", lambda X, out: log.append(dict(out)))
    results = study(problem, algorithm, budget=333)
    F, G = (np.vstack([out[key] for out in log]) for key in "FG")
    assert len(F) == results.runs.n_eval[0] == 333
    feasible = (G <= 0).all(axis=1)
    front = np.unique(moocore.filter_dominated(F[feasible]), axis=0)
    assert np.array_equal(results.front("p", "a", 0), front)
    known = name not in ("tnk", "carside")
    ideal, nadir = (0, 1) if known else (front.min(axis=0), front.max(axis=0))
    F, trace = (F - ideal) / (nadir - ideal), results.trace("p", "a", 0)
    marks = range(1, 334) if problem.n_obj == 2 else grid(3, 333)
    assert set(trace.evaluations) <= set(marks) and (np.diff(trace.values) < 0).all()
    for n in marks:
        assert at(trace, n) == pytest.approx(value(F[:n][feasible[:n]]), abs=1e-12, rel=0)
    assert results.problems.optimum.notna().item() == (name in ("two", "three"))
    assert ("scaled by the union" in " ".join(results.notes())) != known
    igd = results.indicators().igd_plus.item()
    if known:
        reference = np.array(study_of(results).problems["p"].front)
        shortfall = np.maximum(front[:, None] - reference, 0)
        assert igd == pytest.approx(np.linalg.norm(shortfall, axis=2).min(axis=0).mean())
    else:
        assert np.isnan(igd)


@given(st.lists(st.tuples(st.integers(-2, 13), st.integers(-2, 13)), min_size=1, max_size=40))
def test_two_objectives_are_exact_with_ties_and_dominated_points(points):
    F = np.array(points) / 10
    trace = trace_of(Archive(np.arange(1, len(F) + 1), F), Scale([0, 0], [1, 1]), len(F))
    for n in range(1, len(F) + 1):
        assert at(trace, n) == pytest.approx(value(F[:n]), abs=1e-13)


def test_a_long_trace_keeps_its_digits():
    F = TWO.pareto_front(200_000)[np.random.default_rng(0).permutation(200_000)]
    trace = trace_of(Archive(np.arange(1, len(F) + 1), F), Scale([0, 0], [1, 1]), len(F))
    assert trace.values[-1] == pytest.approx(value(F), abs=1e-12, rel=0)


def test_many_objectives_are_estimated_and_said_to_be():
    results = study(get_problem("dtlz2", n_var=7, n_obj=6), guessing, budget=60)
    assert results.runs.best_f[0] == pytest.approx(value(results.front("p", "a", 0)), rel=0.01)
    assert "estimate" in " ".join(results.notes())


def pymoos_algorithms(n_obj):
    class Sums(AutomatedDM):
        def makeDecision(self, F):
            return "a" if F[0].sum() < F[1].sum() else "b"

    directions, point = reference_directions(n_obj, 21), np.full((1, n_obj), 0.3)
    needed = {"ref_dirs": directions, "ref_points": point, "pop_per_ref_point": 21}
    needed |= {"automated_dm": Sums()}
    found, home = {}, pymoo.algorithms.moo
    for module in pkgutil.iter_modules(home.__path__, f"{home.__name__}."):
        for name, cls in vars(import_module(module.name)).items():
            if (
                inspect.isclass(cls)
                and issubclass(cls, Algorithm)
                and cls.__module__ == module.name
            ):
                settings = {k: needed[k] for k in inspect.signature(cls).parameters if k in needed}
                sized = settings.keys() & {"ref_dirs", "pop_per_ref_point"}
                found[name] = cls(**settings, **({} if sized else {"pop_size": 20}))
    return found


@pytest.mark.filterwarnings("ignore")
@warm_workers()
def test_budgets_are_exact_and_runs_repeat_on_workers_for_all_of_pymoos_algorithms():
    algorithms, log = pymoos_algorithms(2), []
    assert len(algorithms) >= 25
    serial = study(TWO, algorithms, budget=137)
    assert set(serial.runs.n_eval) == {137} and set(serial.runs.status) == {"budget"}
    assert_same_runs(study(TWO, algorithms, budget=137, n_jobs=2), serial)
    three = MultiObjectiveICOP(**THREE.settings())
    three.callback = lambda X, out: log.append(len(X))
    assert set(study(three, pymoos_algorithms(3), budget=71).runs.n_eval) == {71}
    assert sum(log) == 71 * len(algorithms)


CORNERS = np.array([[0.0, 1.0], [1.0, 0.0]])


def test_runs_short_of_the_reference_point_are_ranked_by_their_distance():
    runs = {"in": (1, 1), "near": (1.4, 1.5), "far": (0, 3.1)}
    results = study(Given(front=CORNERS), {name: visiting(x) for name, x in runs.items()})
    assert results.runs.best_f.tolist() == pytest.approx([-0.01, 0.5, 2])
    assert results.summary()["rank"].tolist() == [1, 2, 3]
    assert results.indicators().hypervolume.tolist() == pytest.approx([0.01, 0, 0])
    assert "2 runs of near and far never dominated" in " ".join(results.notes())


@pytest.mark.parametrize("front", [CORNERS, None])
def test_nan_infeasible_and_outside_points_never_count(front):
    points = (
        (7, -5, 0),
        (-5, 7, 0),
        (0, 0, 1),
        (0.5, 0.6, 0),
        (0.5, 0.6, 0),
        (-10, 0, 0),
        (0.6, 0.5, 0),
    )
    algorithms = {"a": visiting(*points), "none": visiting(*points[:3])}
    with pytest.warns(UserWarning, match="a found its best points on p outside"):
        results = study(Given(front=front, constrained=True), algorithms)
    assert results.front("p", "a", 0).tolist() == [[0.5, 0.6], [0.6, 0.5]]
    assert results.trace("p", "a", 0).evaluations.tolist() == [4, 7]
    assert results.front("p", "none", 0).shape == (0, 2) and np.isnan(results.runs.best_f[1])


@pytest.mark.parametrize("problem", [TWO, THREE], ids=["two", "three"])
def test_a_hit_suits_the_front_and_does_not_end_the_run(problem):
    X = problem.pareto_set(1000)
    oracle = Optimiser(lambda f, xl, xu, budget, rng: f(np.vstack([X, problem.pareto_set(3000)])))
    results = study(problem, oracle, budget=3333)
    precision, (run,) = results.problems.precision.item(), results.runs.itertuples()
    assert precision == (1e-3 if problem.n_obj == 2 else 0.02)
    assert run.status == "hit" and 500 < run.hit_evaluation <= 1000 and run.n_eval == 3333
    assert (
        0
        < results.error_table(3333)["median"].item()
        == results.indicators().gap.item()
        < precision
    )
    assert results.ert_table().ert.item() == run.hit_evaluation
    assert results.targets("p")[0] == pytest.approx(precision - problem.hypervolume())
    assert results.select(budget=400).runs.status.item() == "budget"
    assert study(problem, oracle, budget=1000, precision=1e-6).runs.status.item() == "budget"


def test_a_sampled_front_is_no_optimum():
    X = np.column_stack([np.linspace(0, 1, 5000) ** 2, np.zeros(5000)])
    results = study(get_problem("zdt1", n_var=2), visiting(*X), budget=5000)
    assert results.runs.best_f[0] < value(np.array(study_of(results).problems["p"].front))
    assert results.runs.status[0] == "budget" and not results.runs.beats_optimum[0]


def test_a_subclass_keeps_a_front_only_if_it_keeps_the_values():
    def shifted(parent, by):
        def _evaluate(self, X, out, *args, **kwargs):
            parent._evaluate(self, X, out)
            out["F"] = out["F"] + by

        return type("Shifted", (parent,), {"_evaluate": _evaluate})

    for by in (0, 5):
        for problem in (shifted(ZDT1, by)(3), shifted(MultiObjectiveICOP, by)(**TWO.settings())):
            results = study(problem, guessing)
            assert np.array_equal(results.scale("p").ideal, [0, 0]) == (by == 0)
            assert results.problems.optimum.notna().item() == (
                by == 0 and hasattr(problem, "pieces")
            )


@pytest.mark.parametrize("problem", [TWO, THREE], ids=["two", "three"])
def test_a_smaller_budget_equals_a_shorter_study(problem):
    whole = study(problem, NSGA2(20), budget=300, runs=2, precision=0.15)
    for budget in (1, 137, 200):
        short, cut = (
            study(problem, NSGA2(20), budget=budget, runs=2, precision=0.15),
            whole.select(budget=budget),
        )
        assert_same_runs(short, cut)
        pd.testing.assert_frame_equal(short.indicators(), cut.indicators())


@pytest.mark.parametrize("n_obj", [2, 3])
def test_adding_an_algorithm_rescales_all_runs(n_obj, tmp_path):
    problem, both = Given(n_obj), {"a": guessing, "b": NSGA2(10)}
    first = study(problem, {"a": guessing}, runs=2, out=tmp_path / "s.db")
    study(problem, {"b": both["b"]}, runs=2, out=tmp_path / "b.db")
    apart = Results.load(tmp_path / "s.db", tmp_path / "b.db")
    added, at_once = (
        study(problem, both, runs=2, out=tmp_path / "s.db"),
        study(problem, both, runs=2),
    )
    assert not np.array_equal(first.scale("p"), at_once.scale("p"))
    assert added.timings().seconds[:2].tolist() == first.timings().seconds.tolist()
    for results in (added, apart, Results.load(tmp_path / "s.db")):
        assert_same_runs(results, at_once)
    assert_same_runs(study(problem, {"a": guessing}, runs=2, out=tmp_path / "s.db"), first)


def test_a_union_of_one_point_still_ranks_the_runs():
    results = study(Given(), {"a": visiting((1, 5)), "b": visiting((2, 5)), "c": visiting((3, 5))})
    assert results.summary()["rank"].tolist() == [1, 2, 3]
    assert np.array_equal(results.scale("p"), [[1, 5], [3, 10]])


def test_a_far_point_in_a_union_is_pointed_out_and_a_given_scale_mends_it():
    points = TWO.pareto_front(30) / 10 + [0.1, 0]
    with pytest.warns(UserWarning, match="a few extreme points stretch the scale"):
        results = study(Given(), visiting(*points, (0, 9)))
    mended = results.rescaled({"p": ([0.1, 0], [0.2, 0.1])})
    assert mended.runs.best_f[0] == pytest.approx(value(TWO.pareto_front(30)))
    assert mended.notes()[1:] == ["On p the objectives are on the scale that you gave."]
    with pytest.raises(ValueError, match="nadir above the ideal"):
        results.rescaled({"p": ([0, 0], [1, 0])})
    with pytest.raises(ValueError, match="is exact"):
        study(TWO, guessing).rescaled({"p": ([0, 0], [1, 2])})


@pytest.mark.parametrize("far", [[(-1e-6, 1e3)], [(-1e-6, 1e9), (-1e-9, 50), (1e4, -1e-5)]])
@pytest.mark.parametrize("units", [(1, 1), (1e-9, 1e6)])
def test_points_that_are_barely_better_and_far_worse_do_not_set_the_scale(far, units):
    points = np.vstack([TWO.pareto_front(30), far]) * units
    problem = Given()
    problem.xl, problem.xu = points.min(axis=0), points.max(axis=0)
    assert np.allclose(np.divide(study(problem, visiting(*points)).scale("p"), units), [[0], [1]])


def test_nor_does_a_constant_penalty_however_many_points_have_it():
    points = TWO.pareto_front(21)
    points[points[:, 0] < 0.49, 1] += 1e6
    assert np.allclose(scale_of([points]), [[0.5, 0], [1, 0.5]])


def test_points_that_crowd_at_one_end_do_not_shrink_the_scale():
    x = np.append(np.linspace(0, 1e-6, 500), np.linspace(0, 1, 20))
    assert np.allclose(scale_of([np.c_[x, 1 - x]]), [[0, 0], [1, 1]])
    X = np.random.default_rng(1).random((3000, 4))
    assert min(scale_of([get_problem("dtlz4", n_var=4).evaluate(X)]).nadir) > 0.9


@pytest.mark.parametrize("point", [(-0.2, 3), (0.2, 0.2)])
def test_a_front_that_a_run_goes_well_beyond_is_given_up(point, tmp_path):
    algorithm, out = visiting((0, 1), (1, 0), point), tmp_path / "s.db"
    with pytest.warns(UserWarning, match="well beyond the stated front"):
        results = study(Given(front=TWO.pareto_front(9)), algorithm, out=out)
    for each in (results, Results.load(out)):
        assert_same_runs(each, study(Given(), algorithm))
        assert each.indicators().igd_plus.isna().all()


def test_a_curve_that_is_only_a_part_of_the_front_is_given_up_and_a_coarse_sample_is_not():
    line = np.linspace([0, 0, 1], [0.5, 0.5, 0], 50)
    with pytest.warns(UserWarning, match="well beyond the stated front"):
        study(Given(3, front=line), visiting((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    coarse = study(Given(3, front=THREE.pareto_front(6)), visiting(*THREE.pareto_front(90)))
    assert coarse.indicators().igd_plus[0] < 0.1


def test_only_a_gap_to_a_stand_in_has_a_dagger(tmp_path):
    results = study(Given(front=TWO.pareto_front(9)), visiting((1, 1)))
    for indicator in ("gap", "hypervolume", "igd_plus"):
        results.to_latex(tmp_path / "t.tex", indicator=indicator)
        assert (r"^\dagger" in (tmp_path / "t.tex").read_text()) == (indicator == "gap")


def test_a_dynamic_problem_is_refused_unless_its_time_is_fixed():
    for problem in (get_problem("df1", n_var=3), Noisy(get_problem("df1", n_var=3), 1)):
        with pytest.raises(ValueError, match=r"dynamic problem.*time=0"):
            study(problem, guessing)
    assert study(get_problem("df1", n_var=3, time=0), guessing).runs.status[0] == "budget"


def test_tables_of_each_indicator_keep_gaps_below_a_given_precision():
    sizes = {"few": 20, "many": 40}
    algorithms = {name: visiting(*TWO.pareto_set(n)) for name, n in sizes.items()}
    results = study(TWO, algorithms, runs=5, precision=0.05)
    gaps = np.array([1 / (2 * (n - 1)) for n in sizes.values()])
    igd = [moocore.igd_plus(TWO.pareto_front(n), TWO.pareto_front()) for n in sizes.values()]
    for name, expected in {"gap": gaps, "hypervolume": 0.71 - gaps, "igd_plus": igd}.items():
        table = results.error_table(100, indicator=name)
        assert np.allclose(table["median"], expected) and table["mark"][1] == "better"


def test_gaps_on_a_sampled_front_are_to_the_sample_if_no_run_is_better():
    results = study(
        Given(front=TWO.pareto_front(11)), {"a": visiting((1, 1)), "b": visiting((0, 3.1))}
    )
    assert results.error_table(100)["median"].tolist() == pytest.approx([0.65, 2.66])


def test_the_store_keeps_within_its_bound_and_refuses_a_change(tmp_path):
    out, X = tmp_path / "s.db", TWO.pareto_set(2000)
    study(TWO, visiting(*X), budget=2000, out=out)
    with closing(sqlite3.connect(out)) as db:
        (row,) = db.execute("SELECT * FROM runs")
    assert (
        2000 * 24
        < sum(len(v) if isinstance(v, bytes | str) else 8 for v in row)
        <= 2000 * 40 + 1000
    )
    with pytest.raises(ValueError, match=r"precision was 0\.001"):
        study(TWO, visiting(*X), budget=2000, out=out, precision=1e-8)
    with pytest.raises(ValueError, match="would mix one objective"):
        compare({"s": get_problem("sphere")}, {"a": DE()}, budget=9, n_jobs=1, out=out)
    compare({"s": get_problem("sphere")}, {"b": DE()}, budget=9, n_jobs=1, out=tmp_path / "one.db")
    with pytest.raises(ValueError, match="would mix one objective"):
        Results.load(out, tmp_path / "one.db")


def test_a_problem_without_stored_points_is_checked_by_replaying_its_archive(tmp_path, monkeypatch):
    monkeypatch.setattr("icop_pymoo.studies.identity.evidence.Evidence.of_run", lambda *_: None)

    class Outside(Given):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = X + np.loadtxt(self.data["file"])

    problem = Outside()
    problem.data["file"] = str(tmp_path / "shift")
    (tmp_path / "shift").write_text("0 0")
    for runs in (1, 2):
        assert len(study(problem, guessing, runs=runs, out=tmp_path / "s.db").runs) == runs
    (tmp_path / "shift").write_text("0 1")
    with pytest.raises(ValueError, match="now reaches"):
        study(problem, guessing, out=tmp_path / "s.db")


def test_study_version_3_opens():
    results = Results.load(DATA / "formats" / "study-3.db")
    assert results.front("p", "a", 0).tolist() == [[0, 4], [1, 1], [2, 0]]
    assert results.runs.best_f[0] == pytest.approx(-(0.5 * 0.1 + 0.5 * 0.85 + 0.1 * 1.1))


def scale_of(tables):
    archives = (Archive(np.arange(1, len(F) + 1), F) for F in tables)
    runs = (Run("p", "a", 0, "budget", 1, Trace.of([]), archive=each) for each in archives)
    return Union.of(runs).scale()


class Mixed(Problem):
    def __init__(self):
        super().__init__(vars={"x": Real(bounds=(0, 1)), "n": Integer(bounds=(0, 5))}, n_obj=2)

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.array([[x["x"] + x["n"], 5 - x["n"]] for x in X])


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [
        (TWO, RandomSearch()),
        (TWO, GA(10, survival=RankAndCrowding(), selection=RandomSelection())),
        (TWO, Restarted(NSGA2(10), every=30)),
        (TWO, Restarted(visiting((0.5, 0.5, 0.5)))),
        (Mixed(), MixedVariableGA(10, survival=RankAndCrowding())),
        (get_problem("sphere"), NSGA2(10)),
    ],
)
def test_what_suits_runs(problem, algorithm):
    (run,) = study(problem, algorithm).runs.itertuples()
    assert (run.status, run.n_eval) == ("budget", 100) and np.isfinite(run.best_f)


@pytest.mark.parametrize(
    ("problem", "algorithm", "words"),
    [
        (TWO, DE(), "minimises one objective"),
        (TWO, GA(survival=RankAndCrowding()), "minimises one objective"),
        (TWO, NelderMead(), "minimises one objective"),
        (Mixed(), MixedVariableGA(), "minimises one objective"),
        (TWO, baselines("lbfgsb")["lbfgsb"], "minimises one objective"),
        (TWO, Restarted(DE(), every=10), "minimises one objective"),
        (TWO, Restarted(NSGA2()), "give every="),
        (THREE, NSGA3(reference_directions(2, 10)), "2 columns, and the problem has 3"),
        (get_problem("sphere"), MOEAD(reference_directions(2, 10)), "has 1 objective;"),
        (get_problem("sphere"), baselines("nsga3")["nsga3"], "needs several objectives"),
        (get_problem("tnk"), baselines("moead")["moead"], "takes no constraints"),
        (Given(21), NSGA2(), "at most 20"),
    ],
)
def test_what_does_not_suit_is_refused_before_any_run(problem, algorithm, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        study(problem, algorithm, out=tmp_path / "s.db")
    assert not list(tmp_path.iterdir())


def test_one_and_several_objectives_do_not_mix():
    with pytest.raises(ValueError, match=r"one objective \('s'\) with several objectives \('p'\)"):
        compare({"p": TWO, "s": get_problem("sphere")}, {"a": NSGA2()}, budget=9, n_jobs=1)
    with pytest.raises(ValueError, match="needs several objectives"):
        study(get_problem("sphere"), DE()).front("p", "a", 0)
    with pytest.raises(ValueError, match="has a `front` and no best point"):
        study(TWO, guessing).best_x("p", "a", 0)


def test_minimize_gives_a_functions_front_with_its_points():
    results = study(TWO, guessing)
    res = minimize(TWO, guessing, ("n_eval", 100), seed=int(results.runs.seed[0]))
    assert np.array_equal(np.unique(res.F, axis=0), results.front("p", "a", 0))
    assert np.array_equal(TWO.evaluate(res.X), res.F)


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=4),
        min_size=1,
        max_size=8,
    )
)
def test_the_median_surface_is_what_half_of_the_runs_attain(runs):
    fronts = [np.array(points, dtype=float).reshape(-1, 2) for points in runs]
    surface = median_surface(fronts)
    for goal in np.ndindex(6, 6):
        attained = sum((front <= goal).all(axis=1).any() for front in fronts)
        assert (surface <= goal).all(axis=1).any() == (2 * attained >= len(fronts))


def test_the_line_up_the_plots_and_the_report(tmp_path):
    lineup = load_lineup(ROOT / "algorithms" / "multi_objective.toml")
    assert lineup["MOEA/D"](THREE).ref_dirs.shape == (91, 3)
    results = compare({"two": TWO, "three": THREE}, lineup, budget=110, runs=1, n_jobs=1)
    assert set(results.runs.status) == {"budget"} and list(results.by("n_obj")) == [2, 3]
    truth, surface, *_ = plot_attainment(results, "three", objectives=(2, 0), at=0.5).lines
    assert np.allclose(truth.get_xydata().sum(axis=1), 0.5)
    front = results.front("three", "NSGA-II", 0)
    corners = moocore.filter_dominated(front[front[:, 1] <= 0.5][:, [2, 0]])
    assert np.array_equal(surface.get_xydata()[1:-1], np.unique(corners, axis=0))
    final = plot_convergence(results, "two").lines[1].get_ydata()[-1]
    assert final == pytest.approx(results.indicators().gap[0])
    assert len(plot_landscape(THREE).lines) == 9 and len(plot_objectives(TWO).collections) == 3
    results.select("two", ["NSGA-II"]).report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "Median attainment surfaces on two" in page and "Median IGD+" in page
    results.to_latex(tmp_path / "t.tex", indicator="hypervolume", budgets=110)
    best = results.indicators().hypervolume[:4].max()
    assert f"\\boldmath {best:.4f}" in (tmp_path / "t.tex").read_text()
    results.to_latex(tmp_path / "t.tex")
    assert "Median hypervolume gap" in (tmp_path / "t.tex").read_text()
