import numpy as np
import pytest
from helpers import Function, Visits, bowl
from pymoo.problems import get_problem

from icop_pymoo import CompactGA, Jump, plot_runtime, sweep
from icop_pymoo.analysis.runtimes import COLUMNS


def test_runs_that_were_cut_off_are_never_averaged_in():
    grid = {"n_var": 20, "k": [1, 4, 12], "mu": [20, 40]}
    found = sweep(Jump, CompactGA, grid, budget=1500, runs=15, n_jobs=1)
    table = found.table.query("mu == 40").set_index("k")
    assert table.hits[1] == 15 and 0 < table.hits[4] < 15 and table.hits[12] == 0
    assert table["mean"].isna().tolist() == [False, True, True] and table["median"][12] == np.inf
    times = found.results.runs.query("problem == 'n_var=20, k=1' and algorithm == 'mu=40'")
    assert table["median"][1] == times.hit_evaluation.median()
    triangles = [line for line in plot_runtime(found, "k").lines if line.get_marker() == "^"]
    assert [12, 1500] in triangles[1].get_xydata().tolist()


def test_the_algorithm_may_depend_on_the_problems_parameters():
    seen = []

    def algorithm(n_var, c):
        seen.append(c * n_var)
        return CompactGA(c * n_var)

    sweep(Jump, algorithm, {"n_var": [5, 7], "k": 1, "c": [1, 2]}, budget=9, runs=1, n_jobs=1)
    assert sorted(seen) == [5, 7, 10, 14]
    with pytest.raises(TypeError, match=r"'n'.*n_var, k, .*mu"):
        sweep(Jump, CompactGA, {"n": [5]}, budget=9)


def test_there_are_no_hitting_times_where_no_hit_is_possible():
    def times(problem):
        return sweep(problem, lambda: Visits([0.3] * 2), {"n_var": 2}, budget=3, n_jobs=1).table

    with pytest.raises(ValueError, match="no run can hit on 'n_var=2': its optimum is unknown"):
        times(lambda n_var: Function(bowl, n_var))
    with pytest.raises(ValueError, match="hypervolume is not known exactly"):
        times(lambda n_var: get_problem("zdt1", n_var=n_var))
    with pytest.warns(UserWarning, match="beat the stated optimum"):
        table = times(lambda n_var: Function(bowl, n_var, optimum=1.0))
    assert table[["q25", "median", "q75", "mean", "ert"]].isna().all(axis=None)


def test_no_parameter_is_overwritten_by_a_column_of_the_table():
    with pytest.raises(ValueError, match="its own column 'mean'"):
        sweep(lambda mean: Jump(5, mean), CompactGA, {"mean": [1, 2]}, budget=9)
    assert tuple(sweep(lambda: Jump(5, 1), CompactGA, {}, budget=9, n_jobs=1).table) == COLUMNS
