import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import greenctl
from benchmarks.verification import design_of, judge, scenario_of
from examples.data.make_trial_data import Design, simulate
from greenctl.support.problems import InputError

DESIGN = Design(sites=5, changed_sites=2)
SINCE, CHANGED = DESIGN.since, [f"S0{site}-{s}-L2600" for site in (1, 2) for s in (1, 2)]
IS_AFTER = pl.col("Time") >= SINCE
MEASURES = ("DL PRB (%)", "Volume (GB)", "Throughput (Mbps)")


@pytest.fixture(scope="module")
def trial():
    return simulate(DESIGN)


@pytest.fixture
def verified(trial, tmp_path):
    """Verifies the trial, with columns of its tables replaced and keys set."""

    def run(counters=(), energy=(), since=SINCE, of=trial, until=None, **keys):
        edited = replace(
            of, counters=of.counters.with_columns(counters), energy=of.energy.with_columns(energy)
        )
        values = {key.replace("__", "."): value for key, value in keys.items()}
        path = scenario_of(edited, tmp_path)
        return greenctl.verify(path, since, until=until, set=values).verification

    return run


def scaled(column, where, factor):
    return pl.when(where).then(pl.col(column) * factor).otherwise(column).alias(column)


def test_the_change_is_found_and_its_saving_measured_and_priced(verified, trial):
    result = verified()
    assert (result.basis, result.changed_cells, result.harmed_cells) == ("meters", CHANGED, [])
    assert result.changes[CHANGED[0]].hours == ["00:00-06:00"]
    assert abs(result.saved_kwh - trial.saved_kwh) < result.saved_kwh_ci95 < 0.15 * trial.saved_kwh
    assert result.saved_cost == pytest.approx(0.12 * result.saved_kwh)
    assert sum(site.saved_kwh for site in result.sites.values()) == pytest.approx(result.saved_kwh)


def test_intervals_cover_the_truth_and_harm_is_named_only_where_it_is():
    verdicts = judge(replace(design_of(seed), days_before=14) for seed in range(8))
    assert sum(abs(v.error_kwh) <= v.half_width_kwh for v in verdicts) >= 7
    assert not any(v.false_harm for v in verdicts)
    assert {v.clear_harm_found for v in verdicts} == {None, True}


def test_quarter_hours_and_a_trial_that_has_ended(verified):
    fine = simulate(replace(DESIGN, per_hour=4, days_before=7, days_after=6))
    result = verified(of=fine, since="2026-03-09", until="2026-03-12")
    assert (result.days, result.saved_kwh) == (3, pytest.approx(fine.saved_kwh / 2, rel=0.1))


@pytest.mark.parametrize(
    "spoil",
    [
        scaled("Energy (kWh)", IS_AFTER, 1.1),
        pl.col("Energy (kWh)") + 0.3 * (IS_AFTER & (pl.col("Site") == "S01")),
        scaled("Energy (kWh)", pl.int_range(pl.len()) % 97 == 0, 50),
        scaled("Energy (kWh)", pl.int_range(pl.len()) % 7 == 0, None),
    ],
    ids=["a heat wave", "new equipment", "spikes", "gaps"],
)
def test_what_else_moves_the_meters_is_not_taken_for_the_change(verified, trial, spoil):
    assert verified(energy=spoil).saved_kwh == pytest.approx(trial.saved_kwh, rel=0.17)


@pytest.mark.parametrize("hours", [-2, 6])
def test_meters_on_another_clock_are_brought_into_step(verified, trial, hours):
    time = pl.col("Time").str.to_datetime().dt.offset_by(f"{hours}h").dt.to_string("%F %R")
    zones = {"counters__timezone": f"Etc/GMT{hours:+}", "measured_energy__timezone": "UTC"}
    found, stated = verified(energy=[time]), verified(energy=[time], **zones)
    assert stated.saved_kwh == pytest.approx(verified().saved_kwh)
    assert found.saved_kwh == pytest.approx(stated.saved_kwh, rel=0.02)


def test_without_meters_the_saving_is_modelled_and_has_no_interval(verified):
    result = verified(measured_energy=None)
    assert (result.basis, result.saved_kwh_ci95) == ("model", None)
    assert result.saved_kwh == pytest.approx(result.modelled_kwh)
    # A carrier saves 130 W, less 260 W on the load of about 5% that doubles as it moves.
    assert result.saved_kwh == pytest.approx(4 * 6 * 7 * (130 - 260 * 0.05) / 1000, rel=0.03)


def test_a_site_without_a_meter_is_modelled(verified):
    sites = verified(energy=scaled("Energy (kWh)", pl.col("Site") == "S02", None)).sites
    assert (sites["S01"].metered, sites["S02"].metered) == (True, False)
    assert sites["S02"].saved_kwh == pytest.approx(sites["S02"].modelled_kwh)


def test_energy_without_a_unit_gives_only_a_percentage(verified):
    result = verified(energy=pl.col("Energy (kWh)") * 37, measured_energy__unit="relative")
    assert (result.saved_kwh, result.saved_cost, result.saved_kwh_per_year) == (None,) * 3
    assert result.saving_pct == pytest.approx(verified().saving_pct, rel=1e-3)


@pytest.mark.parametrize(
    ("column", "factor", "words"),
    [
        ("Volume (GB)", 0.6, "less traffic"),
        ("Throughput (Mbps)", 0.15, "throughput below 5 Mbit/s"),
        ("DL PRB (%)", 7, "load above 70%"),
    ],
)
def test_each_kind_of_harm_is_named(verified, column, factor, words):
    at_night = IS_AFTER & (pl.col("Time").str.slice(11, 2) < "06")
    spoil = scaled(column, at_night & (pl.col("Cell") == "S02-1-L800"), factor).clip(0, 100)
    result = verified(spoil)
    assert (result.harmed_cells, result.harmful_changes) == (["S02-1-L800"], ["S02-1-L2600"])
    assert words in result.cells["S02-1-L800"].harm[0]


def test_harm_is_found_without_knowing_who_covers_whom(verified):
    unknown = {
        f"counters__{key}": None for key in ("covered_by", "columns__sector", "columns__station")
    }
    result = verified(
        of=simulate(replace(DESIGN, night_load=0.25)), measured_energy=None, **unknown
    )
    assert result.harmed_cells == ["S01-1-L800"]


def test_a_slowdown_of_the_whole_network_is_not_the_changes_harm(verified):
    assert verified(scaled("Throughput (Mbps)", IS_AFTER, 0.2)).harmed_cells == []


def test_an_outage_is_no_change(verified):
    out = pl.col("Time").str.starts_with("2026-03-18") & (pl.col("Cell") == "S04-1-L2600")
    spoil = [scaled("Availability (%)", out, 0), *(scaled(name, out, None) for name in MEASURES)]
    assert verified(spoil).changed_cells == CHANGED


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"since": "2026-03-04"}, "5 days are needed before"),
        ({"since": "2027-01-01"}, "2 days are needed after"),
        ({"since": "16/03/2026"}, "not a date"),
        ({"since": "2026-03-19"}, "changed on 2026-03-16 already"),
        ({"since": "2026-03-09", "until": SINCE}, "no cell whose operation changed"),
        ({"until": "2026-03-10"}, "not after"),
        ({"counters__columns__availability": None, "counters__blank": "unknown"}, "blank: off"),
    ],
)
def test_it_refuses_where_the_data_cannot_tell(verified, keys, cause):
    with pytest.raises(InputError, match=cause):
        verified(**keys)


def test_it_refuses_if_no_site_and_no_hour_stayed_as_it_was(verified):
    everywhere = simulate(replace(DESIGN, changed_sites=5, hours=tuple(range(24))))
    with pytest.raises(InputError, match="from traffic and weather"):
        verified(of=everywhere)


def test_a_saved_plan_is_checked_against_what_the_network_did(trial, tmp_path):
    earlier = replace(trial, counters=trial.counters.filter(~IS_AFTER))
    only_at_night = {"counters.protected_hours": "06:00-24:00"}
    plan = greenctl.optimize(
        scenario_of(earlier, tmp_path), "cart", set=only_at_night, out=tmp_path / "plan"
    )

    def followed(of):
        return greenctl.verify(
            scenario_of(of, tmp_path), SINCE, plan=tmp_path / "plan"
        ).verification

    everywhere = simulate(replace(DESIGN, changed_sites=5))
    whole, part = followed(everywhere), followed(trial)
    assert (whole.plan.followed, whole.plan.followed_pct) == (True, 100)
    assert whole.forecast_kwh == pytest.approx(plan.backtest.saved_kwh_per_year * 7 / 365)
    assert (part.plan.followed, part.plan.sites_left_out) == (True, ["S03", "S04", "S05"])
    of_pilot = [cell.saved_kwh_per_year for name, cell in plan.cells.items() if name < "S03"]
    assert part.forecast_kwh == pytest.approx(sum(of_pilot) * 7 / 365, rel=1e-3)
    cut_short = followed(simulate(replace(DESIGN, hours=(0, 1, 2)))).plan
    assert (cut_short.followed, cut_short.missed_cells) == (False, dict.fromkeys(CHANGED, 50))
    assert (part.changed_cells, part.control_sites) == (CHANGED, 3)
    assert followed(simulate(replace(DESIGN, changed_sites=0))).plan.followed_pct == 0
    assert abs(part.saved_kwh - trial.saved_kwh) < part.saved_kwh_ci95


def test_the_command_exits_with_4_on_harm_and_saves_its_page(cli, examples, tmp_path):
    example = examples / "fleet-trial.yaml"
    done = cli("verify", example, "--since", SINCE, "--out", "proof", "--format", "json")
    assert done.exit_code == 4
    assert json.loads(done.stdout)["verification"]["harmed_cells"] == ["S01-1-L800"]
    assert "It did harm" in (tmp_path / "proof/report.html").read_text("utf-8")
    assert "holds no policy" in cli("evaluate", example, "--policy", "proof").stderr
    assert cli("test", example).exit_code == 0
    wrong = 'tests."the trial saves energy and harms one cell".until=2026-03-17'
    assert "2 days are needed" in cli("test", example, "--set", wrong).output


def test_a_trial_whose_truth_is_known(shared):
    result = greenctl.verify(shared / "scenarios/trial.yaml", "2026-03-30").verification
    assert result.saved_kwh == pytest.approx(163.9, rel=0.05)
    assert np.unique([name[:8] for name in result.harmed_cells]).tolist() == ["SYN006-1"]
