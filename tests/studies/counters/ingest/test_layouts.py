"""Sectors from cells' names, downtime counters, and exports with a row for each counter."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.ingest.draft.names import (
    bands_in_names,
    sectors_by_numbering,
    sectors_in_names,
)
from greenctl.studies.counters.ingest.export import read_export
from greenctl.support.problems import InputError

HOURS = 96
ENDS = ("L08A", "L08B", "L18A", "L18B")
PERCENT = np.random.default_rng(0).integers(3, 60, (4, HOURS))
OFF = (np.arange(4) == 3)[:, None] & (np.arange(HOURS) % 24 < 3)
LOAD = np.where(OFF, np.nan, PERCENT / 100)


def export(header, row, names="abcd", hours=range(HOURS)):
    """Two sectors on 800 MHz, then two on 1800 MHz. The last cell is off at night."""
    lines = [header]
    for hour in hours:
        time = f"{datetime(2026, 5, 4) + timedelta(hours=hour):%Y-%m-%d %H:%M}"
        for cell, name in enumerate(names):
            off, rbs = int(OFF[cell, hour]), 50 if cell < 2 else 100
            pct = PERCENT[cell, hour] * (1 - off)
            values = {"t": time, "cell": name, "pct": pct, "channel": 6300 if cell < 2 else 1300}
            values |= {"off": off, "s": 3600 * off, "min": 60 * off, "off_pct": 100 * off}
            values |= {
                "up_s": 3600 * (1 - off),
                "blip": int(hour == 12),
                "kbps": 50_000 - 300 * pct,
            }
            lines.append(row.format(**values, used=36_000 * rbs * pct, rbs=3_600_000 * rbs))
    return "\n".join(lines)


@pytest.fixture
def draft(cli, write):
    def make(text):
        result = cli("init", "--from", write("pm.csv", text), "mine.yaml")
        assert result.exit_code == 0, result.stderr
        return greenctl.load("mine.yaml"), " ".join(result.stdout.split())

    return make


def grouped(sectors):
    return sorted("+".join(c for c in sectors if sectors[c] == s) for s in set(sectors.values()))


@pytest.mark.parametrize(
    "names",
    [
        "OAK12L08A OAK12L08B OAK12L18A OAK12L18B",
        "Oak_L081 Oak_L082 Oak_L181 Oak_L182",
        "Oak_L8001 Oak_L8002 Oak_N781 Oak_N782",
        "Oak-FDD800-1 Oak-FDD800-2 Oak-FDD1800-1 Oak-FDD1800-2",
    ],
)
def test_a_band_may_touch_the_rest_of_a_name(names):
    a, b, c, d = names.split()
    sectors = sectors_in_names(bands_in_names([a, b, c, d, "Mall_indoor"]))
    assert grouped(sectors) == [f"{a}+{c}", f"{b}+{d}"]


def test_ids_that_look_like_bands_are_none():
    assert bands_in_names(["XL181", "XL211", "CELL08A", "A_L101", "A_L181"]) == {}


@pytest.mark.parametrize(
    ("low", "high", "sectors"),
    [
        ("KA KB KC", "MA MC", ["KA+MA", "KB", "KC+MC"]),
        ("7 8 9", "10 11 12", ["7+10", "8+11", "9+12"]),
        ("11 21 31", "12 22 32", ["11+12", "21+22", "31+32"]),
        ("1 2 3", "4 6", []),
    ],
)
def test_a_sites_carriers_are_paired_only_where_their_numbering_agrees(low, high, sectors):
    carriers = dict.fromkeys(low.split(), "low") | dict.fromkeys(high.split(), "high")
    assert grouped(sectors_by_numbering(dict.fromkeys(carriers, "Oak"), carriers)) == sectors


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Time,Site,Cell,EARFCN,DL PRB (%)", "{t},Oak,{cell},{channel},{pct}"),
        ("Time,Site,Cell,Sector,EARFCN,DL PRB (%)", "{t},Oak,{cell},{cell},{channel},{pct}"),
    ],
)
def test_sectors_by_numbering_are_proposed_said_and_shown(draft, cli, header, row):
    scenario, said = draft(export(header, row, "1234"))
    assert "`1`, `3` are one sector" in said
    assert "covered_by" in scenario.counters.assumed
    cells = json.loads(cli("show", "mine.yaml", "--format", "json").stdout)["counters"]["cells"]
    assert [cell["covered_by"] for cell in cells.values()] == [[], [], ["1"], ["2"]]
    assert cells["1"]["mean_load_pct"] == pytest.approx(PERCENT[0].mean())
    assert "may be shut down: 2" in cli("show", "mine.yaml").stdout


def test_bands_are_read_from_the_name_within_huaweis_object(draft):
    names = [f'"Local Cell ID={n}, Cell Name=OAK1{end}, eNodeB ID=5"' for n, end in enumerate(ENDS)]
    scenario, _ = draft(export("Time,Cell,DL PRB (%)", "{t},{cell},{pct}", names))
    cells = read_export(scenario)[1].cells
    assert list(cells) == [f"OAK1{end}" for end in ENDS]
    assert [cell.covered_by for cell in cells.values()][2:] == [["OAK1L08A"], ["OAK1L08B"]]


def test_short_names_that_repeat_are_not_used(draft):
    names = [f'"Cell Name=Cell{n % 2}, eNodeB ID={n // 2}"' for n in range(4)]
    scenario, _ = draft(export("Time,Cell,DL PRB (%)", "{t},{cell},{pct}", names))
    assert len(read_export(scenario)[0].names) == 4


def test_prbs_added_up_over_subframes_give_the_width(draft):
    header = "Time,Cell,earfcndl,pmPrbUsedDlDtch,pmPrbAvailDl"
    scenario, _ = draft(export(header, "{t},{cell},{channel},{used},{rbs}"))
    widths = [(band.bandwidth_mhz, band.width_assumed) for band in scenario.bands.values()]
    assert widths == [(10, False), (20, False)]


def test_nokias_throughput_is_in_kbit_per_second(draft):
    scenario, _ = draft(
        export("Time,Cell,DL PRB (%),Avg IP thp DL QCI9", "{t},{cell},{pct},{kbps}")
    )
    np.testing.assert_allclose(read_export(scenario)[0].throughput_mbps[0], 50 - 0.3 * PERCENT[0])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("pmCellDowntimeAuto,pmCellDowntimeMan", "{blip},{s}"),
        ("L.Cell.Unavail.Dur.Sys (s),L.Cell.Unavail.Dur.EnergySaving (s)", "0,{s}"),
        ("Cell Unavailability (%),Downtime (s)", "{off_pct},{s}"),
        ("Downtime", "{min}"),
        ("Unavailability", "{off}"),
    ],
)
def test_downtime_shows_when_a_carrier_was_off(draft, header, row):
    scenario, _ = draft(export(f"Time,Cell,DL PRB (%),{header}", "{t},{cell},{pct}," + row))
    readings = read_export(scenario)[0]
    np.testing.assert_array_equal(readings.already_off, OFF)
    np.testing.assert_allclose(readings.load, LOAD, rtol=1e-6)
    assert "blank" not in scenario.counters.assumed
    assert not readings.saving_modes


def test_time_in_service_is_no_downtime(scenario):
    text = export("time,cell,load,up", "{t},{cell},{pct},{up_s}")
    columns = {"time": "time", "cell": "cell", "load": "load", "downtime": "up"}
    with pytest.raises(InputError, match="not their downtime"):
        greenctl.load(scenario(text, {"columns": columns, "load_unit": "percent"}))


LONG = "{t},{cell},DL PRB Utilization,%,{pct}\n{t},{cell},Cell Downtime,s,{s}"
PIVOT = {"pivot": {"name": "KPI", "value": "Value"}, "load_unit": "percent", "zero": "off"}
PIVOT |= {"columns": {"time": "Time", "cell": "Cell", "load": "dl prb utilization"}}


def test_a_row_for_each_counter_reads_as_a_column_for_each(draft):
    scenario, _ = draft(export("Time,Cell,KPI,Unit,Value", LONG))
    np.testing.assert_allclose(read_export(scenario)[0].load, LOAD, rtol=1e-6)


def test_counters_of_one_cell_are_not_taken_for_cells(draft):
    text = export("Time,KPI,Value", "{t},DL PRB (%),{pct}\n{t},Throughput (kbps),{kbps}", "a")
    np.testing.assert_allclose(read_export(draft(text)[0])[0].load, LOAD[:1], rtol=1e-6)


def test_files_with_a_row_for_each_counter_are_joined(cli, write, tmp_path):
    (tmp_path / "pm").mkdir()
    for day in range(4):
        text = export("Time,Cell,KPI,Unit,Value", LONG, hours=range(24 * day, 24 * day + 24))
        write(f"pm/2026-05-0{4 + day}.csv", text)
    assert cli("init", "--from", tmp_path / "pm", "mine.yaml").exit_code == 0
    np.testing.assert_allclose(read_export(greenctl.load("mine.yaml"))[0].load, LOAD, rtol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (f"b,DL PRB Utilization,%,{PERCENT[1, 0]}\n", "b,DL PRB Utilization,%,x\n", "row 4,"),
        ("Utilization", "Utilisation", "DL PRB Utilisation"),
    ],
)
def test_faults_among_the_counters_rows_are_named(scenario, cli, old, new, said):
    text = export("Time,Cell,KPI,Unit,Value", LONG).replace(old, new)
    assert said in cli("validate", scenario(text, PIVOT)).stdout
