"""The tables and figures that a paper prints."""

import json
import re
import shutil
import subprocess

import ioh
import iohinspector
import numpy as np
import pandas as pd
import pytest
from helpers import FAILED, Function, bowl, fake_results, hit, miss
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.soo.nonconvex.de import DE
from scipy import stats

from icop_pymoo import (
    ICOP,
    Optimiser,
    Results,
    baselines,
    compare,
    get_suite,
    plot_critical_difference,
    plot_ecdf,
    plot_ranks_by_budget,
    plot_scaling,
)
from icop_pymoo.analysis.ecdf import simulated_restarts
from icop_pymoo.analysis.export.latex_text import escape
from icop_pymoo.analysis.metrics import Runtimes
from icop_pymoo.analysis.statistics.comparisons import critical_difference
from icop_pymoo.problems.external.ioh_problem import BBOB_NAMES

MINE = "(μ+λ)-ES_2"


@Optimiser
def guessing(f, xl, xu, budget, rng):
    f(rng.uniform(xl, xu, (budget, len(xl))))


@pytest.fixture(scope="module")
def study():
    bbob = get_suite("bbob", n_var=[2, 3], instances=[2, 7]).filter(
        lambda _, p: p.function in (1, 8)
    )
    algorithms = {MINE: guessing, **baselines("lbfgsb")}
    suite = bbob | {"icop": ICOP.random(2, 5, seed=1)}
    return compare(suite, algorithms, budget=lambda p: 50 * p.n_var, runs=3, n_jobs=1)


def errors_by_hand(results, function, n_var, algorithm, budget):
    errors = []
    for instance in (2, 7):
        optimum = ioh.get_problem(function, instance, n_var).optimum.y
        for times, values in results.traces(f"bbob-f{function:02}-i{instance}-d{n_var}", algorithm):
            errors.append(values[times <= budget].min() - optimum)
    return np.where(np.array(errors) <= 1e-8, 0, errors)


def test_errors_are_f_minus_the_optimum_over_all_instances(study):
    table = study.error_table([5, lambda p: 50 * p.n_var]).query("problem != 'icop'")
    assert len(table) == 16 and set(table.evaluations) == {5, 100, 150}
    for row in table.itertuples():
        mine, own = (
            errors_by_hand(study, int(row.problem[-1]), row.n_var, name, row.evaluations)
            for name in (MINE, row.algorithm)
        )
        assert (row.median, row.mean, row.sd) == pytest.approx(
            (np.median(own), own.mean(), own.std(ddof=1))
        )
        if row.algorithm != MINE:
            p = stats.mannwhitneyu(own, mine, method=stats.PermutationMethod()).pvalue
            assert row.mark == (
                "similar" if p >= 0.05 else "better" if row.median < np.median(mine) else "worse"
            )
    assert {"reference", "better", "similar"} <= set(table.mark)
    assert len(study.error_table(5, pool_instances=False)) == 18


def test_ert_at_any_target_charges_misses_and_failures():
    early = "hit", 20, {1: 10.0, 4: 0.5, 20: 0.0}
    results = fake_results({("p", "a"): [early, miss(0.7, 30), miss(2.0), FAILED]})
    table = results.ert_table([1, 1e-8])
    assert table.ert.tolist() == [(4 + 2 + 100 + 100) / 2, 20 + 30 + 100 + 100]
    assert table.hits.tolist() == [2, 1] and table.ert[1] == results.summary().ert[0]
    with pytest.raises(ValueError, match="ended at the study's precision"):
        results.ert_table(1e-9)
    with pytest.raises(ValueError, match="above the study's"):
        results.error_table([50, 101])
    with pytest.raises(ValueError, match="no problem's optimum is known"):
        fake_results({("p", "a"): [miss(1.0)]}, optimum=None).ert_table()


def test_marks_follow_the_reference_and_never_contradict_the_figure():
    cells = {
        ("p", "slow"): [hit(t) for t in range(50, 60)],
        ("p", "quick"): [hit(t) for t in range(10, 20)],
        ("p", "gambler"): [hit(2)] * 19 + [FAILED],
    }
    results = fake_results(cells)
    assert results.ert_table().mark.tolist() == ["reference", "better", "better"]
    assert results.ert_table(reference="quick").mark.tolist()[0] == "worse"
    cells["p", "quick"] = [hit(3)] * 10  # It loses most pairs of runs, but has the better ERT.
    assert fake_results(cells).ert_table(reference="quick").mark[2] == "similar"
    few = fake_results({("p", "a"): [hit(5)] * 2, ("p", "b"): [miss(1.0)] * 2})
    assert few.ert_table().mark.isna().tolist() == [False, True]


@pytest.mark.parametrize("optimum", [-209.88, None])
def test_values_near_a_shifted_optimum_print_apart_and_equal_ones_alike(optimum, tmp_path):
    errors = {"a": 1e-5, "b": 3e-5, "c": 1.0001e-5}
    cells = {("p", name): [miss(-209.88 + error)] for name, error in errors.items()}
    fake_results(cells, optimum=optimum).to_latex(tmp_path / "t.tex", budgets=100)
    (row,) = re.findall(r"^p.*", (tmp_path / "t.tex").read_text(), re.M)
    if optimum:
        bold = r"{\bfseries\boldmath 1.00e$-$05}"
        assert row == rf"p & {bold} & 3.00e$-$05 & {bold} \\"
    else:
        assert row.startswith(r"p$^\dagger$ & {\bfseries\boldmath 0} & 2.00e$-$05 &")


def test_a_large_table_is_split_into_pages(tmp_path):
    results = fake_results({(f"p{i}", a): [hit(5)] for i in range(90) for a in "ab"})
    results.to_latex(tmp_path / "t.tex")
    pages = (tmp_path / "t.tex").read_text().split(r"\begin{tabular}")[1:]
    assert [len(re.findall(r"^p\d", page, re.M)) for page in pages] == [40, 40, 10]
    with pytest.raises(TypeError, match="no keyword 'budgets'"):
        results.to_latex(tmp_path / "t.tex", table="ert", budgets=5)


@given(st.text())
def test_any_name_becomes_balanced_latex_that_needs_no_unicode(name):
    text = re.sub(r"\\ifdefined\\Umathchar .\\else", "", escape(name))
    bare = re.sub(r"\\[^a-zA-Z]|\{\}\^\\circ", "", text)
    assert (
        text.isascii() and not set(bare) & set("%$#&_^~\n") and bare.count("{") == bare.count("}")
    )


def test_the_ecdf_per_dimension_is_the_mean_of_each_problems_own(study):
    table = study.ecdf(per_dimension=True)
    for at in table.index[[0, 99, 200, -1]]:
        shares = [
            np.mean(
                [
                    values[times / n <= at].min(initial=np.inf) <= study.targets(name)
                    for times, values in study.traces(name, "lbfgsb")
                ]
            )
            for name, n in study.problems.n_var.items()
        ]
        assert table.at[at, "lbfgsb"] == pytest.approx(np.mean(shares))
    assert table.index[-1] == 50


def test_simulated_restarts_follow_the_geometric_law_and_average_to_ert():
    times, lengths = (
        np.array([[30.0, np.inf]] + [[np.inf] * 2] * 3),
        np.array([30.0, 100, 100, 100]),
    )
    simulated = simulated_restarts(Runtimes(np.tile(times, (2500, 1)), np.tile(lengths, 2500)))
    assert np.isinf(simulated[:, 1]).all() and simulated[:, 0].mean() == pytest.approx(
        330, rel=0.03
    )
    for misses in range(6):
        share = (simulated[:, 0] <= 30 + 100 * misses).mean()
        assert share == pytest.approx(1 - 0.75 ** (misses + 1), abs=0.015)
    uneven = Runtimes(np.tile(times, (2500, 1)), np.tile([30.0, 10, 10, 280], 2500))
    assert simulated_restarts(uneven)[:, 0].mean() == pytest.approx(330, rel=0.04)


def test_restarts_change_nothing_within_the_budget_and_draw_on_all_instances(study):
    part = study.select(lambda p: p.function == 8 and p.n_var == 2)
    plain, restarted = part.ecdf(), part.ecdf(restarts=True)
    assert restarted.loc[100].tolist() == pytest.approx(plain.loc[100].tolist())
    for name in part.algorithms:
        least = (part.runs.best_f - part.runs.problem.map(part.problems.optimum))[
            part.runs.algorithm == name
        ].min()
        assert restarted[name].iloc[-1] == pytest.approx(
            (least <= np.geomspace(1e-8, 100, 51)).mean(), abs=1e-3
        )


def test_ranks_by_budget_are_those_of_the_cut_studies(study):
    table = study.ranks_by_budget()
    assert table.index.name == "evaluations / dimension" and table.index[-1] == 50
    for each in table.index[::6].tolist() + [50]:  # noqa: RUF005
        ranks = study.select(budget=lambda p, each=each: each * p.n_var).overall().mean_ranks
        assert table.loc[each].to_dict() == pytest.approx(ranks.to_dict())
    assert study.by("n_var")[3].ranks_by_budget().index[-1] == 150
    uneven = study.select(budget=lambda p: 40 + p.n_var).ranks_by_budget()
    assert uneven.index.name == "share of the budget"


def test_the_strip_shows_where_the_lead_changes():
    cells = {("p", "hare"): [miss(5.0)], ("p", "tortoise"): [("budget", 100, {1: 11.0, 50: 1.0})]}
    ax = plot_ranks_by_budget(fake_results(cells))
    colours = [patch.get_facecolor() for patch in ax.patches]
    (change,) = [
        ax.patches[i].get_x() for i in range(1, len(colours)) if colours[i] != colours[i - 1]
    ]
    assert 45 < change < 56


def bars(ax):
    return [np.round(line.get_xdata()).tolist() for line in ax.lines if line.get_linewidth() == 3]


def test_the_diagram_joins_what_its_test_does_not_tell_apart():
    # Demšar's table of q for 2 to 10 classifiers
    q = [1.960, 2.343, 2.569, 2.728, 2.850, 2.949, 3.031, 3.102, 3.164]
    for k, value in enumerate(q, 2):
        assert critical_difference(k, 9) == pytest.approx(
            value * np.sqrt(k * (k + 1) / 54), rel=1e-3
        )
    results = fake_results(
        {(f"p{i}", a): [hit(5 + t)] for i in range(9) for t, a in enumerate("abc")}
    )
    assert results.overall().pairs.better.notna().all()
    assert bars(plot_critical_difference(results)) == []
    assert bars(plot_critical_difference(results, test="nemenyi")) == [[1, 2], [2, 3]]  # CD = 1.1
    with pytest.raises(ValueError, match="two algorithms"):
        plot_critical_difference(results.select(algorithms="a"))


def test_scaling_draws_ert_per_dimension_or_a_lower_bound(study):
    ert = study.ert_table().query("problem == 'BBOB f1' and algorithm == 'lbfgsb'")
    _, bound, line, _ = plot_scaling(study, 1).lines
    assert line.get_ydata().tolist() == (ert.ert / ert.n_var).tolist()
    assert bound.get_ydata().tolist() == [6 * 50] * 2
    shares = [part.ecdf()[MINE].iloc[-1] for part in study.by("n_var").values()]
    assert plot_scaling(study).lines[0].get_ydata().tolist() == shares
    with pytest.raises(ValueError, match="name one of BBOB f1 and BBOB f8"):
        plot_scaling(study, 3)
    assert plot_ecdf(study.by("group")["moderate"], restarts=True).get_title() == "moderate"


def test_one_call_writes_a_paper_and_the_report_has_its_sections(study, tmp_path):
    part = study.select(lambda p: p.instance != 7)
    (tmp_path / "all-figures.tex").write_text("% Made by icop_pymoo, with: ecdf-d9.pdf\n")
    (tmp_path / "ecdf-d9.pdf").touch()
    part.to_paper(tmp_path, budgets=[10, 100], targets=[1, 1e-8], statistic="mean", restarts=True)
    document = (tmp_path / "all-figures.tex").read_text()
    shown = set(re.findall(r"(?:\]|input)\{([\w-]+\.(?:pdf|tex))\}", document))
    assert shown == {path.name for path in tmp_path.iterdir()} - {"all-figures.tex"}
    assert {
        "ert.tex",
        "errors.tex",
        "ecdf-d3.pdf",
        "scaling-ert.pdf",
        "ranks-by-budget.pdf",
    } < shown
    assert all(path.read_text().isascii() for path in tmp_path.glob("*.tex"))
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "-draftmode", "all-figures.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, input=b"")
    part.select(lambda p: p.instance == 2).report(tmp_path / "r.html")
    titles = re.findall(r"<h3>(.*)</h3>", (tmp_path / "r.html").read_text("utf-8"))
    assert titles == ["2-D", "3-D", "separable", "moderate"]


def exported(results, folder):
    results.to_ioh(folder)
    manager = iohinspector.DataManager()
    manager.add_folder(str(folder))
    return manager


def test_the_ioh_export_keeps_bbobs_numbers_and_pools_as_we_do(study, tmp_path):
    assert dict(ioh.ProblemClass.BBOB.problems) == BBOB_NAMES
    manager = exported(study, tmp_path)
    overview = pd.DataFrame(manager.overview.to_dicts())
    labels = overview[["function_id", "function_name", "suite", "instance"]].itertuples(index=False)
    bbob = {(f, BBOB_NAMES[f], "BBOB", instance) for f in (1, 8) for instance in (2, 7)}
    assert set(labels) == bbob | {(1001, "icop", "icop_pymoo", 1)}
    data = manager.select(function_ids=[8], dimensions=[2], algorithms=["lbfgsb"]).load(
        include_meta_data=True
    )
    theirs = iohinspector.metrics.aggregate_running_time(data, f_min=1, f_max=10, eval_max=100)
    ours = study.ert_table(1).query("problem == 'BBOB f8' and n_var == 2").ert.iloc[1]
    assert theirs.ERT[theirs.raw_y.idxmin()] == pytest.approx(ours)
    (path,) = tmp_path.glob("2_*/IOHprofiler_f8_*.json")
    (flat, _) = json.loads(path.read_text())["scenarios"]
    best, problem = flat["runs"][-1]["best"], ioh.get_problem(8, 7, 2)
    assert len(flat["runs"]) == 6 and problem(best["x"]) - problem.optimum.y == best["y"]


def test_the_ioh_export_holds_no_placeholder_and_loses_no_infeasible_run(tmp_path):
    late, never = ("hit", 9, {7: 3.0, 9: 0.0}), ("budget", 100, {})
    results = fake_results({("p", "a"): [never, never, late, late, FAILED]})
    with pytest.warns(UserWarning, match="1 run of a failed"):
        data = exported(results, tmp_path).load(include_meta_data=True)
    assert data["data_id"].n_unique() == 4 and set(data["raw_y"]) == {np.inf, 3, 0}
    table = iohinspector.metrics.aggregate_running_time(data, f_min=1e-8, f_max=1, eval_max=100)
    assert table.ERT[table.raw_y.idxmin()] == (100 + 100 + 9 + 9) / 2


def test_an_algorithm_that_lacks_an_instance_costs_the_others_none(tmp_path):
    suite = get_suite("bbob", n_var=2, instances=2).filter(lambda _, p: p.function == 1)
    options = {"budget": 5, "runs": 2, "n_jobs": 1, "out": tmp_path / "s.db"}
    whole = compare(suite, {"a": guessing, "b": guessing}, **options)
    compare(suite.filter(lambda _, p: p.instance == 1), {"late": guessing}, **options)
    for table in ("error_table", "ert_table"):
        with pytest.warns(UserWarning, match="leave out late"):
            assert getattr(Results.load(tmp_path / "s.db"), table)().equals(getattr(whole, table)())


def test_the_sizes_of_a_function_share_an_id_and_pbos_instances_no_row(tmp_path):
    spheres = get_suite("pymoo", n_var=[2, 3]).filter(lambda _, p: p.function == "sphere")
    bits = get_suite("pbo", n_var=4, instances=2).filter(lambda _, p: p.function == 1)
    corner = Optimiser(lambda f, xl, *_: f(xl))
    results = compare(spheres | bits, {"a": corner}, budget=1, runs=1, n_jobs=1)
    assert len(results.error_table(1)) == 4
    names = exported(results, tmp_path).overview.sort("function_id")["function_name"]
    assert list(names) == ["sphere", "sphere", *bits]


def test_no_two_rows_of_a_table_print_the_same_name():
    suite = get_suite("bbob", n_var=2, instances=3).filter(lambda _, p: p.function == 1)
    problems = {**suite, "BBOB f1": Function(bowl, n_var=2)}
    options = {"budget": lambda p: 10 + (getattr(p, "instance", 0) == 3), "runs": 1, "n_jobs": 1}
    names = compare(problems, {"a": DE()}, **options).error_table(5).problem.tolist()
    assert names == ["bbob-f01-i1-d2 and bbob-f01-i2-d2", "bbob-f01-i3-d2", "BBOB f1"]
