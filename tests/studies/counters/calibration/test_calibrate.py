import json
import re

import numpy as np
import pytest

import greenctl
from greenctl.support.problems import InputError

TRUE = {"rru": (620, 260), "plain": (240, 90)}
COLUMNS = {"time": "time", "cell": "cell", "load": "load", "station": "station"}


@pytest.fixture
def metered(scenario, daily_loads, table_of, write):
    """Writes stations with these radios, metered by the hour. Mode `dtx` saves 40 W."""

    def make(stations, unit="wh", per_day=24, steady=False, nights_off=False, spoil=None, since=0):
        rng = np.random.default_rng(0)
        series = iter(daily_loads(sum(map(len, stations)), 6, per_day).values())
        loads, modes, site_of, cells, energy = {}, {}, {}, {}, {}
        night = np.arange(6 * per_day) % per_day < per_day // 4
        night[: since * per_day] = False
        for number, radios in enumerate(stations):
            watts = 120 + rng.normal(0, 3)
            for place, radio in enumerate(radios):
                name, (active, idle) = f"s{number}-{place}", TRUE[radio]
                load = next(series) * 0 + 0.3 if steady else next(series)
                modes[name] = rng.random(len(load)).round(2)
                off = night & nights_off & (place > 0) & (number % 2 == 0)
                watts = watts + np.where(off, 30, idle + load * (active - idle) - 40 * modes[name])
                loads[name], site_of[name] = np.where(off, np.nan, load), f"s{number}"
                cells[name] = {"band": "wide", "radio": radio}
            hourly = watts.reshape(6 * 24, -1).mean(axis=1) * rng.normal(1, 0.005, 6 * 24)
            energy[f"s{number}"] = hourly / {"kwh": 1000, "relative": 37}.get(unit, 1)
        if spoil:
            spoil(energy)
        write("energy.csv", table_of(energy, owner="station"))
        export = table_of(loads, 1440 // per_day, station=site_of, dtx=modes)
        counters = {"columns": COLUMNS | {"saving_modes": ["dtx"]}, "blank": "off"}
        columns = {"time": "time", "station": "station", "energy": "load"}
        measured = {"file": "energy.csv", "columns": columns, "unit": unit}
        return scenario(export, counters, cells=cells, measured_energy=measured)

    return make


MIXED = [["rru"], ["rru", "rru"], ["rru", "plain"], ["plain"] * 3] * 3


def fitted(path):
    return greenctl.calibrate(path).calibration


@pytest.mark.parametrize(("unit", "per_day"), [("wh", 24), ("kwh", 96), ("w", 24)])
def test_known_figures_are_recovered(metered, unit, per_day):
    result = fitted(metered(MIXED, unit, per_day, nights_off=True))
    for name, figures in TRUE.items():
        radio = result.radios[name]
        assert (radio.active_w.fitted, radio.idle_w.fitted) == pytest.approx(figures, rel=0.03)
        assert radio.saving_modes_w["dtx"].fitted == pytest.approx(-40, abs=3)
    assert result.radios["plain"].off_w.fitted == pytest.approx(30, abs=5)
    assert result.radios["rru"].off_w.undetermined == "no carrier was off"
    assert result.station_overhead_w.fitted == pytest.approx(120, abs=8)
    assert result.error_pct < 0.6


def test_warm_days_are_not_taken_for_a_smaller_saving(metered):
    def warm_up(energy):
        for readings in energy.values():
            readings[3 * 24 :] *= 1.1

    radio = fitted(metered(MIXED, nights_off=True, since=3, spoil=warm_up)).radios["plain"]
    assert radio.idle_w.fitted - radio.off_w.fitted == pytest.approx(1.1 * (90 - 30), abs=10)


def test_relative_energy_gives_ratios(metered):
    radios = fitted(metered(MIXED, "relative")).radios
    assert radios["rru"].active_w.fitted == pytest.approx(500)
    assert radios["plain"].idle_w.fitted == pytest.approx(90 * 500 / 620, rel=0.04)


def test_what_the_data_cannot_tell_apart_is_left_open(metered):
    steady = fitted(metered(MIXED, steady=True)).radios["rru"]
    assert (steady.active_w.fitted, steady.idle_w.fitted) == (None, None)
    paired = fitted(metered([["rru", "plain"]] * 6))
    assert "cannot tell it from other figures" in paired.radios["rru"].idle_w.undetermined
    alike = fitted(metered([["rru"] * 3] * 6))
    assert "include it" in alike.station_overhead_w.undetermined
    assert alike.radios["rru"].idle_w.fitted == pytest.approx(260 + 120 / 3, rel=0.02)


def test_the_held_out_days_count_in_the_error_and_not_in_the_fit(metered):
    def double_the_last_day(energy):
        for readings in energy.values():
            readings[-24:] *= 2

    clean, spoiled = fitted(metered(MIXED)), fitted(metered(MIXED, spoil=double_the_last_day))
    assert spoiled.radios == clean.radios
    assert spoiled.error_pct == pytest.approx(50, abs=0.5)


def test_the_written_figures_can_be_extended(cli, metered, write):
    result = cli("calibrate", metered(MIXED), "--out", "fit", "--format", "json")
    idle_w = json.loads(result.stdout)["calibration"]["radios"]["rru"]["idle_w"]["fitted"]
    radio = greenctl.load(write("new.yaml", "extends: [fleet.yaml, fit/calibrated.yaml]")).radios[
        "rru"
    ]
    assert (radio.idle_w, radio.muted_w) == (pytest.approx(idle_w, abs=0.1), 100)
    assert "error on the held-out days" in cli("calibrate", "new.yaml").stdout


def test_energy_of_other_stations_is_refused(metered):
    def rename(energy):
        energy["x"] = energy.pop("s0")

    with pytest.raises(InputError, match="none of the stations `x`"):
        fitted(metered([["rru"]], spoil=rename))


def test_the_case_of_a_stations_name_does_not_count(metered):
    def shout(energy):
        energy["S0"] = energy.pop("s0")

    assert fitted(metered(MIXED, spoil=shout)).stations == len(MIXED)


def running_total(lead):
    def spoil(energy):
        for name, readings in energy.items():
            total = 5e9 + np.cumsum(readings) - lead * readings
            total[70:] -= total[70]  # The meter is replaced.
            energy[name] = total

    return spoil


@pytest.mark.parametrize(("read", "lead"), [("at_start", 1), ("at_end", 0)])
def test_a_running_total_must_be_stated_and_then_gives_the_same_figures(metered, read, lead):
    stated = {"measured_energy.cumulative": read}
    clean = fitted(metered(MIXED)).radios["rru"]
    with pytest.raises(InputError, match="no running total"):
        greenctl.calibrate(metered(MIXED), set=stated)
    path = metered(MIXED, spoil=running_total(lead))
    with pytest.raises(InputError, match=r"(?s)meter's running total.*cumulative: at_start"):
        fitted(path)
    radio = greenctl.calibrate(path, set=stated).calibration.radios["rru"]
    assert radio.active_w.fitted == pytest.approx(clean.active_w.fitted, rel=0.002)
    assert radio.idle_w.fitted == pytest.approx(clean.idle_w.fitted, rel=0.002)


@pytest.mark.parametrize(("true", "stated"), [("kwh", "wh"), ("kwh", "w"), ("wh", "kwh")])
def test_a_wrong_unit_is_refused(metered, true, stated):
    with pytest.raises(InputError, match=f"(?s)radios are stated at.*state `unit: {true}`"):
        greenctl.calibrate(metered(MIXED, true), set={"measured_energy.unit": stated})


def test_a_station_with_a_unit_of_its_own_is_refused(metered):
    def in_kwh(energy):
        energy["s4"] /= 1000

    with pytest.raises(InputError, match=r"`s4` draws 0\.\d W"):
        fitted(metered(MIXED, spoil=in_kwh))


def test_a_fit_of_nothing_fails_and_says_what_would_help(cli, metered, tmp_path):
    result = cli("calibrate", metered([["rru", "plain"]] * 6), "--out", "fit")
    assert result.exit_code == 1
    assert "no radio's figures could be fitted" in result.stdout
    assert "Stated (W)" in result.stdout
    assert "another mix of radios" in result.stderr
    assert not (tmp_path / "fit").exists()


def test_real_energy(shared):
    assert fitted(shared / "scenarios/fleet-calibration.yaml").error_pct <= 6


def test_an_overhead_that_hides_in_idle_power_is_not_saved(metered, tmp_path):
    path = metered([["rru", "rru"]] * 6)
    result = greenctl.calibrate(path, out=tmp_path / "fit").calibration
    assert result.station_overhead_w.fitted is None
    both = tmp_path / "both.yaml"
    both.write_text("extends: [fleet.yaml, fit/calibrated.yaml]")
    radio = greenctl.load(both).radios["rru"]
    assert radio.idle_w == pytest.approx(260 + 120 / 2, rel=0.03)
    assert (radio.idle_w - radio.muted_w, radio.idle_w - radio.off_w) == pytest.approx(
        (100, 180), abs=0.2
    )


def test_energy_of_other_days_stops_only_the_calibration(metered, tmp_path):
    path, energy = metered(MIXED), tmp_path / "energy.csv"
    energy.write_text(energy.read_text().replace("2026-06", "2026-05"))
    assert greenctl.evaluate(path, "foresight").held_out.scored_periods == 24 * 24
    with pytest.raises(InputError, match="when there are no counters"):
        greenctl.calibrate(path)


@pytest.mark.parametrize(("lag", "side"), [(1, "earlier"), (-1, "later"), (0, None)])
def test_a_meter_out_of_step_is_brought_into_step(metered, lag, side):
    def spoil(energy):
        energy |= {name: np.roll(values, lag) for name, values in energy.items()}

    result = fitted(metered(MIXED, spoil=spoil))
    radio = result.radios["rru"]
    assert (radio.active_w.fitted, radio.idle_w.fitted) == pytest.approx(TRUE["rru"], rel=0.03)
    assert re.findall(r"one period (\w+)", " ".join(result.notes)) == [side] * bool(side)


def test_cooling_that_peaks_at_another_hour_is_no_other_clock(metered):
    def cool(energy):
        for readings in energy.values():
            readings += 300 + 300 * np.sin(2 * np.pi * np.arange(len(readings)) / 24)

    assert " h " not in " ".join(fitted(metered(MIXED, spoil=cool)).notes)


def test_energy_without_a_unit_never_becomes_kwh_or_money(metered, write, tmp_path):
    greenctl.calibrate(metered(MIXED, "relative"), out=tmp_path / "fit")
    both = write("both.yaml", "extends: [fleet.yaml, fit/calibrated.yaml]")
    report = greenctl.evaluate(both, "foresight", set={"tariff.price_per_kwh": 0.2})
    assert (report.energy.kwh_per_year, report.energy.cost_per_year) == (None, None)
    assert (report.backtest.saved_kwh, report.backtest.saved_cost) == (None, None)


@pytest.mark.parametrize(
    ("true", "left_open"), [((900, 0), "idle_w"), ((240, 30), "off_w"), ((200, 220), "active_w")]
)
def test_only_physical_radios_are_saved(metered, write, monkeypatch, tmp_path, true, left_open):
    monkeypatch.setitem(TRUE, "plain", true)
    result = greenctl.calibrate(metered(MIXED, nights_off=True), out=tmp_path / "fit").calibration
    assert getattr(result.radios["plain"], left_open).fitted is None
    radios = greenctl.load(write("both.yaml", "extends: [fleet.yaml, fit/calibrated.yaml]")).radios
    assert all(radio.active_w > radio.idle_w > radio.off_w > 0 for radio in radios.values())


def test_the_error_of_what_is_saved_comes_first(cli, metered):
    path = metered(MIXED)
    result, lines = fitted(path), cli("calibrate", path).stdout.splitlines()
    # The saving mode's 40 W, which no plan uses, is then an error.
    assert result.saved_error_pct > 4 * result.error_pct
    assert f"{result.saved_error_pct:.1f}% error" in lines[0]
    assert len(lines) <= 24
