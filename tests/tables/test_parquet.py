import base64
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pytest

from greenctl.tables.errors import TableError
from greenctl.tables.read import read_table


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pl.Series([1001.0]), "1001"),
        (pl.Series([1001.5], dtype=pl.Float32), "1001.5"),
        (pl.Series([float("nan")]), ""),
        (pl.Series([timedelta(hours=24, seconds=1.5)]), "24:00:01.500"),
        (pl.Series([time(13, 5)]), "13:05:00"),
        (pl.Series([b"Ald1"]), "Ald1"),
        (pl.Series([Decimal("12.5")]), "12.5"),
        (pl.Series(["a"], dtype=pl.Categorical), "a"),
        (pl.Series([True]), "true"),
        (pl.Series([None]), ""),
    ],
)
def test_any_plain_type_has_a_text(tmp_path, column, text):
    pl.DataFrame({"x": column}).write_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert table.texts("x") == [text]
    if text:
        assert table.labels("x")[0] == [text]


@pytest.mark.parametrize("value", [[1, 2], {"a": 1}, b"\xff\x00"])
def test_another_type_matters_only_if_its_column_is_used(tmp_path, value):
    pl.DataFrame({"x": [value], "wait": [timedelta(minutes=2)]}).write_parquet(tmp_path / "t")
    table = read_table(tmp_path / "t")
    assert table.numbers("wait").tolist() == [120]
    with pytest.raises(TableError, match=r"column `x` holds .*, not plain values"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("zone", "ahead_s"), [(b"+05:30", 19800), (b"-03:30", -12600), (b"Nozone", 0)]
)
def test_a_zone_may_be_an_offset(tmp_path, zone, ahead_s):
    moment, path = datetime(2026, 3, 2, tzinfo=UTC), tmp_path / "t.parquet"
    # polars cannot write such a zone, so a name of the same length is replaced in the schema.
    pl.DataFrame({"t": pl.Series([moment]).dt.convert_time_zone("Israel")}).write_parquet(path)
    schema = pl.read_parquet_metadata(path)["ARROW:schema"].encode()
    changed = base64.b64encode(base64.b64decode(schema).replace(b"Israel", zone))
    path.write_bytes(path.read_bytes().replace(schema, changed))
    times = read_table(path).times("t")
    assert (times.clock_s[0], times.offset_s[0]) == (moment.timestamp() + ahead_s, ahead_s)
