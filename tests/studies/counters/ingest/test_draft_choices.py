"""A draft takes a column where there is no doubt, and otherwise asks."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import greenctl
from greenctl.studies.counters.ingest.export import read_export

FAULTS = Path(__file__).parent / "faults"
RB_RATE = "Resource Block Untilizing Rate Downlink (%)"
DOWNLINK = "下行PRB平均利用率"
PERCENT = np.random.default_rng(0).integers(3, 60, (4, 96))
CELLS = [
    {"sector": sector, "band": band, "number": number, "channel": channel, "mhz": mhz}
    for sector in (1, 2)
    for band, number, channel, mhz in (("L800", 20, 6300, 10), ("L1800", 3, 1300, 20))
]
ISO = "{t:%Y-%m-%d %H:%M}"


def export(header, row, keep=lambda cell, hour: True):
    """Four days of two sectors with two carriers each."""
    lines = [header]
    for hour in range(96):
        t = datetime(2026, 5, 4) + timedelta(hours=hour)
        for id_, (cell, pct) in enumerate(zip(CELLS, PERCENT[:, hour], strict=True)):
            values = {"t": t, "id": id_, "pct": pct, "ul": pct // 3, "rbs": cell["mhz"] * 5}
            values |= {"used": pct * cell["mhz"] / 20, "kbps": 50_000 - 300 * pct}
            values |= {"end": t + timedelta(hours=1), "utc": t - timedelta(hours=2)}
            values |= {"lte": "" if id_ % 2 else pct, "nr": pct if id_ % 2 else ""}
            values |= {"hour_ending": t.hour + 1, "rest": 100 - pct}
            lines += [row.format(**cell, **values)] * keep(cell, hour)
    return "\n".join(lines)


@pytest.fixture
def draft(cli):
    def make(path, *options):
        result = cli("init", "--from", path, "mine.yaml", *options)
        assert result.exit_code == 0, result.stderr
        return greenctl.load("mine.yaml")

    return make


@pytest.mark.parametrize(
    ("file", "options", "columns", "cells"),
    [
        ("hour-as-load.csv.gz", [], {"time": "DATETIME", "load": "VALUE"}, 2),
        ("resource-block-rate.csv.gz", [], {"load": RB_RATE}, 2),
        ("time-in-sixth-column.csv.gz", [], {"time": "Thời gian", "load": RB_RATE}, 2),
        ("cell-and-layer.csv.gz", [], {"cell": ["Cell_ID", "Layer"]}, 4),
        ("sector-energy.csv.gz", [], {"cell": ["Base station", "Sector"]}, 6),
        ("chinese-gbk.csv", ["--encoding", "gbk", "--load", DOWNLINK], {"time": "时间"}, 1),
        ("huawei-ids-no-units.csv.gz", ["--load", "1526726740"], {"cell": "Object Name"}, 2),
        ("sector-energy.csv.gz", ["--cell", "sector,Base station"], {}, 6),
        ("period.parquet", [], {"time": "Time", "load": "PRB usage"}, 2),
        ("per-band-nr", [], {"load": "4G RB utilization"}, 12),
    ],
)
def test_the_right_columns_are_taken(draft, file, options, columns, cells):
    scenario = draft(FAULTS / file, *options)
    assert scenario.counters.columns.model_dump(include=set(columns)) == columns
    assert len(read_export(scenario)[0].names) == cells


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        ("chinese-utf8.csv", [], [DOWNLINK, "上行PRB平均利用率", "--load"]),
        ("huawei-ids-no-units.csv.gz", [], ["1526726737", "1526726740", "--load"]),
        ("chinese-gbk.csv", [], ["--encoding"]),
        ("chinese-gbk.csv", ["--encoding", "klingon"], ["klingon"]),
        ("sub-minute.csv", [], ["shorter than one period"]),
        ("daily.csv", [], ["busy hour"]),
        ("rich.csv.gz", ["--load", "DL PBR (%)"], ["did you mean `DL PRB (%)`"]),
        ("rich.csv.gz", ["--cell", "Site"], ["share this name", "--cell"]),
        (("Time,Cell,UL PRB (%),Hour", ISO + ",{id},{ul},{t.hour}"), [], ["--load"]),
        (("Time,Cell,上行PRB利用率(%),下行利用率", ISO + ",{id},{ul},{pct}"), [], ["下行利用率"]),
        (("Time,Cell,PRB subida %,PRB bajada", ISO + ",{id},{ul},{pct}"), [], ["`PRB bajada`"]),
        (("Time,Cell,LOAD_HOUR", ISO + ",{id},{t.hour}"), [], ["looks like a load"]),
        (("Time,Cell,Free PRBs", ISO + ",{id},{pct}"), [], ["looks like a load"]),
        (("Time,Cell,PRB libres %,Users", ISO + ",{id},{rest},{ul}"), [], ["falls as `Users`"]),
        (("Time,Cell,Hours with PRB > 70%", ISO + ",{id},{ul}"), [], ["looks like a load"]),
        (("Time,Cell,Attempts", ISO + ",{t:%j%H}{id},{pct}"), ["--cell", "Cell"], ["one period"]),
        (("Time,Cell,Volume,Users", ISO + ",{id},{pct},{ul}"), [], ["`Volume`, `Users`"]),
        (("A,B,Cell,load", ISO + ",{utc:%Y-%m-%d %H:%M},{id},{pct}"), [], ["--time"]),
        (
            (
                "Time,Cell,KPI,Mean,Max",
                f"{ISO},c{{id}},PRB,{{ul}},{{pct}}\n{ISO},c{{id}},Users,1,2",
            ),
            [],
            ["a row for each counter", "`Mean`, `Max`"],
        ),
    ],
)
def test_doubt_is_a_question(cli, write, tmp_path, source, options, said):
    path = FAULTS / source if isinstance(source, str) else write("pm.csv", export(*source))
    result = cli("init", "--from", path, "mine.yaml", *options)
    assert result.exit_code == 1
    assert [text for text in said if text not in " ".join(result.stderr.split())] == []
    assert not (tmp_path / "mine.yaml").exists()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "From,To,Site,Sector,Cell,DL EARFCN,DL bandwidth,DL PRB Util Max(%),DL PRB Util(%)",
            ISO + ",{end:%Y-%m-%d %H:%M},Oak,{sector},c{id},{channel},CELL_BW_N{rbs},{used},{pct}",
        ),
        (
            "Local time,UTC time,Site ID,Sector ID,Band,Channel BW,cpu_load,dl_prb_util",
            ISO + ",{utc:%Y-%m-%d %H:%M},50001,{sector},{number},{mhz} MHz,{ul},{pct}",
        ),
        (
            "Datum;Stunde;Standort;Sektor;Frequenz;PRB.DL.Avail;PRB.DL.Used",
            "{t:%d.%m.%Y};{t.hour};Oak;{sector};{band};{rbs};{used}",
        ),
        (
            "when,name,dlChannelBandwidth,Report generated,RRU.PrbTotUl,RRU.PrbTotDl",
            "{t:%m/%d/%Y %H:%M},Oak_{band}_{sector},{mhz}000,2026-06-01 08:13:22,{ul},{pct}",
        ),
    ],
)
def test_sectors_and_bands_give_covering_cells_however_they_are_written(draft, write, header, row):
    scenario = draft(write("pm.csv", export(header, row)))
    readings, inventory = read_export(scenario)
    assert readings.quality.start == "2026-05-04 00:00"
    which = [np.abs(PERCENT / 100 - load).max(axis=1).argmin() for load in readings.load]
    np.testing.assert_allclose(readings.load, PERCENT[which] / 100, rtol=1e-6)
    cells = [inventory.cells[readings.names[which.index(id_)]] for id_ in range(4)]
    assert [scenario.bands[cell.band].bandwidth_mhz for cell in cells] == [10, 20, 10, 20]
    covers = [[which[readings.names.index(name)] for name in cell.covered_by] for cell in cells]
    assert covers == [[], [0], [], [2]]
    assert {guess.kind for guess in inventory.assumed} == {"watts", "covered_by"}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Hour,Cell,PRB %", "{t:%Y-%m-%d},{hour_ending},c{id},{pct}"),
        ("Date,Period,Cell,PRB %", "{t:%Y-%m-%d},{t:%H:%M}-{end:%H:%M},c{id},{pct}"),
        ("Year,Month,Day,Hour,Cell,PRB %", "{t.year},{t.month},{t.day},{t.hour},c{id},{pct}"),
        ("Time,Cell,LTE DL PRB (%),NR DL PRB (%)", ISO + ",c{id},{lte},{nr}"),
    ],
)
def test_times_and_loads_may_be_spread_over_columns(draft, write, header, row):
    readings, _ = read_export(draft(write("pm.csv", export(header, row))))
    assert readings.quality.start == "2026-05-04 00:00"
    np.testing.assert_allclose(readings.load, PERCENT / 100, rtol=1e-6)


def test_one_faulty_load_is_named_and_changes_no_unit(cli, write):
    text = export("Time,Cell,PRB %", ISO + ",c{id},{pct}") + "\n2026-05-08 00:00,c0,65535"
    assert "`65535` is above 100" in cli("init", "--from", write("pm.csv", text)).stderr


def test_the_exports_own_values_are_used(cli, draft):
    scenario = draft(FAULTS / "rich.csv.gz")
    readings, inventory = read_export(scenario)
    assert [(c.layers, scenario.bands[c.band].band) for c in inventory.cells.values()] == [
        (2, "b20"),
        (2, "b3"),
    ]
    assert readings.uplink_load[0, 0] == pytest.approx(0.87)
    assert {guess.kind for guess in inventory.assumed} == {"watts", "covered_by"}
    assert cli("validate", "mine.yaml", "--strict").exit_code == 1


def test_layers_are_muted_only_where_the_export_gives_them(draft, write):
    scenario = draft(write("pm.csv", export("Time,Cell,MIMO,PRB %", ISO + ",c{id},2T2R,{pct}")))
    assert (scenario.counters.cell.layers, scenario.counters.assumed) == (
        2,
        ["watts", "sleep_table"],
    )


def test_widths_come_from_the_prbs_available_beside_a_share(draft):
    bands = draft(FAULTS / "share-and-available.csv.gz").bands.values()
    assert sorted((b.bandwidth_mhz, b.width_assumed) for b in bands) == [(10, False), (20, False)]


@pytest.mark.parametrize(
    ("low", "high", "is_covered"),
    [
        ("L800", "n78", True),
        ("n28", "L1800", False),
        ("U900", "L1800", False),
        ("b32", "b7", False),
    ],
)
def test_only_a_carrier_that_the_users_can_move_to_covers(draft, write, low, high, is_covered):
    text = export("Time,Cell,Sector,Band,PRB %", ISO + ",c{id},{sector},{band},{pct}")
    text = text.replace("L800", low).replace("L1800", high)
    assert bool(draft(write("pm.csv", text)).counters.covered_by) == is_covered


def test_a_count_of_users_is_no_volume_and_a_cells_throughput_no_users(draft, write):
    header = "Time,Cell,PRB %,L.Traffic.User.Avg,DL Throughput (Mbps),DL Tput (kbps)"
    scenario = draft(write("pm.csv", export(header, ISO + ",c{id},{pct},{ul},{used},{kbps}")))
    columns = scenario.counters.columns
    assert (columns.volume, columns.users) == (None, "L.Traffic.User.Avg")
    expected = 50 - 0.3 * PERCENT
    np.testing.assert_allclose(read_export(scenario)[0].throughput_mbps, expected, rtol=1e-5)


def test_a_column_that_cannot_serve_is_given_up_and_named(cli, write):
    text = export("Time,Cell,PRB %,User Thp", ISO + ",c{id},{pct},{kbps}")
    assert "No `throughput_mbps` is taken" in cli("init", "--from", write("pm.csv", text)).stdout
    assert greenctl.load("pm.yaml").counters.columns.throughput_mbps is None


def test_files_with_headers_of_their_own_are_paired_by_what_the_columns_hold(draft, write):
    for name, header in {
        "L800": "Time,Cell,L.ChMeas.PRB.DL.Used.Avg,L.ChMeas.PRB.DL.Avail",
        "L1800": "Time,NR Cell,N.PRB.DL.Used.Avg,N.PRB.DL.Avail.Avg",
    }.items():
        text = export(header, ISO + ",c{id},{used},{rbs}", lambda c, _, n=name: c["band"] == n)
        folder = write(f"pm/{name}.csv", text).parent
    np.testing.assert_allclose(read_export(draft(folder))[0].load, PERCENT / 100, rtol=1e-6)


@pytest.mark.parametrize(("night", "keys"), [("", ("off", None)), ("0", (None, "off"))])
def test_a_draft_explains_nightly_gaps_and_marks_that_as_assumed(draft, write, night, keys):
    lines = export("Time,Cell,PRB %", ISO + ",c{id},{pct}").splitlines()
    lines = [
        f"{line.rpartition(',')[0]},{night}" if line[11:13] < "06" and ",c1," in line else line
        for line in lines
    ]
    scenario = draft(write("pm.csv", "\n".join(lines)))
    assert (scenario.counters.blank, scenario.counters.zero) == keys
    assert "blank" in scenario.counters.assumed
    assert read_export(scenario)[0].already_off.sum(axis=1).tolist() == [0, 24, 0, 0]


def test_a_draft_of_the_trial_gives_a_shutdown_plan(cli, draft, shared):
    draft(shared / "data/trial/counters.csv.gz")
    cli("optimize", "mine.yaml", "--algo", "cart", "--out", "plan")
    off = pl.read_csv("plan/windows.csv").filter(carrier="off")["cell"]
    assert off.n_unique() > 20
    assert not off.str.ends_with("L800").any()
