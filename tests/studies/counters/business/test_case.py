import re
from datetime import datetime, timedelta

import pytest
from openpyxl import load_workbook

import greenctl
from benchmarks.verification import scenario_of
from examples.data.make_trial_data import Design, simulate

FORMULA = '=HYPERLINK("<b>x</b>")'


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """A plan for three sites, one with a formula for a name: its report, page and workbook."""
    folder = tmp_path_factory.mktemp("case")
    trial = simulate(Design(sites=3, changed_sites=0))
    trial.counters.replace_column(0, trial.counters["Site"].replace("S01", FORMULA))
    path, run = scenario_of(trial, folder), folder / "run"
    report = greenctl.optimize(path, "cart", set={"measured_energy": None}, out=run)
    for data in (folder / "data").iterdir():
        data.unlink()
    page = greenctl.report(run, xlsx=folder / "case.xlsx").read_text("utf-8")
    return report, page, load_workbook(folder / "case.xlsx")


def rows(sheet):
    headers, *values = sheet.values
    return [dict(zip(headers, row, strict=True)) for row in values]


def test_the_first_screen_has_the_years_figures_and_none_of_the_tools_words(case):
    report, page, _ = case
    first = re.sub(r"<[^>]*>", " ", page.partition("<main>")[2].partition('class="evidence"')[0])
    assert not re.search(r"cart|foresight|held.out|as-operated|backtest", first, re.IGNORECASE)
    money = report.range.saved_cost_per_year
    for words in (
        "Switch off 6 carriers at 3 sites",
        f"{report.backtest.saved_kwh_per_year:,.0f}",
        f"likely {money.low:,.0f} to {money.high:,.0f}",
        f"typically {report.users.median_loss_pct:.0f}% slower",
        "0.12 EUR (22:00-06:00)",
    ):
        assert words in first


@pytest.mark.parametrize("sheet", ["Savings by site", "Savings by band"])
def test_the_totals_add_up_to_the_headline(case, sheet):
    report, _, book = case
    for header, total in (
        ("kWh a year", report.backtest.saved_kwh_per_year),
        ("EUR a year", report.backtest.saved_cost_per_year),
    ):
        assert sum(row[header] for row in rows(book[sheet])) == pytest.approx(total)


def test_the_workbook_has_real_numbers_and_dates(case):
    report, _, book = case
    summary = {row[0]: row[1] for row in book["Summary"].values}
    assert summary["Money saved a year"] == pytest.approx(report.backtest.saved_cost_per_year)
    assert summary["Counters from"] == datetime(2026, 3, 2)
    assert {type(row["Until"]) for row in rows(book["Each site's windows"])} == {timedelta}
    assert dict(book["Report"].values)["export.start"] == datetime(2026, 3, 2)


def test_users_text_stays_text(case):
    _, page, book = case
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    assert not any(cell.data_type == "f" for cell in cells)
    assert "<b>x</b>" not in page


def test_a_plan_that_misses_its_limit_is_not_recommended(scenario, daily_loads, tmp_path):
    loads = daily_loads(4, 8)
    for load in loads.values():
        load[-24:] = 0.7
    greenctl.optimize(scenario(loads), "cart", out=tmp_path / "run")
    assert "Do not deploy" in greenctl.report(tmp_path / "run").read_text("utf-8")


def test_any_run_gives_a_workbook_and_only_our_own_is_replaced(cli, examples, tmp_path):
    path = examples / "nr-dual-connectivity.yaml"
    report = greenctl.evaluate(path, "exact", out=tmp_path / "run")
    assert [cli("report", "run", "--xlsx", "a.xlsx").exit_code for _ in range(2)] == [0, 0]
    book = load_workbook(tmp_path / "a.xlsx")
    assert dict(book["Report"].values)["energy.saving_pct"] == pytest.approx(
        report.energy.saving_pct
    )
    assert [row["Entry"] for row in rows(book["cells"])] == list(report.cells)
    book.properties.lastModifiedBy = "someone"
    book.save(tmp_path / "a.xlsx")
    assert "is not replaced" in cli("report", "run", "--xlsx", "a.xlsx").stderr
    assert "ends in .xlsx" in cli("report", "run", "--xlsx", "a.csv").stderr
