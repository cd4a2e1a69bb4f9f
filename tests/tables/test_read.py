import gzip
from datetime import UTC, datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenctl.tables import unpacking
from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table
from greenctl.tables.write import csv_bytes

CLEAN = "cell,load\nSüd,1.5\n007,2\nNA,3\n"


@pytest.fixture
def table_of(tmp_path):
    def save_and_read(content, *arguments, **options):
        path = tmp_path / "table [1].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, *arguments, **options)

    return save_and_read


@pytest.fixture
def column_of(table_of):
    return lambda *values: table_of("x;y\n" + "".join(f"{value};1\n" for value in values))


@pytest.mark.parametrize("columns", [["cell", "load"], None])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("ü", "u\u0308"),
        'Report "A"\n\n' + CLEAN + "Total 3 records\n",
        CLEAN + "\n,\nTotal,6.5\n",
        f"```csv\n{CLEAN}```\n",
        " CELL , Load\u00a0\n,[%]\nSüd , 1.5%\n  \n007,2\nCELL,Load\nNA,3",
        CLEAN.replace("load\n", "load\n-,-\n"),
        ",cell,load\n0,Süd,1.5\n1,007,2\n2,NA,3\n",
        '"cell", "load"\n"Süd", "1.5"\n"007", "2"\n"NA", "3"\n',
    ],
)
def test_every_form_gives_the_clean_table(table_of, content, columns):
    table = table_of(content, columns)
    assert table.texts("cell") == ["Süd", "007", "NA"]
    assert table.numbers("load").tolist() == [1.5, 2, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "holds no table"),
        ("cell,load\n", "no rows"),
        ("cell,laod\na,1\n", "did you mean `laod`"),
        ("cell,load,load\na,1,2\n", "2 columns named `load`"),
        ("cell,load\na,1\nb,2,5\n", "row 3 has more fields"),
        ('cell,load\na,1\n"b,2\nc,3\n', "line 3 has a double quote"),
        ("title\ncell,load\na,1\n\nb,about 2\n", "row 5, column `load`: `about 2` is not a number"),
        ("cell,load\na,1\nb,inf\n", "not a finite number"),
        ("cell,load\na,1\nb,\n", "row 3.*is missing"),
        ("cell;load\na;1,234\n", "decimal comma or a thousands mark"),
        (b"PK\x03\x04 not a workbook", "damaged workbook"),
        (b"PAR1 not Parquet", "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0", r"\.xls workbook"),
    ],
)
def test_bad_tables_name_the_cause(table_of, content, message):
    with pytest.raises(TableError, match=message):
        table_of(content, ["cell", "load"]).numbers("load")


def test_a_file_past_the_limit_is_refused(table_of, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_FILE_BYTES", 200)
    for content in (CLEAN.encode() * 20, gzip.compress(CLEAN.encode() * 20)):
        with pytest.raises(TableError, match="larger than the limit"):
            table_of(content)


def test_valid_utf8_is_never_taken_for_another_encoding(table_of):
    table = table_of("site,lon\n" + "S01,\u221229.99872\n" * 36)
    assert table.numbers("lon")[0] == -29.99872


def test_a_stated_encoding_is_used(table_of):
    assert table_of("cell,x\nЮж,1\n".encode("cp1251"), encoding="cp1251").texts("cell") == ["Юж"]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234 567,5", "2"], [1234567.5, 2]),
        (["1.234", "2"], [1.234, 2]),
        (["NIL", "/0", "#DIV/0!", "-", "", "1e3"], [np.nan] * 5 + [1000]),
    ],
)
def test_numbers(column_of, written, values):
    np.testing.assert_equal(column_of(*written).numbers("x", required=False), values)


@pytest.mark.parametrize("written", ["1,324", "1.324", "1324.0"])
def test_a_mark_in_a_count_groups_thousands(column_of, written):
    assert column_of(written, "60").numbers("x", whole=True).tolist() == [1324, 60]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14 13:00",
        "2026-03-14T14:00:00+01:00",
        "2026-03-14T13:00:00.000Z",
        "14/03/2026 13:00",
        "3/14/26 1:00 PM",
        "14.03.2026 13:00:00",
        "14-Mar-2026 13:00",
        "Mar 14, 2026 1:00 pm",
        "Sat, 14 March 2026 13:00",
        "202603141300",
        "2026年3月14日 13:00",
        "2026031413",
        "20260314T130000Z",
        "1773493200",
        "1773493200000",
        "46095,5416666667",
    ],
)
def test_times(column_of, written):
    times = column_of(written).times("x")
    utc = times.clock_s[0] - (0 if times.offset_s is None else times.offset_s[0])
    assert round(utc) == datetime(2026, 3, 14, 13, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("one", "other", "offsets_h"),
    [
        ("22:00-23:00", "23:00-00:00", None),
        ("22:00 - 23:00", "23:00 - 24:00", None),
        ("22:00:00~22:15:00", "23:00:00~23:15:00", None),
        ("22:00:00-22:59:59", "23:00:00-23:59:59", None),
        ("22:00 - 2026-03-14 23:00", "23:00 (CET) - 2026-03-15 00:00 (CET)", None),
        ("22:00-05:00", "23:00-05:00", [-5, -5]),
        ("22:00:00 -05:00", "23:00:00 -04:00", [-5, -4]),
    ],
)
def test_a_span_is_told_from_an_offset(column_of, one, other, offsets_h):
    times = column_of(f"2026-03-14 {one}", f"2026-03-14 {other}").times("x")
    assert (times.clock_s % 86400 / 3600).tolist() == [22, 23]
    assert (None if times.offset_s is None else (times.offset_s / 3600).tolist()) == offsets_h


def test_a_span_over_a_clock_change_is_no_offset(column_of):
    spans = ["00:00-01:00", "01:00-03:00", "03:00-04:00"]
    times = column_of(*(f"2026-03-29 {span}" for span in spans)).times("x")
    assert ((times.clock_s % 86400 / 3600).tolist(), times.offset_s) == ([0, 1, 3], None)


def test_an_open_order_of_day_and_month_must_be_stated(column_of):
    table = column_of("01/02/2026 00:00", "1/3/2026")
    with pytest.raises(TableError, match=r"row 2.*day or the month first.*time_format"):
        table.times("x")
    assert np.diff(table.times("x", time_format="%m/%d/%Y %H:%M").clock_s) == 86400
    assert np.diff(table.times("x", time_format="%d/%m/%Y %H:%M").clock_s) == 28 * 86400


@pytest.mark.parametrize("written", ["2026-02-30 00:00", "2026-02-03 25:00", "soon", "12"])
def test_what_is_no_time_is_refused(column_of, written):
    with pytest.raises(TableError, match="is not a date and time"):
        column_of(written).times("x")


def test_columns_join_into_names_and_times(table_of):
    table = table_of(
        "site,id,day,hour\nb,1,2026-01-01,01:00\na,1,2026-01-01,24:00\nb, 1,20260101,03\n"
    )
    names, codes = table.labels("site", "id")
    assert (names, codes.tolist()) == (["a/1", "b/1"], [1, 0, 1])
    assert np.diff(table.times("day", "hour").clock_s).tolist() == [23 * 3600, -21 * 3600]


def test_where_keeps_row_numbers(table_of):
    table = table_of(CLEAN)
    assert table.where({"cell": "007"}).row_number(0) == 3
    with pytest.raises(TableError, match="did you mean `Süd`"):
        table.where({"cell": "süd-"})


def test_parquet_keeps_types_and_zones(tmp_path):
    time = pl.Series([datetime(2026, 7, 1, 12)]).dt.replace_time_zone("Europe/Rome")
    load = pl.Series([0.1], dtype=pl.Float32)
    pl.DataFrame({"Time": time, "id": [7], "load": load}).write_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", ["time", "id", "load"])
    assert table.times("time").offset_s.tolist() == [7200]
    assert (table.labels("id")[0], table.numbers("load").tolist()) == (["7"], [0.1])


def test_the_same_table_on_two_sheets_needs_a_choice(tmp_path):
    book = openpyxl.Workbook()
    for title, load in (("May", 0.25), ("June", 0.5)):
        sheet = book.create_sheet(title)
        sheet.append(["cell", "load"])
        sheet.append([7, load])
        sheet["A2"].number_format, sheet["B2"].number_format = "000", "0%"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TableError, match="`May`, `June`"):
        read_table(tmp_path / "t.xlsx", ["cell", "load"])
    table = read_table(tmp_path / "t.xlsx", ["cell", "load"], sheet="june")
    assert (table.texts("cell"), table.numbers("load").tolist()) == (["007"], [50])


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    written = csv_bytes({"=a": ["=1+1", "-x", "@y", None], "b": np.array([-1.5, 2, 3, np.nan])})
    assert written == b"'=a,b\n'=1+1,-1.5\n'-x,2.0\n'@y,3.0\n,\n"


NAMES = st.text("=+-@'\",;\t\n aü7", min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(NAMES | st.sampled_from(["Total", "NA", "007", "cell"]), min_size=1, max_size=4))
def test_written_names_are_read_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    path.write_bytes(csv_bytes({"cell": names, "number": list(range(len(names)))}))
    assert read_table(path, ["cell", "number"]).texts("cell") == names


@pytest.mark.parametrize(
    ("second_row", "unit"),
    [(",Minutes,,None", "None"), ("Start,Dauer,Zelle,Last", ""), (",,,ms", "ms")],
)
def test_a_row_of_units_or_other_names_is_no_data(table_of, second_row, unit):
    rows = "2026-03-02 00:00,60,a,1\n2026-03-02 01:00,60,a,2\n"
    table = table_of(f"time,period,cell,load\n{second_row}\n{rows}")
    assert (table.numbers("load").tolist(), table.unit("load")) == ([1, 2], unit)


def test_a_first_row_without_a_load_is_data(table_of):
    assert len(table_of("time,cell,load\n2026-03-02,a,NIL\n2026-03-03,a,2\n")) == 2
