import numpy as np
import polars as pl
import pytest

from greenctl.scenario.yaml_files import dump

BASE = {
    "radios": {
        "rru": {"active_w": 500, "idle_w": 200, "muted_w": 100, "off_w": 20},
        "plain": {"active_w": 300, "idle_w": 150, "off_w": 10},
    },
    "bands": {
        "wide": {"bandwidth_mhz": 20, "scs_khz": 15, "rbs": 100},
        "narrow": {"bandwidth_mhz": 10, "scs_khz": 15, "rbs": 50},
    },
    "sleep_tables": {"half": {"period_slots": 2, "states": [{"dl_slots": n} for n in range(3)]}},
    "qos": {"max_load_pct": 80},
}
COUNTERS = {
    "file": "load.csv",
    "columns": {"time": "time", "cell": "cell", "load": "load"},
    "holdout_days": 1,
    "cell": {"band": "wide", "radio": "rru", "layers": 2, "sleep_table": "half"},
}


@pytest.fixture
def table_of():
    """Makes CSV from a series for each cell, with one value a period from 1 June."""

    def make(series, step_min=60, owner="cell", **more):
        frames = []
        for name, values in series.items():
            steps = np.arange(len(values)) * np.timedelta64(step_min, "m")
            columns = {"load": values} | {key: by_cell[name] for key, by_cell in more.items()}
            time = np.datetime_as_string(np.datetime64("2026-06-01T00:00") + steps)
            frames.append(pl.DataFrame({"time": time, owner: name} | columns))
        return pl.concat(frames, how="vertical_relaxed").fill_nan(None).write_csv()

    return make


@pytest.fixture
def scenario(write, table_of):
    """Writes a scenario whose cells have four steps, of 125, 150, 175 and 200 W before load."""

    def make(export, counters=(), **sections):
        write("load.csv", export if isinstance(export, str) else table_of(export))
        return write("fleet.yaml", dump(BASE | {"counters": COUNTERS | dict(counters)} | sections))

    return make


@pytest.fixture
def daily_loads():
    def make(cells, days, per_day=24, seed=0):
        rng = np.random.default_rng(seed)
        wave = 0.3 - 0.25 * np.cos(2 * np.pi * np.arange(days * per_day) / per_day)
        noise = rng.lognormal(0, 0.12, (cells, len(wave)))
        load = (wave * rng.uniform(0.4, 1.3, (cells, 1)) * noise).clip(0, 1).round(4)
        return {f"c{number:02}": row for number, row in enumerate(load)}

    return make
