"""Exports as vendors' tools write them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.ingest.readings import read_counters
from greenctl.support.problems import InputError

TIMES = [datetime(2026, 10, 11) + timedelta(minutes=15 * step) for step in range(3 * 96)]
PERCENT = np.random.default_rng(0).integers(1, 60, (2, len(TIMES)))
ISO = "{t:%Y-%m-%d %H:%M}"


def export(header, row, times=TIMES):
    """Cell `a` has 50 PRBs and cell `b` 100."""
    lines = [
        row.format(t=t, cell=cell, pct=pct, prbs=prbs, used=pct * prbs / 100, half=pct * prbs / 200)
        for cell, prbs, loads in zip("ab", (50, 100), PERCENT, strict=True)
        for t, pct in zip(TIMES, loads, strict=True)
        if t in times
    ]
    return "\n".join([header, *lines, ""])


def drafted(cli, path):
    result = cli("init", "--from", path, "mine.yaml")
    assert result.exit_code == 0, result.stderr
    return read_counters(greenctl.load("mine.yaml").counters)


def assert_is_the_export(readings):
    assert (readings.names, readings.quality.start) == (["a", "b"], "2026-10-11 00:00")
    np.testing.assert_allclose(readings.load, PERCENT / 100, rtol=1e-6)


NOKIA = "PERIOD_START_TIME;LNBTS name;Cell Avail;LNCEL name;E-UTRAN Avg PRB usage per TTI DL"
NOKIA_ROW = "{t:%m.%d.%Y %H:%M:%S};site;100,00;{cell};{pct}"
ERICSSON = "DATE_ID,HOUR_ID,MIN_ID,ERBS,EUtranCellFDD,pmCellDowntimeAuto,DL_PRB_UTIL"
PARTS = ",{t.hour},{t.minute},site,{cell},0,{pct}"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "DATETIME_ID,EUtranCellFDD,pmPrbAvailUl,pmPrbAvailDl,pmPrbUsedUlDtch,pmPrbUsedDlDtch",
            ISO + ",{cell},200,{prbs},{half},{used}",
        ),
        (
            "DATETIME_ID,EUtranCellFDD,pmPrbAvailDl,pmPrbUsedDlBcch,pmPrbUsedDlDtch",
            ISO + ",{cell},{prbs},{half},{half}",
        ),
        (
            "Time,Cell Name,L.ChMeas.PRB.DL.DrbUsed.Avg,L.ChMeas.PRB.DL.Used.Avg,"
            "L.ChMeas.PRB.DL.Avail,DL Traffic Volume(GB)",
            ISO + ",{cell},{half},{used},{prbs},{pct}",
        ),
        ("time,cell,RRU.PrbAvailDl,RRU.PrbUsedDl", ISO + ",{cell},{prbs},{used}"),
        ("time,cell,DL PRB Total,DL PRB Used", ISO + ",{cell},{prbs},{used}"),
        ("time,cell,RRU.PrbAvailDl,RRU.PrbTotDl", ISO + ",{cell},{prbs},{pct}"),
        (NOKIA, NOKIA_ROW),
        (NOKIA + "\n;;LTE_5750a;;LTE_5276b", NOKIA_ROW),
        (NOKIA + "\n;;LTE_5750a;;M8011C37\n;;%;;%", NOKIA_ROW),
        ("time,Cell Type,Cell Throughput,Carrier,load", ISO + ",macro,{pct},{cell},{pct}"),
        (ERICSSON, "{t:%Y-%m-%d}" + PARTS),
        (ERICSSON, "{t:%Y%m%d}" + PARTS),
        (ERICSSON, "{t:%d/%m/%Y}" + PARTS),
        (ERICSSON, "{t:%Y-%m-%d} 00:00:00" + PARTS),
    ],
)
def test_a_draft_reads_the_true_load(cli, write, header, row):
    assert_is_the_export(drafted(cli, write("pm.csv", export(header, row))))


def test_a_date_and_an_hour_column_are_hourly_periods(cli, write):
    text = export("DATE_ID,HOUR_ID,cell,load", "{t:%Y-%m-%d},{t.hour},{cell},{pct}", TIMES[::4])
    readings = drafted(cli, write("pm.csv", text))
    assert readings.clock.step_s == 3600
    np.testing.assert_allclose(readings.load, PERCENT[:, ::4] / 100, rtol=1e-6)


def test_joined_files_may_repeat_the_row_of_ids(cli, write):
    header = NOKIA + "\n;;LTE_5750a;;LTE_5276b"
    text = export(header, NOKIA_ROW, TIMES[:96]) + export(header, NOKIA_ROW, TIMES[96:])
    assert_is_the_export(drafted(cli, write("pm.csv", text)))


@pytest.mark.parametrize("date", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y"])
def test_one_file_of_a_folder_settles_day_and_month_for_all(cli, write, date):
    for day in range(3):
        text = export(ERICSSON, f"{{t:{date}}}{PARTS}", TIMES[96 * day : 96 * day + 96])
        folder = write(f"days/{day}.csv", text).parent
    assert_is_the_export(drafted(cli, folder))


@pytest.mark.parametrize(
    "dates",
    [("01/02", "02/02"), ("13/02", "02/14", "01/02"), ("10.05", "10.06", "10.07")],
)
def test_files_that_leave_day_and_month_open_are_refused(scenario, write, dates):
    for number, date in enumerate(dates):
        lines = (f"{date}{date[2]}2026 0{hour}:00,a,0.1" for hour in range(3))
        write(f"days/{number}.csv", "\n".join(["time,cell,load", *lines]))
    with pytest.raises(InputError, match="day or the month first"):
        greenctl.load(scenario("", {"file": "days"}))


def test_a_draft_takes_no_constant_as_load_and_names_a_stand_in(cli, write):
    text = export("time,cell,pmPrbAvailDl,Bandwidth", ISO + ",{cell},{prbs},{prbs}")
    assert "no column that looks like a load" in cli("init", "--from", write("a.csv", text)).stderr
    text = export("time,cell,pmPrbAvailDl,DL volume", ISO + ",{cell},{prbs},{pct}")
    assert "`DL volume` stands in" in cli("init", "--from", write("b.csv", text)).stdout


@pytest.mark.parametrize(
    ("columns", "unit", "message"),
    [
        ({"load": "prbs"}, "peak", "a capacity, not a load"),
        ({"load": "prbs"}, "percent", "a capacity, not a load"),
        ({"load": "total"}, "peak", "running total"),
        ({"load": "prbs", "available": "used"}, "fraction", "is more than the"),
        ({"load": "used", "available": "total"}, "fraction", "two means, or two sums"),
        ({"load": "used", "available": "prbs"}, "percent", "leave `load_unit` out"),
    ],
)
def test_what_is_no_load_is_refused(scenario, columns, unit, message):
    text = export("time,cell,used,prbs,total", ISO + ",{cell},{used},{prbs},{t:%d%H%M}")
    columns = {"time": "time", "cell": "cell"} | columns
    with pytest.raises(InputError, match=message):
        greenctl.load(scenario(text, {"columns": columns, "load_unit": unit}))


def test_a_period_without_available_prbs_is_blank(scenario, table_of):
    text = table_of({"a": np.array([10.0, 0, 20])}, prbs={"a": np.array([50, 0, 40])})
    columns = {"time": "time", "cell": "cell", "load": "load", "available": "prbs"}
    load = read_counters(greenctl.load(scenario(text, {"columns": columns})).counters).load
    np.testing.assert_allclose(load, [[0.2, np.nan, 0.5]])
