import zipfile
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest

from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table

LOADS = [["cell", "load"], ["a", 1], ["b", 2]]


@pytest.fixture
def saved(tmp_path):
    def save(change=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(old, new))
    return path


@pytest.mark.parametrize("columns", [["cell", "load"], None])
def test_hidden_sheets_and_notes_are_skipped(saved, columns):
    old = [["cell", "load", "comment"], ["old", 9, "x"]]
    notes = [["Made by", "planning"], ["Unit", "percent"]]
    path = saved(
        lambda b: setattr(b["old"], "sheet_state", "hidden"), notes=notes, now=LOADS, old=old
    )
    assert read_table(path, columns).texts("cell") == ["a", "b"]
    assert read_table(path, columns, sheet="old").texts("cell") == ["old"]


@pytest.mark.parametrize("columns", [["cell", "load"], None])
def test_several_sheets_that_fit_need_a_choice(saved, columns):
    path = saved(North=LOADS, South=[["vendor", "load", "cell"], ["x", 3, "c"]])
    with pytest.raises(TableError, match="`North`, `South`"):
        read_table(path, columns)


def test_a_sheet_that_lacks_a_column_is_no_rival(saved):
    path = saved(cells=[["cell", "band", "site"], ["a", 3, "s"]], loads=LOADS)
    assert read_table(path, ["cell", "load"]).numbers("load").tolist() == [1, 2]


@pytest.mark.parametrize("stored", [b"<v></v>", b"<v>0</v>"])
def test_a_formula_with_no_saved_value_is_named_where_it_is_used(saved, stored):
    path = saved(Data=[*LOADS, ["c", "=B3+1"]])
    table = read_table(rewritten(path, b"</f><v></v>", b"</f>" + stored))
    assert table.texts("cell") == ["a", "b", "c"]
    with pytest.raises(TableError, match="sheet `Data`, cell B4 has a formula"):
        table.numbers("load")


def test_saved_values_of_formulas_count_and_a_total_needs_none(saved):
    path = saved(Data=[*LOADS, ["c", "=B3+1"], ["d", "=B2-1"], ["Total", "=SUM(B2:B5)"]])
    rewritten(path, b"+1</f><v></v>", b"+1</f><v>3</v>")
    rewritten(path, b"-1</f><v></v>", b"-1</f><v>0</v>")
    assert read_table(path).numbers("load").tolist() == [1, 2, 3, 0]


def test_a_merged_cell_counts_in_all_its_rows_and_no_further(saved):
    rows = [["Our sites"], ["site", "height"], ["a", 40], [], [None, 30], ["b", None]]
    rows[3] = [None, None]

    def merge(book):
        for span in ("A1:B1", "A3:A5", "B3:B4"):
            book["s"].merge_cells(span)

    table = read_table(saved(merge, s=rows), ["site", "height"])
    assert table.texts("site") == ["a", "a", "a", "b"]
    np.testing.assert_equal(table.numbers("height", required=False), [40, 40, 30, np.nan])


@pytest.mark.parametrize(
    ("end", "shown_as"), [(timedelta(hours=24), "[h]:mm"), (1, "h:mm"), ("24:00", "@")]
)
def test_the_end_of_a_day_is_the_next_midnight(saved, end, shown_as):
    rows = [["date", "end"], [date(2026, 3, 2), timedelta(hours=23)], [date(2026, 3, 2), end]]
    path = saved(lambda book: setattr(book["s"]["B3"], "number_format", shown_as), s=rows)
    assert np.diff(read_table(path).times("date", "end").clock_s) == 3600


def test_rows_of_nothing_but_unsaved_formulas_are_not_taken_for_empty(saved):
    with pytest.raises(TableError, match="cell B4"):
        read_table(saved(s=[*LOADS, ["=A3", "=B3"]])).numbers("load")


def test_hidden_rows_are_read_and_reported(saved):
    table = read_table(saved(lambda b: setattr(b["s"].row_dimensions[2], "hidden", True), s=LOADS))
    assert table.texts("cell") == ["a", "b"]
    assert "1 row hidden" in table.doubts[0]
