"""Over generated fleets: what is written is what was judged, and what results rest on."""

import csv
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl

DAYS, HELD_OUT = 14, 7
RBS = {"wide": 100, "narrow": 50}
PLAIN = {"band": "wide", "radio": "plain"}
PLAN_FILES = ("windows.csv", "schedule.csv", "thresholds.csv")


def generated(seed, daily_loads):
    """Return cells, their loads and the settings. Later days are noisier, so some are short."""
    rng, cells = np.random.default_rng(seed), {}
    for sector in range(4):
        covers = [f"s{sector}-{n}" for n in range(rng.integers(1, 3))]
        for place in range(len(covers) + rng.integers(1, 3)):
            cell = {"band": str(rng.choice(list(RBS))), "radio": "rru", "layers": 2}
            cell |= {"sleep_table": "half"} if rng.random() < 0.6 else {}
            cells[f"s{sector}-{place}"] = cell | {"covered_by": covers * (place >= len(covers))}
    loads = np.array(list(daily_loads(len(cells), DAYS, seed=seed).values()))
    loads[:, -24 * HELD_OUT :] *= rng.lognormal(0, 0.3, (len(cells), 24 * HELD_OUT))
    windows = {"max_count": int(rng.integers(1, 3)), "min_length_h": int(rng.integers(2, 6))}
    stated = {"holdout_days": HELD_OUT, "windows": windows, "protected_hours": "20:00-21:00"}
    return cells, dict(zip(cells, loads.clip(0.001, 1).round(4), strict=True)), stated


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def is_within(hour, start, end):
    first, stop = int(start[:2]), int(end[:2])
    return first <= hour % 24 < stop if first < stop else not stop <= hour % 24 < first


def carried(cells, loads, hour, capacity):
    """Return each cell's load once the carriers that are off have handed theirs over."""
    total = {name: loads[name][hour] * bool(capacity[name]) for name in cells}
    for name, cell in cells.items():
        covers = [] if capacity[name] else [c for c in cell["covered_by"] if capacity[c]]
        for cover in covers:
            room = sum(RBS[cells[c]["band"]] for c in covers)
            total[cover] += loads[name][hour] * RBS[cell["band"]] / room
    return total


def replay(cells, loads, capacity_by_hour):
    """Return the saved kWh and the shortfall in %."""
    saved_wh, short, affected = 0, 0, set()
    for hour, capacity in capacity_by_hour.items():
        for name, load in carried(cells, loads, hour, capacity).items():
            share, own = capacity[name], loads[name][hour]
            watts = 100 + 100 * share + 300 * min(load, share) if share else 20
            saved_wh += 200 + 300 * own - watts
            short += (share < 1 or load > own) and load > 0.8 * share + 1e-6
            affected |= {name} if share < 1 else set()
            affected |= set() if share else set(cells[name]["covered_by"])
    return saved_wh / 1000, 100 * short / (len(affected) * len(capacity_by_hour))


def by_windows(cells, rows):
    by_hour = {hour: dict.fromkeys(cells, 1) for hour in range(24 * (DAYS - HELD_OUT), 24 * DAYS)}
    for hour, capacity in by_hour.items():
        days = "weekend" if hour // 24 % 7 >= 5 else "working"
        for row in rows:
            if row["days"] == days and is_within(hour, row["from"], row["until"]):
                capacity[row["cell"]] = float(row["capacity_pct"]) / 100
    return by_hour


def by_thresholds(cells, loads, rows):
    start, capacity, by_hour = 24 * (DAYS - HELD_OUT), dict.fromkeys(cells, 1), {}
    for hour in range(start - 23, 24 * DAYS):
        seen = {n: round(100 * v, 4) for n, v in carried(cells, loads, hour - 1, capacity).items()}
        before, capacity = capacity, dict.fromkeys(cells, 1)
        for row in (row for row in rows if row["activation_pct"]):
            name, covers = row["cell"], row["covered_by"].split(";")
            watched = max(seen[c] for c in covers) if row["covered_by"] else seen[name]
            if before[name] < 1:
                saves = watched <= int(row["covering_deactivation_pct"] or row["deactivation_pct"])
            else:
                saves = seen[name] < int(row["activation_pct"])
                saves &= watched < int(row["covering_activation_pct"] or 1000)
            if saves and not is_within(hour, *row["protected_hours"].split("-")):
                capacity[name] = float(row["capacity_pct"]) / 100
        by_hour |= {hour: capacity} if hour >= start else {}
    return by_hour


def test_replaying_the_files_gives_the_reported_figures(scenario, daily_loads, tmp_path):
    folders, shortfalls = (tmp_path / str(number) for number in count()), []

    @settings(max_examples=5)
    @given(st.integers(0, 2**32))
    def check(seed):
        (cells, loads, stated), out = generated(seed, daily_loads), next(folders)
        report = greenctl.optimize(scenario(loads, stated, cells=cells), out=out)
        windows = rows_of(out / "windows.csv")
        for judged, capacity in (
            (report, by_windows(cells, windows)),
            (
                report.baselines["tuned-threshold"],
                by_thresholds(cells, loads, rows_of(out / "thresholds.csv")),
            ),
        ):
            figures = judged.backtest.saved_kwh, judged.qos.shortfall_pct
            assert replay(cells, loads, capacity) == pytest.approx(figures, rel=1e-4)
            shortfalls.append(judged.qos.shortfall_pct)
        assert not any(is_within(20, row["from"], row["until"]) for row in windows)

    check()
    assert min(max(shortfalls[0::2]), max(shortfalls[1::2])) > 0


def test_cells_that_cannot_sleep_change_no_plan_and_no_verdict(scenario, daily_loads, tmp_path):
    folders = (tmp_path / str(number) for number in count())

    def outcome(cells, loads, stated, names):
        out = next(folders)
        report = greenctl.optimize(scenario(loads, stated, cells=cells), out=out)
        plans = (report.standing, report.day_ahead, report.live, *report.baselines.values())
        files = [[r for r in rows_of(out / file) if r["cell"] in names] for file in PLAN_FILES]
        return files, [(plan.qos.met, plan.qos.shortfall_pct) for plan in plans]

    @settings(max_examples=3)
    @given(st.integers(0, 2**32), st.integers(1, 30))
    def check(seed, added):
        cells, loads, stated = generated(seed, daily_loads)
        others = np.random.default_rng(seed).random((added, 24 * DAYS)).round(3)
        more = {f"s{number % 4}-{number}x": load for number, load in enumerate(others)}
        diluted = outcome(cells | dict.fromkeys(more, PLAIN), loads | more, stated, cells)
        assert diluted == outcome(cells, loads, stated, cells)

    check()


def test_a_newer_export_gets_every_file_and_the_changes(scenario, daily_loads, tmp_path):
    loads, old, new = daily_loads(6, 12), tmp_path / "old", tmp_path / "new"
    greenctl.optimize(scenario({name: load[: 8 * 24] for name, load in loads.items()}), out=old)
    loads["c03"][8 * 24 :] = 0.9
    report = greenctl.evaluate(scenario(loads), old, out=new)
    assert {path.name for path in new.iterdir()} == {p.name for p in old.iterdir()} | {
        "changes.csv"
    }
    dropped = [change for change in report.changes if change.cell == "c03"]
    assert [(bool(change.before), change.now) for change in dropped] == [(True, [])] * 2
    assert len(rows_of(new / "changes.csv")) == len(report.changes)


def test_a_snapshot_follows_the_chosen_form(cli, scenario, daily_loads):
    path = scenario(daily_loads(6, 8))
    assert cli("test", path, "--update", "-j", 1).exit_code == 0
    drifted = cli("test", scenario(daily_loads(6, 8), {"plan": "live"}), "-j", 1)
    assert drifted.exit_code != 0
    assert "under cart" in drifted.output
    assert "under foresight" not in drifted.output


def test_the_range_holds_the_saving_under_other_watts(scenario, daily_loads):
    def report(muted_w, *assumed):
        path = scenario(daily_loads(6, 8), {"assumed": list(assumed)})
        return greenctl.optimize(path, set={"radios.rru.muted_w": muted_w})

    guessed, known = report(100, "watts", "layers"), report(175)
    assert known.assumptions is None
    assert ["watts" in sentence for sentence in guessed.assumptions] == [True, False]
    within = guessed.range.saving_pct
    assert within.low < known.energy.saving_pct < guessed.energy.saving_pct / 3 < within.high


def test_a_saving_mode_is_not_claimed_again_and_is_named_if_it_overloads(
    scenario, daily_loads, table_of
):
    loads, night = daily_loads(4, 12), np.arange(12 * 24) % 24 < 6
    mode = dict.fromkeys(loads, 0.0) | {"c00": 1.0, "c01": night * 1.0}
    loads["c01"][night] = 0.95
    columns = {"time": "time", "cell": "cell", "load": "load", "saving_modes": ["mode"]}
    report = greenctl.optimize(scenario(table_of(loads, mode=mode), {"columns": columns}))
    assert report.cells["c00"].saving_pct == pytest.approx(0, abs=1e-4)
    assert report.cells["c02"].saving_pct > 5
    ((name, harm),) = report.existing.harmful.items()
    assert (name, harm.kind, harm.hours) == ("c01", "saving mode", ["00:00-06:00"])
    assert not report.qos.met
