"""Energy tables with several meters at a station, and with units in their values."""

import numpy as np
import pytest

import greenctl
from greenctl.studies.counters.calibration.meters import read_meters
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.support.problems import InputError

WATTS = 300 + 20 * (np.arange(48) % 5)


@pytest.fixture
def power_of(scenario, write):
    def read(row, unit="kwh", **columns):
        times = (f"2026-06-0{1 + hour // 24} {hour % 24}:00" for hour in range(48))
        rows = (row(time, watts) for time, watts in zip(times, WATTS, strict=True))
        write("energy.csv", "\n".join(["time,site,board,energy", *rows]))
        columns |= {"time": "time", "station": "site", "energy": "energy"}
        energy = {"file": "energy.csv", "columns": columns, "unit": unit}
        loaded = greenctl.load(scenario({"a": np.full(48, 0.3)}, measured_energy=energy))
        return read_meters(compile_fleet(loaded), loaded.measured_energy).power[0]

    return read


@pytest.mark.parametrize(
    ("unit", "written"),
    [
        ("kwh", lambda w: f"{w / 1000} kWh"),
        ("wh", lambda w: f"{w / 1000}KWH" if w > 340 else f"{w} Wh" if w > 300 else w),
        ("w", lambda w: f"{w / 1000} kW"),
    ],
)
def test_a_values_own_unit_is_converted(power_of, unit, written):
    np.testing.assert_allclose(power_of(lambda t, w: f"{t},a,1,{written(w)}", unit), WATTS)


def test_power_is_not_taken_for_energy(power_of):
    with pytest.raises(InputError, match="`300 W` cannot be converted to `unit: kwh`"):
        power_of(lambda t, w: f"{t},a,1,{w} W")


def test_mean_kilowatts_are_not_taken_for_a_quarter_hours_energy(power_of):
    def row(time, watts):
        return "\n".join(f"{time[:-2]}{minute:02},a,1,{watts / 1000}" for minute in (0, 15, 30, 45))

    np.testing.assert_allclose(power_of(row, "kw"), WATTS)
    with pytest.raises(InputError, match="state `unit: kw`"):
        power_of(row, "kwh")


def test_a_stations_meters_are_added_up(power_of):
    def row(time, watts):
        return f"{time},a,RRU,{watts - 100}\n{time},a,BBU,{'' if watts == 380 else 100}"

    expected = np.where(WATTS == 380, np.nan, WATTS)
    np.testing.assert_allclose(power_of(row, "wh", meter="board"), expected)
    with pytest.raises(InputError, match=r"`columns\.meter`"):
        power_of(row, "wh")
