from pathlib import Path

import pytest

import greenctl
from greenctl.studies.counters.ingest.export import read_export
from greenctl.tables.read import read_table

EXPORTS = Path(__file__).parent / "exports"


@pytest.mark.parametrize("name", sorted(path.name for path in EXPORTS.iterdir()))
def test_a_draft_runs_as_it_is(cli, tmp_path, name):
    assert cli("init", "--from", EXPORTS / name, "mine.yaml").exit_code == 0
    assert read_table(tmp_path / "mine-cells.csv").texts("cell") == ["007", "NA", "Süd-1", "Süd-2"]
    scenario = greenctl.load("mine.yaml")
    readings, inventory = read_export(scenario)
    assert (readings.quality.blank_periods, inventory.defaulted) == (23, [])
    assert readings.load[2, 0] == pytest.approx(0.271)
    assert not scenario.sleep_tables


def test_a_draft_finds_its_way_in_a_vendors_columns(cli, write, tmp_path):
    header = "Date,Time,eNodeB Name,Local Cell ID,Sector,Band,"
    header += "UL PRB Utilization,DL PRB Utilization,RRC.ConnMean"
    lines = [
        f"2026-06-0{day},{hour:02}:00,{site},{cell},A,{band},5,{20 + hour},{hour}"
        for day in (1, 2)
        for hour in range(24)
        for site in ("=x", "y")
        for cell, band in ((1, "B20"), (2, "n78"))
    ]
    cli("init", "--from", write("pm.csv", "\n".join([header, *lines])))
    counters = greenctl.load("pm.yaml").counters
    assert counters.columns.model_dump(exclude_defaults=True) == {
        "time": ["Date", "Time"],
        "cell": ["eNodeB Name", "Local Cell ID"],
        "station": "eNodeB Name",
        "sector": "Sector",
        "band": "Band",
        "load": "DL PRB Utilization",
        "users": "RRC.ConnMean",
    }
    assert counters.load_unit == "percent"
    assert "'=x/2,'=x/A,n78,rru,\n" in (tmp_path / "pm-cells.csv").read_text()


def test_a_draft_asks_what_it_cannot_tell_and_writes_nothing(cli, write, tmp_path):
    path = write("a.csv", "time,load\n01/02/2026 00:00,0.1\n01/02/2026 01:00,0.2\n")
    assert "day or the month first" in cli("init", "--from", path).stderr
    assert not (tmp_path / "a.yaml").exists()
    assert "from 2026-02-01" in cli("init", "--from", path, "--time-format", "%d/%m/%Y").stdout
    result = cli("init", "--from", write("b.csv", "name,load\nx,1\ny,2\n"))
    assert result.exit_code == 1
    assert "no column of dates and times" in result.stderr


def quality(path, **options):
    return read_export(greenctl.load(path, **options))[0].quality


def hourly(header, cells):
    rows = (
        f"2026-06-0{day} {hour:02}:00,{name},{10 + hour},{more}"
        for day in (1, 2, 3)
        for hour in range(24)
        for name, more in cells.items()
    )
    return "\n".join([header, *rows])


def cover_b_by_a(inventory):
    header, a, b = inventory.read_text().splitlines()
    inventory.write_text(f"{header}\n{a}\n{b}a\n")


def test_a_guessed_width_is_marked_once_a_shutdown_rests_on_it(cli, write, tmp_path):
    cli("init", "--from", write("pm.csv", hourly("Time,Cell,PRB %,Band", {"a": "F1", "b": "F2"})))
    assert "width of" not in cli("validate", "pm.yaml").stdout
    cover_b_by_a(tmp_path / "pm-cells.csv")
    assert cli("validate", "pm.yaml").stdout.count("the width of") == 2
    draft = tmp_path / "pm.yaml"
    draft.write_text(draft.read_text().replace(", width_assumed: true", ""))
    assert "width of" not in cli("validate", "pm.yaml").stdout


def test_a_draft_takes_widths_from_the_prbs_available(cli, write, tmp_path):
    export = hourly("Time,Cell,PRB.DL.Used,PRB.DL.Avail", {"a": 50, "b": 273})
    cli("init", "--from", write("pm.csv", export))
    cover_b_by_a(tmp_path / "pm-cells.csv")
    bands = greenctl.load("pm.yaml").bands
    assert {name: (band.rat, band.bandwidth_mhz) for name, band in bands.items()} == {
        "carrier-50rb": ("lte", 10),
        "carrier-273rb": ("nr", 100),
    }


@pytest.mark.parametrize(
    ("header", "start"),
    [
        ("End Time", "2026-05-31 23:00"),
        ("PERIOD_END_TIME", "2026-05-31 23:00"),
        ("periodEndTime", "2026-05-31 23:00"),
        ("Start Time", "2026-06-01 00:00"),
        ("Calendar time", "2026-06-01 00:00"),
    ],
)
def test_a_time_that_ends_its_period_is_read_as_that(cli, write, header, start):
    cli("init", "--from", write("pm.csv", hourly(f"{header},Cell,PRB %,Band", {"a": "L8"})))
    assert quality("pm.yaml").start == start
    assert quality("pm.yaml", set={"counters.time_marks": "start"}).start == "2026-06-01 00:00"


def test_a_last_period_that_ends_early_is_left_out(cli, write):
    export = hourly("End Time,Cell,PRB %,Band", {"a": "L8"}) + "\n2026-06-03 23:10,a,3,L8"
    cli("init", "--from", write("pm.csv", export))
    assert quality("pm.yaml").end == "2026-06-03 23:00"
