from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest

import greenctl
from benchmarks.performance_files import performance_file
from greenctl.studies.counters.ingest.readings import read_counters
from greenctl.support.problems import InputError

EXPORTS = Path(__file__).parent / "exports"
COLUMNS = {"time": "Period start time", "cell": "Cell name", "load": "DL PRB usage (%)"}
FLAT = np.full(48, 0.3)


def readings(path):
    return read_counters(greenctl.load(path).counters)


def rows(*lines):
    return "time,cell,load\n" + "\n".join(lines)


@pytest.mark.parametrize("name", sorted(path.name for path in EXPORTS.iterdir()))
def test_every_form_of_an_export_gives_the_same_report(scenario, name):
    def report(file):
        stated = {"file": str(EXPORTS / file), "columns": COLUMNS, "load_unit": "percent"}
        values = greenctl.evaluate(scenario("", stated), "tuned-threshold").to_dict()
        return values, values.pop("export"), values.pop("timing")

    (values, export, _), (clean, _, _) = report(name), report("clean.csv")
    assert values == clean
    assert list(values["cells"]) == ["007", "NA", "Süd-1", "Süd-2"]
    assert export["blank_periods"] == 23
    assert export["repeated_rows"] == (40 if name == "shuffled.csv" else 0)
    assert (export["unsorted_rows"] > 0) == (name == "shuffled.csv")


@pytest.mark.parametrize(("dialect", "listed"), [("32.435", True), ("28.532", False)])
def test_the_export_as_performance_files_gives_the_same_report(scenario, write, dialect, listed):
    clean = pl.read_csv(EXPORTS / "clean.csv", infer_schema=False)
    for (start,), period in clean.group_by(COLUMNS["time"], maintain_order=True):
        end = datetime.fromisoformat(start) + timedelta(hours=1)
        cells = {f"NRCellDU={cell}": [load or "NIL"] for _, cell, load in period.rows()}
        text = performance_file("S", end.isoformat(), ["load"], cells, dialect, listed, 3600)
        write(f"pm/A{end:%Y%m%d.%H%M}.xml", text)

    def report(**stated):
        path = scenario("", stated | {"load_unit": "percent"})
        return greenctl.evaluate(path, "night").to_dict() | {"timing": None}

    assert report(file="pm") == report(file=str(EXPORTS / "clean.csv"), columns=COLUMNS)


def test_a_workbooks_hidden_rows_are_a_warning(cli, scenario, table_of, tmp_path):
    book = openpyxl.Workbook()
    for line in table_of({"a": FLAT}).splitlines():
        book.active.append(line.split(","))
    book.active.row_dimensions[5].hidden = True
    book.save(tmp_path / "load.xlsx")
    assert "1 row hidden" in cli("validate", scenario("", {"file": "load.xlsx"})).stdout


def test_a_folder_of_csv_and_parquet_is_one_table(scenario, daily_loads, table_of, write):
    text = table_of(daily_loads(3, 2))
    whole = readings(scenario(text))
    frame = pl.read_csv(text.encode(), try_parse_dates=True)
    folder = write("parts/a.csv", frame[:70].write_csv()).parent
    frame[70:].write_parquet(folder / "b.parquet")
    np.testing.assert_array_equal(readings(scenario("", {"file": "parts"})).load, whole.load)


def test_without_a_cell_column_files_are_cells_unless_they_follow_one_another(
    scenario, write, table_of
):
    header, *lines = table_of({"x": FLAT}).splitlines()
    for name, part in {"a": lines[:24], "b": lines[24:], "c": lines}.items():
        write(f"{name}.csv", "\n".join([header, *part]))
    columns = {"time": "time", "load": "load"}
    assert readings(scenario("", {"file": ["a.csv", "b.csv"], "columns": columns})).names == ["a"]
    assert readings(scenario("", {"file": ["a.csv", "c.csv"], "columns": columns})).names == [
        "a",
        "c",
    ]


def test_the_hour_that_clocks_repeat_is_two_periods(scenario):
    hours = enumerate((0, 1, 2, 2, 3))
    export = rows(*(f"2026-10-25 {hour:02}:00,a,0.{number + 1}" for number, hour in hours))
    zoned = readings(scenario(export, {"timezone": "Europe/Rome"}))
    np.testing.assert_allclose(zoned.load[0], [0.1, 0.2, 0.3, 0.4, 0.5])
    assert (zoned.quality.clock_changes, zoned.quality.end) == (1, "2026-10-25 04:00+01:00")
    naive = readings(scenario(export))
    np.testing.assert_allclose(naive.load[0], [0.1, 0.2, 0.4, 0.5])
    assert naive.quality.conflicting_periods == 1


def test_offsets_in_the_times_show_the_clock_change(scenario):
    times = ("00:00+01:00", "01:00+01:00", "03:00+02:00", "04:00+02:00")
    read = readings(scenario(rows(*(f"2026-03-29T{time},a,0.1" for time in times))))
    assert (read.quality.clock_changes, read.quality.periods_without_row) == (1, 0)
    assert read.clock.hour[:4].tolist() == [0, 1, 3, 4]


def test_mixed_steps_are_refused_until_they_are_averaged(scenario, table_of):
    quarters = table_of({"b": np.tile([0.1, 0.2, 0.3, 0.4], 48)}, 15)
    export = table_of({"a": FLAT}) + quarters
    with pytest.raises(InputError, match="period_min: 60"):
        readings(scenario(export))
    load = readings(scenario(export, {"period_min": 60})).load
    np.testing.assert_allclose(load, [FLAT, FLAT * 0 + 0.25], rtol=1e-6)


def test_a_missing_value_is_not_zero(scenario):
    load = FLAT.copy()
    load[30:36] = np.nan
    report = greenctl.evaluate(scenario({"a": load, "gone": FLAT[:10]}), "no-sleep")
    assert report.energy.mean_power_w == pytest.approx(200 + 0.3 * 300)
    assert (report.held_out.unscored_periods, report.held_out.unscored_cells) == (6, ["gone"])
    assert report.held_out.default_cells == ["a", "gone"]


@pytest.mark.parametrize("rows_left_out", [False, True])
def test_nightly_blanks_must_be_explained_and_are_not_saved_again(
    scenario, table_of, rows_left_out
):
    load = np.full((5, 24), 0.7)
    load[:, 1:7] = np.nan
    lines = table_of({"a": load.ravel()}).splitlines()
    export = "\n".join(line for line in lines if not (rows_left_out and line.endswith(",")))
    with pytest.raises(InputError, match=r"(?s)blanks recur.*01:00.*blank: off"):
        greenctl.load(scenario(export))
    report = greenctl.evaluate(scenario(export, {"blank": "off"}), "foresight")
    assert report.energy.mean_power_w == pytest.approx(0.75 * 410 + 0.25 * 20)
    assert report.energy.no_sleep_power_w == pytest.approx(0.75 * 410 + 0.25 * 200)
    assert (report.energy.saving_pct, report.backtest.shutdown_pct) == (0, 0)


@pytest.mark.parametrize("share", [0.02, 0.2, 0.5])
def test_random_blanks_need_no_explanation(scenario, share):
    load = np.where(np.random.default_rng(1).random((100, 5 * 24)) < share, np.nan, 0.3)
    read = readings(scenario({f"c{number}": row for number, row in enumerate(load)}))
    assert read.quality.blank_periods == np.isnan(load).sum()


def test_peak_scales_by_the_training_days_alone(scenario):
    read = readings(
        scenario({"a": np.repeat([50.0, 10, 10, 10, 10, 100], 8)}, {"load_unit": "peak"})
    )
    assert (read.load[0, 0], read.load[0, -1]) == (1, 2)


@pytest.mark.parametrize(
    ("export", "counters", "message"),
    [
        ({"a": FLAT * 100}, {}, "`30.0` is above 1.*load_unit: percent"),
        ({"a": FLAT}, {"load_unit": "percent"}, "highest load is 0.3.*load_unit: fraction"),
        ({"a": FLAT * 1000}, {"load_unit": "percent"}, "is above 100.*load_unit: peak"),
        ({"a": -FLAT}, {}, "row 2.*is below 0"),
        ({"a": FLAT * np.nan}, {}, "holds no number"),
        (rows("01/02/2026 00:00,a,0.1", "01/02/2026 01:00,a,0.1"), {}, "day or the month first"),
        (rows("2026-06-01 00:00,a,0.1"), {}, "only one period"),
        (
            rows(*(f"2026-06-01 0{h}:00,a,0.{v}" for h in range(9) for v in (1, 2))),
            {},
            "share this name",
        ),
        (
            rows(*(f"2026-06-01 {t},a,0.1" for t in ("01:00", "02:00", "03:00", "03:20"))),
            {},
            "between",
        ),
        (
            rows(*(f"{y}-06-01 00:0{m},a,0.1" for y in (1926, 2026) for m in range(3))),
            {},
            "mistyped",
        ),
        (rows("2026-03-29 02:00,a,0.1"), {"timezone": "Europe/Rome"}, "skipped"),
        ({"a": FLAT}, {"timezone": "Europe/Roma"}, "no time zone"),
        ({"a": FLAT}, {"protected_hours": ["7 to 9"]}, "not a span of the day"),
        ({"a": FLAT}, {"cell": None}, "nothing describes 1 cell"),
    ],
)
def test_what_cannot_be_used_names_its_cause(scenario, export, counters, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        greenctl.load(scenario(export, counters))


@pytest.mark.parametrize(
    ("inventory", "message"),
    [
        ("cell,band\nnorth,wide\nsuoth,wide", "row 3.*has no rows in the export.*`south`"),
        ("cell,band\nnorth,wid", "not defined in `bands`"),
        ("cell,band\nnorth,wide\nnorth,narrow", "is also in row 2"),
        ("cell,covered_by\nnorth,east", "names neither a cell"),
        ("cell,coverd_by\nnorth,south", "did you mean `covered_by`"),
        ("cell,radio\nnorth,plain", "needs `muted_w`"),
    ],
)
def test_an_inventory_is_checked(scenario, write, inventory, message):
    write("cells.csv", inventory)
    with pytest.raises(InputError, match=f"(?s){message}"):
        greenctl.load(scenario({"north": FLAT, "south": FLAT}, {"inventory": "cells.csv"}))


def test_a_listed_cell_needs_rows(scenario):
    with pytest.raises(InputError, match="no rows for the cell `b`"):
        greenctl.load(scenario({"a": FLAT}, cells={"b": {"band": "wide", "radio": "rru"}}))
