from pathlib import Path

import pytest

import greenctl
from greenctl.tables.read import read_table

EXPORTS = Path(__file__).parent / "exports"


@pytest.mark.parametrize("name", sorted(path.name for path in EXPORTS.iterdir()))
def test_a_draft_runs_as_it_is(cli, tmp_path, name):
    assert cli("init", "--from", EXPORTS / name, "mine.yaml").exit_code == 0
    assert read_table(tmp_path / "mine-cells.csv").texts("cell") == ["007", "NA", "Süd-1", "Süd-2"]
    report = greenctl.evaluate("mine.yaml", "foresight")
    assert (report.export.blank_periods, report.held_out.default_cells) == (23, [])
    assert report.energy.saving_pct > 5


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
        "load": "DL PRB Utilization",
        "users": "RRC.ConnMean",
    }
    assert counters.load_unit == "percent"
    assert "'=x/2,'=x/A,n78,rru,\n" in (tmp_path / "pm-cells.csv").read_text()


def test_a_draft_says_what_is_left_to_settle(cli, write):
    path = write("a.csv", "time,load\n01/02/2026 00:00,0.1\n01/02/2026 01:00,0.2\n")
    assert "day or the month first" in cli("init", "--from", path).stdout
    result = cli("init", "--from", write("b.csv", "name,load\nx,1\ny,2\n"))
    assert result.exit_code == 1
    assert "no column of dates and times" in result.stderr
