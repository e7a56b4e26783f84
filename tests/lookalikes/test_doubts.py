"""What a fit would have to guess about: failure codes, other outputs, dependent variables."""

import itertools
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import Function, bowl

from icop_pymoo import ICOP, fit_icop, lookalike
from icop_pymoo.cli.main import run
from icop_pymoo.lookalikes import fit

X = np.random.default_rng(0).uniform(1, 5, (200, 3))
F = 50 + (X - 2.5) ** 2 @ [10, 30, 90]
SHARES = np.random.default_rng(1).dirichlet(np.ones(3), 200)
LOG = 2.5 + (X - 3) * 0.9 ** np.arange(200)[:, None]


class Accepted(Exception):
    """It carries the samples that would be fitted."""


@pytest.fixture
def no_fit(monkeypatch, tmp_path):
    def stop(samples, *others):
        raise Accepted(samples)

    monkeypatch.setattr(fit, "fit_copy", stop)
    monkeypatch.chdir(tmp_path)


def accepted(call, *arguments, **options):
    with pytest.raises(Accepted) as caught:
        call(*arguments, **options)
    return caught.value.args[0]


def with_code(f, code, rows=(7,)):
    return np.where(np.isin(np.arange(len(f)), rows), code, f)


@pytest.mark.parametrize("maximise", [False, True])
@pytest.mark.parametrize("rows", [[7], [7, 30, 31, 90], range(7, 130)], ids=len)
@pytest.mark.parametrize("code", [-999, -9999.9, -1e30, float(np.float32(1e30)), 99999])
def test_a_code_is_refused_until_it_is_called_failed_or_real(code, rows, maximise, no_fit):
    f = with_code(F, code, rows)
    with pytest.raises(ValueError, match="row 7 of f") as caught:
        fit_icop(X, f, maximise=maximise)
    assert [*map(float, re.findall(r"(?:failed|real)=([^;]+)", str(caught.value)))] == [code] * 2
    left = accepted(fit_icop, X, f, maximise=maximise, failed=code)
    assert np.array_equal(abs(left.values), np.delete(F, rows))
    assert len(accepted(fit_icop, X, f, maximise=maximise, real=code).values) == 200


@pytest.mark.parametrize(
    ("f", "maximise", "words"),
    [
        (with_code(F, 0), False, "failed=0;"),
        (with_code(F, 0), True, "failed=0;"),
        (with_code(F**3, -1), False, "failed=-1;"),
        (with_code(F.round(), 0), False, "failed=0;"),
        (np.where(X[:, 0] > 4.5, 0, F**2), False, "failed=0;"),
        (with_code(F, -1234.567), False, "failed=-1234.567;"),
        (with_code(F, 4321.987), True, "failed=4321.987;"),
        (with_code(F - 1200, -999), False, "failed=-999;"),
        (with_code(F - 300, 0, [3, 9, 40]), False, "failed=0;"),
        (with_code(with_code(F, -999), -9999, [8]), False, r"failed=\[-9999, -999\];"),
        (with_code(F, -1e300), False, r"failed=-1e\+300"),
    ],
)
def test_other_codes_are_found(f, maximise, words):
    with pytest.raises(ValueError, match=words):
        fit_icop(X, f, maximise=maximise)


def test_a_code_is_not_averaged_with_a_repeat_or_taken_for_a_variable(no_fit):
    with pytest.raises(ValueError, match="row 200 of f is -1,"):
        fit_icop(np.vstack([X, X[:1]]), np.append(F, -1))
    points = np.column_stack([with_code(X[:, 0], -999), X[:, 1:]])
    with pytest.raises(ValueError, match=r"row 7 of column 0 is -999.*real=-999"):
        fit_icop(points, F)
    assert accepted(fit_icop, points, F, real=-999).xl[0] == -999
    with pytest.raises(ValueError, match="as failed and as real"):
        fit_icop(X, F, failed=[1, 2], real=2)


GRID = np.array([*itertools.product(range(-2, 3), repeat=3)])
FACTORIAL = np.array([(*row, np.prod(row)) for row in itertools.product([-1, 1], repeat=5)])
GOOD = {
    "a log": (LOG, ((LOG - 2.5) ** 2).sum(axis=1)),
    "a log that ends at 0": (LOG, ((LOG - 2.5) ** 2).sum(axis=1).round(12)),
    "a steep bowl": (X, (F - 50) ** 4),
    "many decades": (X, 10 ** (F / 40)),
    "many decades down": (X, -(10 ** (F / 40))),
    "a needle": (X, -np.exp(-F / 5)),
    "a floor": (X, np.maximum(F - 100, 0)),
    "a penalty on a region": (X, np.where(X[:, 0] > 4, 1e10, F)),
    "variables over decades": (10**X, F),
    "a grid": (GRID, (GRID**2).sum(axis=1)),
    "a fractional factorial": (FACTORIAL, FACTORIAL @ np.sqrt(np.arange(2, 8))),
}


@pytest.mark.parametrize("samples", GOOD.values(), ids=GOOD)
def test_good_samples_raise_no_doubt(samples, no_fit):
    accepted(fit_icop, *samples)


def test_lookalike_asks_before_its_search_and_resumes(tmp_path, no_fit):
    def problem(code):
        return Function(lambda X: np.where(X[:, 0] > 0.9, code, 5 + bowl(X)), 2)

    with pytest.raises(ValueError, match=r"failed=-999.*s\.csv keeps"):
        lookalike(first := problem(-999), budget=200, seed=1, out="s.csv")
    resumed = accepted(lookalike, second := problem(-999), budget=200, out="s.csv", failed=-999)
    assert len(first.seen) == 199 - len(second.seen) < 100
    with_nan = accepted(lookalike, problem(np.nan), budget=200, seed=1)
    assert np.array_equal(resumed.f, with_nan.f, equal_nan=True)
    assert accepted(lookalike, problem(-999), budget=60, seed=1, real=-999).values.min() == -999


DEPENDENT = {
    "per cent": (100 * SHARES).round(),
    "tenths": SHARES.round(1),
    "any linear relation": np.column_stack([X, 1e6 - 3e3 * X[:, 0] + 1e3 * X[:, 2]]),
    "a product": np.column_stack([X.prod(axis=1), X]),
    "a steep output": np.column_stack([X, (X**-3).sum(axis=1)]),
    "a violation": np.column_stack([X, np.maximum(X.sum(axis=1) - 10, 0)]),
    "a flag": np.column_stack([X, X[:, 0] > X[:, 1]]),
    "an output in a log": np.column_stack([LOG, LOG.sum(axis=1)]),
}


@pytest.mark.parametrize("points", DEPENDENT.values(), ids=DEPENDENT)
def test_a_dependent_column_is_refused_until_it_is_dropped_or_called_free(points, no_fit):
    with pytest.raises(ValueError, match="independent=True") as caught:
        fit_icop(points, F)
    column = int(re.search(r"dropping column (\d) from X", str(caught.value))[1])
    accepted(fit_icop, np.delete(points, column, axis=1), F)
    assert accepted(fit_icop, points, F, independent=True).X.shape == points.shape


NOISE = np.random.default_rng(2).random(200)


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        ("x1,x2,x3,*g1,f", X.sum(axis=1) - 1),
        ("x1,x2,x3,*Tmax,f", NOISE),
        ("h1,h2,h3,*depth,f", NOISE),
        ("a,b,c,*wallTime (s),f", NOISE),
        ("a,b,c,f,*q", NOISE),
        ("*q,a,b,c,f", -np.log(NOISE) + 3),
        ("a,b,*q r,c,f", np.sin(X[:, 0]) * X[:, 1]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_command_asks_about_another_output_and_both_answers_work(header, extra, no_fit, capsys):
    columns = iter([*X.T, F])
    table = {n.lstrip("*"): extra if "*" in n else next(columns) for n in header.split(",")}
    pd.DataFrame(table).to_csv("t.csv", index=False)
    assert run(["fit", "t.csv"]) == 1
    message = capsys.readouterr().err
    assert repr(re.search(r"\*([^,]+)", header)[1]) in message
    without, whole = re.findall(
        r"--variables (?:'.*?'|\w[\w,]*)(?: --independent)?|--independent", message
    )
    assert np.array_equal(accepted(run, ["fit", "t.csv", *shlex.split(without)]).X, X)
    assert accepted(run, ["fit", "t.csv", *shlex.split(whole)]).X.shape == (200, 4)


def test_the_command_refuses_shares_even_by_name(no_fit, capsys):
    pd.DataFrame(100 * SHARES, columns=[*"abc"]).assign(f=F).round(1).to_csv("t.csv")
    assert run(["fit", "t.csv", "--variables", "a,b,c"]) == 1
    assert re.search(r"linear function .* --variables \w,\w\. ", capsys.readouterr().err)


def test_the_command_leaves_out_a_code(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"x1": X[:40, 0], "f": with_code(X[:40, 0] ** 2, -1e30)}).to_csv("t.csv")
    assert run(["fit", "t.csv"]) == 1
    assert re.search(r"line 9 .* --failed -1e\+30; .* --real -1e\+30", capsys.readouterr().err)
    assert run(["fit", "t.csv", "--failed", "-1e+30"]) == 0
    assert "1 failed evaluation of 40" in " ".join(capsys.readouterr().out.split())
    assert ICOP.load("t.json").pareto_front().item() == pytest.approx(1, abs=0.3)
