"""Tables as spreadsheets save them, and the command that fits them."""

import inspect
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from icop_pymoo import ICOP, Suite, fit_icop
from icop_pymoo.cli import fitting
from icop_pymoo.cli.main import run
from icop_pymoo.lookalikes.tables import cells
from icop_pymoo.lookalikes.tables.columns import read_samples
from icop_pymoo.lookalikes.tables.sheet import Sheet

X = np.random.default_rng(1).uniform(-900, 3000, (30, 2)).round(2)
TABLE = pd.DataFrame(
    {"width": X[:, 0], "height": X[:, 1], "cost": ((X - 700) ** 2).sum(1).round(4)}
)
CLEAN = TABLE.to_csv(index=False)
LINES = CLEAN.splitlines(keepends=True)
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, objective=None, variables=(), decimal=None):
    Path("t.csv").write_bytes(text.encode())
    X, f, _ = read_samples(Sheet.read(Path("t.csv")), objective, [*variables], decimal)
    return np.column_stack([X, f])


def with_line(at, line):
    return "".join([*LINES[:at], line + "\n", *LINES[at:]])


def with_first(name, values):
    return pd.concat([pd.Series(values, name=name), TABLE], axis=1).to_csv(index=False)


SAME = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "excel's hint": "sep=;\n" + GERMAN,
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.to_csv(index=False, float_format="{:,}".format),
    "spaces": CLEAN.replace(",", " , ").replace("-", "\N{MINUS SIGN}"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line.strip()},,\n" for line in LINES),
    "title": "Wing study,,\nRun on,2024,\n,,\n" + CLEAN,
    "title with commas": "Wing study, second try, by the lab, in May\n" + CLEAN,
    "title with semicolons": "Wing study; May\n" + CLEAN,
    "side note": CLEAN.replace("\n", ",,\n")
    .replace(",,\n", ",,see notes\n", 2)
    .replace("see notes", "", 1),
    "pandas' index": TABLE.to_csv(),
    "shuffled index": TABLE.set_axis(np.arange(30) * 7 % 30).to_csv(),
    "index by name": with_first("Run ID", np.arange(30) * 5 + 100),
    "index by its count": with_first("experiment", np.arange(1, 31)),
    "labels": with_first("id", [f"a{i}" for i in range(30)]),
    "objective first": TABLE[["cost", "width", "height"]].to_csv(index=False),
    "numbered variables": CLEAN.replace("width,height,cost", "# x1,x2,drag"),
    "a line break in a note": CLEAN.replace(LINES[3], LINES[3][:-1] + ',"see\nnotes"\n'),
    "capitals": CLEAN.upper(),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_same_numbers(text):
    assert np.array_equal(read(text), TABLE)


def test_columns_without_names_are_called_by_number():
    assert np.array_equal(read("A title\n" + "".join(LINES[1:]), "3"), TABLE)
    assert np.array_equal(read(TABLE.set_axis([0, 1, 2], axis=1).to_csv(), "2"), TABLE)


@pytest.mark.parametrize("cell", ["NA", "nan", "#N/A"])
def test_a_first_row_that_failed_whole_is_no_header(cell):
    found = read(with_line(1, ",".join([cell] * 3)))
    assert np.isnan(found[0]).all()
    assert np.array_equal(found[1:], TABLE)


def test_options_name_the_columns():
    text = TABLE.assign(note="ok", mass=1.5).to_csv()
    assert np.array_equal(read(text, "Width", ["cost,HEIGHT"]), TABLE[["cost", "height", "width"]])
    text = CLEAN.replace("width", '"width, mm"')
    for variables in (["Width, mm", "height"], ['"width, mm",height']):
        assert np.array_equal(read(text, None, variables), TABLE)


@pytest.mark.parametrize("cell", ["", "NaN", "-inf", "#DIV/0!", "#N/A", "NA"])
@pytest.mark.parametrize("at", [1, 9])
def test_a_failed_evaluation_is_nan(cell, at):
    expected = np.insert(TABLE.to_numpy(), at - 1, [1, 2, np.nan], axis=0)
    assert np.array_equal(read(with_line(at, f"1,2,{cell}")), expected, equal_nan=True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_line(1, "1,2,failed"), "line 2 .* 'failed' in column 'cost'"),
        (with_line(9, "1,2 mm,3"), "line 10 .* '2 mm' in column 'height'"),
        (with_line(9, '1,"2,5",3'), "line 10 .* decimal mark is '.'"),
        (with_line(9, "1,2,5,3"), "line 10 .* 4 cells, and the header has 3"),
        (with_line(9, '1,2,"3'), "quotation mark in line 10"),
        (with_line(1, "mm,mm,kg"), "lines 1 and 2 .* header"),
        (with_line(1, "\nmm,mm,kg"), "lines 1 and 3 .* header"),
        (CLEAN.replace("width,height,cost", "x,f1,f2"), "--objective"),
        (GERMAN.replace(";", ","), "put semicolons"),
        (
            CLEAN.replace("cost", "drag"),
            "--objective; the columns are 'width', 'height' and 'drag'",
        ),
        (CLEAN.replace("height", "width"), "two columns .* 'width'"),
        (TABLE.assign(note="ok").to_csv(), "column 'note'.*--variables"),
        (TABLE.to_csv() + "mean,1,2,3\n", "line 32 .* summary"),
        (CLEAN + TABLE.sum().to_frame().T.to_csv(index=False, header=False), "line 32 .* sums"),
        (CLEAN + "{:.6g},{:.6g},{:.6g}".format(*TABLE.mean()), "line 32 .* means"),
        (with_first("ID", np.arange(30) % 4 + 10), "'ID' .* may be an index"),
        (with_first("design", np.arange(30) % 15), "'design' .* may be an index"),
        (TABLE.set_axis(pd.MultiIndex.from_product([range(3), range(10)])).to_csv(), "an index"),
        ("x;f\n1.234;2,5\n3.456;12\n", "1.234 in line 2 .*--decimal"),
        (with_first("teeth", np.arange(30) * 7 % 30), "'teeth' .* may be an index"),
        ("x;f\n1,234;2,345\n3,456;12\n", "1,234 in line 2 .*--decimal"),
        (CLEAN.replace(",", " "), "commas, semicolons or tabs"),
        ("", "no table"),
    ],
    ids=lambda value: value[-20:],
)
def test_any_other_file_gets_a_message_that_names_the_cause(text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


def test_the_decimal_mark_can_be_given():
    assert read("x,f\n1.234,2\n").tolist() == [[1.234, 2]]
    assert read("x;f\n1,234;2\n", decimal="comma").tolist() == [[1.234, 2]]
    assert read("x;f\n1,234;2\n", decimal="point").tolist() == [[1234, 2]]


@given(
    st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["{!r}", "{:,}", "{:.17E}"])
)
def test_any_number_is_read_with_either_mark(value, form):
    text = form.format(value)
    assert cells.number(text, ".") == value
    assert cells.number(text.translate(str.maketrans(".,", ",.")), ",") == value


def test_too_many_rows_or_cells_are_refused():
    for text in ("x,f\n" + "1,2\n" * 251_000, "," * 10_000 + "\n1,2" * 10_000):
        with pytest.raises(ValueError, match="limit of 250,000 rows"):
            read(text)


def test_the_command_gives_what_the_function_does(capsys):
    Path("t.csv").write_text("Wing study\n\n" + GERMAN + "5;5;\n")
    line = "fit t.csv --bounds height=-1e3:4000 --bounds -900:3000 --maximise --seed 4 --plot p.png"
    assert run(line.split()) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "1 failed evaluation of 31" in printed
    assert "Objective: cost, maximised" in printed
    expected = fit_icop(X, -TABLE["cost"], xl=[-900, -1000], xu=[3000, 4000], seed=4)
    assert ICOP.load("t.json").settings() == expected.problem.settings()
    assert json.loads(Path("t.json").read_text())["origin"]["variables"] == ["width", "height"]
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert run(["fit", "t.csv", "--variants", "3", "--bounds", "width=-900:3000", "--force"]) == 0
    printed = capsys.readouterr().out
    assert "width, from -900 to 3000" in printed
    assert f"height, from {X[:, 1].min()} to {X[:, 1].max()}" in printed
    assert len(Suite.load("t.json")) == 3


def test_the_command_has_the_defaults_of_the_function():
    command = inspect.signature(fitting.fit).parameters
    function = inspect.signature(fit_icop).parameters
    for name in ("maximise", "independent", "seed"):
        assert command[name].default == function[name].default


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--bounds 0:3000", "line 3 of column 'width' is -337.78, outside its bounds"),
        ("--bounds 0,1", "LOW:HIGH"),
        ("--bounds depth=0:1", "choose from: width, height"),
        ("--bounds 0:1 --bounds 0:2", "twice"),
        ("--objective cots", "did you mean 'cost'"),
        ("--objective cost --variables cost,width", "twice"),
        ("-o t.csv --force", "different files"),
        ("--plot p.jpg", "type of picture"),
        ("--variants 0", "at least 1"),
    ],
)
def test_bad_options_write_nothing(options, words, capsys):
    Path("t.csv").write_text(CLEAN)
    assert run(["fit", "t.csv", *options.split()]) == 1
    assert words in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_the_tutorials_samples_follow_its_formula():
    table = read((ROOT / "problems" / "beam.csv").read_text())
    h, cost = table[:, :5], table[:, 5]
    assert cost == pytest.approx(0.0624 * h.sum(1) + 0.45 * h**-3 @ [61, 37, 19, 7, 1], abs=1e-6)


def test_a_code_for_failure_may_be_a_word_and_an_exponent_fortrans(tmp_path):
    (path := tmp_path / "s.csv").write_text("x;f\n1;2,5D+01\n2;ERROR\n3;4,0\n")
    sheet = Sheet.read(path)
    with pytest.raises(ValueError, match="--failed ERROR"):
        sheet.numbers([1], None)
    assert sheet.take_codes(["ERROR", "-999,9", "0"]) == [-999.9, 0]
    assert np.array_equal(sheet.numbers([1], None)["f"], [25, np.nan, 4], equal_nan=True)
