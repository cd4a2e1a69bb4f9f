"""Columns beside the load, files for each band, stray rows, and carriers that were off."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.scenario.models.counters import Counters
from greenctl.studies.counters.ingest.export import read_export
from greenctl.studies.counters.ingest.readings import read_counters
from greenctl.studies.counters.ingest.zeros import settle_absences, settle_zeros
from greenctl.support.problems import InputError

FAULTS = Path(__file__).parent / "faults"
COLUMNS = {"time": "time", "cell": "cell", "load": "load"}
FLAT = np.full(48, 0.3)
PAIR = {"b": {"band": "narrow", "radio": "plain", "covered_by": ["a"]}}


def read(path):
    return read_export(greenctl.load(path))


@pytest.mark.parametrize(
    ("key", "header", "written", "expected"),
    [
        ("uplink_load", "UL", [40, 80], [0.4, 0.8]),
        ("uplink_load", "UL", [0.4, 0.8], [0.4, 0.8]),
        ("uplink_load", "UL (%)", [0.4, 0.8], [0.004, 0.008]),
        ("throughput_mbps", "Thp", [0, 20], [np.nan, 20]),
        ("throughput_mbps", "Thp (kbit/s)", [900, 2000], [0.9, 2]),
        ("throughput_mbps", "DRB.UEThpDl", [900, 2000], [0.9, 2]),
        ("throughput_mbps", "thp_MBps", [1, 2], [8, 16]),
        ("availability", "Avail", [95, 100], [0.95, 1]),
        ("availability", "Avail.Dur(s)", [3420, 3600], [0.95, 1]),
        ("saving_modes", "ES", [0, 0.5], [0, 0.5]),
        ("saving_modes", "ES (%)", [0, 50], [0, 0.5]),
        ("saving_modes", "ES time (s)", [0, 90], [0, 0.025]),
        ("saving_modes", "ES (min)", [0, 30], [0, 0.5]),
    ],
)
def test_a_measure_is_read_in_its_own_unit(scenario, table_of, key, header, written, expected):
    text = table_of({"a": FLAT}, **{header: {"a": np.tile(written, 24)}})
    stated = [header] if key == "saving_modes" else header
    values = getattr(read(scenario(text, {"columns": COLUMNS | {key: stated}}))[0], key)
    values = values[header] if key == "saving_modes" else values
    np.testing.assert_allclose(values[0, :2], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("availability", 0, "as `downtime`"),
        ("uplink_load", 250, "uplink_available"),
        ("throughput_mbps", 40_000, "not Mbit/s"),
    ],
)
def test_a_measure_that_is_something_else_is_refused(scenario, table_of, key, value, message):
    text = table_of({"a": FLAT}, x={"a": np.full(48, value)})
    with pytest.raises(InputError, match=message):
        read(scenario(text, {"columns": COLUMNS | {key: "x"}}))


@pytest.mark.parametrize("load_while_off", [np.nan, 0])
def test_no_availability_is_a_shutdown_and_a_part_of_it_no_reading(
    scenario, table_of, load_while_off
):
    load, available = np.full((8, 24), 0.3), np.full((8, 24), 100)
    load[:, :5], available[:, :5], available[:, 5] = load_while_off, 0, 50
    text = table_of({"a": load.ravel()}, up={"a": available.ravel()})
    readings, _ = read(scenario(text, {"columns": COLUMNS | {"availability": "up"}}))
    np.testing.assert_array_equal(readings.already_off[0], available.ravel() == 0)
    np.testing.assert_array_equal(np.isnan(readings.load[0]), available.ravel() < 100)


def test_a_stray_row_is_named_and_left_out(scenario):
    columns = {"time": "Start time", "cell": "Cell", "load": "DL PRB usage (%)"}
    stated = {"file": str(FAULTS / "stray-1970.csv.gz"), "columns": columns, "holdout_days": None}
    readings, inventory = read(scenario("", stated | {"load_unit": "percent"}))
    assert (readings.clock.periods, readings.holdout_start) == (14 * 24, 11 * 24)
    assert "row 1010" in inventory.warnings[0].message


def test_a_later_stray_goes_with_its_cell_but_days_after_a_gap_stay(scenario, table_of):
    text = table_of({"a": np.tile(FLAT, 3)})
    readings, _ = read(scenario(text + "2026-06-19T03:00,ghost,0.1"))
    assert (readings.names, readings.quality.end) == (["a"], "2026-06-07 00:00")
    later = table_of({"a": FLAT[:24]}).replace("06-01", "06-19")
    readings, inventory = read(scenario(text + later))
    assert (readings.quality.end, inventory.warnings) == ("2026-06-20 00:00", [])


def test_daily_means_are_refused(scenario, table_of):
    with pytest.raises(InputError, match="hide the busy hour"):
        read(scenario(table_of({"a": FLAT}, 1440)))


def test_a_file_for_each_band_tells_its_cells_apart(scenario):
    columns = {"time": "Timestamp", "cell": ["Base station", "Sector"], "load": "4G RB utilization"}
    stated = {"file": str(FAULTS / "per-band-nr"), "columns": columns, "load_unit": "percent"}
    readings, inventory = read(scenario("", stated))
    assert len(readings.names) == 12
    assert readings.names[:2] == ["Site A/1/LTE_1800", "Site A/1/NR_2100"]
    np.testing.assert_allclose(readings.load[:2, 0], [0.1215, 0.0376], rtol=1e-6)
    assert [problem.code for problem in inventory.warnings] == ["column-alias", "cells-by-file"]


def test_files_give_their_band_and_may_have_aliases(scenario, write, table_of, daily_loads):
    one, two = daily_loads(2, 2).values()
    write("pm/wide_20260601.csv", table_of({"s": one}))
    write("pm/narrow_20260601.csv", table_of({"s": two}).replace("load", "prb"))
    with pytest.raises(InputError, match="column_aliases"):
        read(scenario("", {"file": "pm"}))
    stated = {"file": "pm", "column_aliases": {"load": "prb"}, "covered_by": {"narrow": "wide"}}
    _, inventory = read(scenario("", stated | {"columns": COLUMNS | {"sector": "cell"}}))
    assert (inventory.cells["s/narrow"].covered_by, inventory.warnings) == (["s/wide"], [])


def test_exports_that_overlap_are_one_set_of_cells(scenario, write, table_of, daily_loads):
    loads = daily_loads(2, 2)
    write("pm/first.csv", table_of(loads))
    loads["c00"][-1] += 0.1
    write("pm/again.csv", table_of(loads))
    assert read(scenario("", {"file": "pm"}))[0].names == ["c00", "c01"]


def test_a_band_whose_file_has_another_unit_is_refused(scenario, write, table_of, daily_loads):
    one, two = daily_loads(2, 2).values()
    write("pm/wide.csv", table_of({"s": one * 100}))
    write("pm/narrow.csv", table_of({"s": two}))
    with pytest.raises(InputError, match="a fraction"):
        read(scenario("", {"file": "pm", "load_unit": "percent"}))


def without_blank_rows(text):
    return "\n".join(line for line in text.splitlines() if not line.endswith(","))


@pytest.mark.parametrize("form", ["blank", "zero", "no row"])
def test_an_export_that_fills_with_a_plans_shutdowns_shows_them(scenario, table_of, form):
    off = np.zeros((30, 24), dtype=bool)
    for day in range(10, 30):
        off[day, day % 3 : 4 + day % 4] = True
    off[[19, 20, 26, 27]] = True
    load = np.where(off, 0 if form == "zero" else np.nan, 0.2).ravel()
    text = table_of({"a": np.full(len(load), 0.3), "b": load})
    text = without_blank_rows(text) if form == "no row" else text
    readings, _ = read(scenario(text, {"blank": "off", "holdout_days": 7}, cells=PAIR))
    np.testing.assert_array_equal(readings.already_off, [off.ravel() & False, off.ravel()])


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    blank=st.sampled_from(["off", "unknown"]),
    zero=st.sampled_from([None, "off", "unknown", "idle"]),
    cut=st.integers(4 * 24, 8 * 24 - 2),
)
def test_no_period_is_classed_by_later_data(tmp_path_factory, seed, blank, zero, cut):
    rng = np.random.default_rng(seed)
    time = np.datetime_as_string(np.datetime64("2026-06-01T00:00") + np.arange(8 * 24) * 60)

    def with_gaps():
        texts = np.full((3, 8, 24), "0.2", dtype=object)
        for _ in range(5):
            day, hour = rng.integers(8), rng.integers(24)
            cells = np.s_[:] if rng.random() < 0.3 else rng.integers(3)
            days, hours = (
                np.s_[day : day + rng.integers(1, 8)],
                np.s_[hour : hour + rng.integers(1, 9)],
            )
            texts[cells, days, np.s_[:] if rng.random() < 0.2 else hours] = rng.choice(
                ["0", "", "-"]
            )
        texts[:, 0, :2] = texts[:, -1, -1] = "0.2"
        return texts.reshape(3, -1)

    def classed(texts):
        path = tmp_path_factory.mktemp("gaps") / "load.csv"
        rows = (f"{time[p]},c{c},{text}" for (c, p), text in np.ndenumerate(texts) if text != "-")
        path.write_text("\n".join(["time,cell,load", *rows]))
        counters = Counters(file=path, columns=COLUMNS, blank=blank, zero=zero, holdout_days=4)
        readings = settle_zeros(read_counters(counters), counters, np.array([True, True, False]))
        readings = settle_absences(readings, counters, np.array([False, True, False]))
        return replace(
            readings, load=readings.load[:, :cut], already_off=readings.already_off[:, :cut]
        )

    texts = with_gaps()
    one, other = classed(texts), classed(np.hstack([texts[:, :cut], with_gaps()[:, cut:]]))
    np.testing.assert_array_equal(one.load, other.load)
    np.testing.assert_array_equal(one.already_off, other.already_off)
