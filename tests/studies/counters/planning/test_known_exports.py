"""Small exports on which a plan's figures once differed from what it wrote."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.forecast.forms import Forms
from greenctl.studies.counters.forecast.training import train
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.studies.counters.planning.routines import Routines
from greenctl.support.progress import silent

FAULTS = Path(__file__).parent / "faults"


@pytest.fixture
def planned(cli, tmp_path):
    """Runs `optimize`, and returns its result, its report and the rows of one of its files."""

    def run(scenario, export, *changes, table="windows.csv"):
        out = tmp_path / f"{export}{len(changes)}"
        stated = (f"file={FAULTS / export}.csv.gz", *changes)
        options = [part for change in stated for part in ("--set", f"counters.{change}")]
        result = cli("optimize", FAULTS / f"{scenario}.yaml", *options, "--out", out)
        rows = list(csv.DictReader((out / table).read_text("utf-8-sig").splitlines()))
        return result, greenctl.open_run(out).report, rows

    return run


def spans(rows):
    return {(row["cell"], row["from"], row["until"], row["carrier"]) for row in rows}


@pytest.mark.parametrize("form", ["standing", "day-ahead", "live"])
def test_a_shutdown_that_overloads_its_cover_is_named_and_dropped(planned, tmp_path, form):
    result, report, windows = planned("pair", "harm", "blank=off", f"plan={form}")
    harm = report.existing.harmful["Oak2"]
    assert (harm.overloaded, harm.hours, harm.periods) == (["Oak1"], ["22:00-06:00"], 56)
    assert (result.exit_code, windows) == (4, [])
    assert ",off," not in (tmp_path / "harm2/schedule.csv").read_text()
    assert all(said in result.stdout for said in ("uses 7.3% more", "takes 438 kWh more"))


def test_the_saving_is_that_of_the_written_hours_and_idle_cells_change_nothing(planned):
    result, pair, windows = planned("pair", "pair")
    assert spans(windows) == {("Oak2", "00:00", "06:00", "off")}
    assert pair.backtest.saved_kwh == pytest.approx(7 * 6 * (200 - 50) / 1000, rel=1e-5)
    assert (result.exit_code, pair.qos.shortfall_pct) == (4, pytest.approx(100 * 4 / 336))
    assert "Do not deploy" in result.stdout

    result, diluted, same_windows = planned("pair", "diluted")
    assert (result.exit_code, diluted.qos, same_windows) == (4, pair.qos, windows)
    ranges = (each.range.saved_kwh_per_year.model_dump() for each in (pair, diluted))
    assert next(ranges) == pytest.approx(next(ranges), rel=1e-4)


@pytest.mark.parametrize("form", ["standing", "day-ahead", "live"])
def test_the_verdict_is_the_chosen_forms(planned, form):
    result, report, _ = planned("fleet", "day-to-day", f"plan={form}")
    own = getattr(report, form.replace("-", "_"))
    assert (report.plan, report.energy, report.qos) == (form, own.energy, own.qos)
    assert (report.backtest, result.exit_code) == (own.backtest, 0 if own.qos.met else 4)


@pytest.mark.parametrize(
    ("export", "change"), [("already", "columns.saving_modes=[ES share]"), ("routine", "blank=off")]
)
def test_a_harmless_routine_is_kept_and_not_claimed_again(planned, export, change):
    _, report, windows = planned("pair", export, change)
    assert spans(windows) == {("Oak2", "00:00", "06:00", "off")}
    assert (report.existing.kept, report.qos.met) == (["Oak2"], True)
    assert report.energy.saving_pct == pytest.approx(0, abs=0.05)
    assert report.existing.saving_pct == pytest.approx(5.35, abs=0.1)


def test_no_plan_knows_of_a_coming_outage():
    def plans(export):
        changes = {"counters.file": str(FAULTS / f"{export}.csv.gz")}
        fleet = compile_fleet(greenctl.load(FAULTS / "outage.yaml", set=changes))
        routines = Routines(fleet)
        forms = Forms(fleet, routines, train(fleet, routines, silent)[0])
        return [forms.held_out(form).plan for form in ("standing", "day-ahead")]

    np.testing.assert_array_equal(plans("outage"), plans("normal"))


def test_a_covering_cell_has_one_pair_of_thresholds_within_the_standards_range(planned, tmp_path):
    *carriers, cover = planned("three", "three", table="thresholds.csv")[2]
    (pair,) = {(c["covering_activation_pct"], c["covering_deactivation_pct"]) for c in carriers}
    assert {c["activation_duration_s"] for c in carriers} == {"900"}
    assert cover["activation_pct"] == ""

    cells = json.loads((tmp_path / "three0/thresholds.json").read_bytes())["NRCellCU"]
    stated = {cell["id"]: cell["DESManagementFunction"]["attributes"] for cell in cells}
    assert stated["cover"] == {
        "desSwitch": True,
        "intraRatEsActivationCandidateCellsLoadParameters": {
            "loadThreshold": int(pair[0]),
            "timeDuration": 900,
        },
        "intraRatEsDeactivationCandidateCellsLoadParameters": {
            "loadThreshold": int(pair[1]),
            "timeDuration": 0,
        },
    }
    for row in carriers:
        own = stated[row["cell"]]["intraRatEsActivationOriginalCellLoadParameters"]
        assert own["loadThreshold"] == int(row["activation_pct"])
