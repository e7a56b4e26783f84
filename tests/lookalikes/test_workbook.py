"""Samples in .xlsx files."""

import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from icop_pymoo.lookalikes.tables.columns import read_samples
from icop_pymoo.lookalikes.tables.sheet import Sheet

# With three decimals, a text would leave the decimal mark in doubt.
NUMBERS = np.random.default_rng(1).uniform(-9, 9, (25, 3)).round(3).tolist()
TABLE = [["width", "height", "cost"], *NUMBERS]
BOOK = Path("t.XLSX")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(BOOK)


def edit(pattern, replacement):
    """Change the XML of the sheets, to what a spreadsheet writes and openpyxl does not."""
    with zipfile.ZipFile(BOOK) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    with zipfile.ZipFile(BOOK, "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in parts.items():
            book.writestr(name, re.sub(pattern, replacement, text) if "sheets/" in name else text)


def read(sheet=None):
    X, f, _ = read_samples(Sheet.read(BOOK, sheet), None, [], None)
    return np.column_stack([X, f])


SAME = {
    "plain": TABLE,
    "title and empty rows": [["Wing study"], ["Run", 7], [], *TABLE[:9], [], *TABLE[9:]],
    "offset, with a note": [[None, *row, None, "see May" * (row == TABLE[3])] for row in TABLE],
    "some numbers as text": [*TABLE[:-1], [f"{x:.4f}".replace(".", ",") for x in TABLE[-1]]],
}


@pytest.mark.parametrize("rows", SAME.values(), ids=SAME)
def test_the_sheet_with_samples_is_read(rows):
    write(notes=[["Bounds"], ["width", -9, 9]], runs=rows)
    assert read().tolist() == NUMBERS


def test_several_tables_need_a_name():
    write(May=TABLE, June=TABLE[:-1])
    with pytest.raises(ValueError, match="--sheet; there are tables in 'May' and 'June'"):
        read()
    assert read("june").tolist() == NUMBERS[:-1]
    with pytest.raises(ValueError, match="choose from: Sheet, May, June"):
        read("July")


@pytest.mark.parametrize(
    ("kind", "saved", "value"),
    [
        ("n", "0.30000000000000004", 0.1 + 0.2),
        ("n", "-1.2345678901234567E-300", -1.2345678901234567e-300),
        ("n", "1E+30", 1e30),
        ("e", "#DIV/0!", np.nan),
        ("str", "", np.nan),
    ],
)
def test_a_formula_gives_its_saved_result_exactly(kind, saved, value):
    write(runs=[*TABLE, [1, 2, "=A27+B27"]])
    with pytest.raises(ValueError, match=r"row 27 of sheet 'runs' .* formula without its result"):
        read()
    edit('<c r="C27".*?</c>', f'<c r="C27" t="{kind}"><f>A27+B27</f><v>{saved}</v></c>')
    assert np.array_equal(read()[-1], [1, 2, value], equal_nan=True)


def test_a_wrongly_stated_size_loses_no_row():
    write(runs=TABLE)
    edit('ref="A1:C26"', 'ref="A1:B9"')
    assert read().tolist() == NUMBERS


def test_a_file_that_is_large_damaged_or_of_another_type_is_refused():
    write(runs=TABLE)
    edit("</sheetData>", "")
    with pytest.raises(ValueError, match="damaged"):
        read()
    with zipfile.ZipFile(BOOK, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("padding", bytes(2**25))
    with pytest.raises(ValueError, match="unpacks to more than the limit"):
        read()
    BOOK.write_text("x,f\n1,2\n")
    with pytest.raises(ValueError, match="not a workbook"):
        read()
    with pytest.raises(ValueError, match=r"save it as \.xlsx or CSV"):
        Sheet.read(Path("t.xls"))
