"""The exact plans against every possible plan of a small sector."""

from itertools import groupby, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.counters.planning.fleet import compile_fleet
from greenctl.studies.counters.planning.foresight import best_plan
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.offload import Need
from greenctl.studies.counters.planning.slots import Slots
from greenctl.studies.counters.planning.standing import standing_plan

CELLS = {
    "a": {"band": "wide", "radio": "rru", "layers": 2, "sleep_table": "half"},
    "b": {"band": "narrow", "radio": "rru", "covered_by": ["a"]},
    "c": {"band": "wide", "radio": "plain", "covered_by": ["a", "b"]},
}
STEPS = (range(4), (OFF, 0), (OFF, 0))


def watts(load, a, b, c):
    """Return the sector's power in these steps, or infinity if its traffic does not fit."""
    from_c = load[2] * (c == OFF) * (1 if b == OFF else 2 / 3)
    on_a, on_b = load[0] + from_c + load[1] * (b == OFF) / 2, load[1] + from_c
    if on_a > 0.8 * (a + 1) / 4 or (b != OFF and on_b > 0.8):
        return np.inf
    return (
        (125 + 25 * a + 300 * on_a)
        + (20 if b == OFF else 200 + 300 * on_b)
        + (10 if c == OFF else 150 + 150 * load[2])
    )


def check_against_all(plan_for, is_allowed, periods):
    days = [
        np.array([day for day in product(steps, repeat=periods) if is_allowed(day, steps[-1])])
        for steps in STEPS
    ]

    @settings(max_examples=25)
    @given(st.integers(0, 2**32))
    def check(seed):
        rng = np.random.default_rng(seed)
        load = (0.79 * rng.beta(0.8, 1.8, (3, periods))).astype(np.float32)
        weights, never = rng.uniform(0.2, 2, periods), np.zeros(load.shape, dtype=bool)
        costs = np.empty((periods, 4, 2, 2))
        for period, steps in product(range(periods), product(*STEPS)):
            costs[period, *steps] = weights[period] * watts(load[:, period].tolist(), *steps)
        least = sum(costs[p][np.ix_(*(day[:, p] for day in days))] for p in range(periods)).min()
        plan = plan_for(Need.of(load, None, never, never), weights)
        assert all(map(is_allowed, map(tuple, plan.tolist()), (3, 0, 0)))
        assert costs[np.arange(periods), *plan].sum() == pytest.approx(least, rel=1e-6)

    check()


@pytest.fixture
def sector(scenario):
    def make(**stated):
        loads = {name: np.full(48, 0.1) for name in CELLS}
        return compile_fleet(greenctl.load(scenario(loads, stated, cells=CELLS)))

    return make


@pytest.mark.parametrize("dwell", [1, 2, 3])
def test_foresight_is_the_best_plan_that_keeps_the_dwell_time(sector, dwell):
    def keeps_dwell(steps, top):
        runs = [(step, len([*run])) for step, run in groupby((top,) * dwell + steps)]
        return all(held >= dwell or b > a for (a, held), (b, _) in pairwise(runs))

    fleet = sector(min_dwell_min=60 * dwell)
    check_against_all(lambda need, weights: best_plan(fleet, need, weights), keeps_dwell, 5)


@pytest.mark.parametrize(("most", "shortest"), [(1, 1), (1, 3), (2, 1), (2, 2)])
def test_a_standing_plan_is_the_best_that_a_scheduler_takes(sector, most, shortest):
    def fits_scheduler(steps, top):
        peak = steps.index(max(steps))
        day = steps[peak:] + steps[:peak]
        windows = [len([*run]) for step, run in groupby(day) if step < day[0]]
        return len(set(day)) <= 2 and len(windows) <= most and min(windows, default=6) >= shortest

    fleet, slots = sector(windows={"max_count": most, "min_length_h": 4 * shortest}), Slots(6, 0)
    check_against_all(lambda *day: standing_plan(fleet, slots, *day), fits_scheduler, 6)


def test_a_window_goes_where_energy_is_dear_if_cost_is_minimized(scenario, tmp_path):
    def window(minimize):
        day = np.full(24, 0.7)
        day[1:7] = day[12:16] = 0.05
        loads = dict.fromkeys("ab", np.tile(day, 12))
        cells = {"a": {"band": "wide", "radio": "plain"}, "b": CELLS["b"]}
        tariff = {"price_per_kwh": {"00:00-08:00": 0.1, "08:00-24:00": 0.3}}
        path = scenario(loads, {"minimize": minimize}, cells=cells, tariff=tariff)
        greenctl.optimize(path, out=tmp_path / minimize)
        return (tmp_path / minimize / "windows.csv").read_text().splitlines()[1].split(",")[2]

    assert window("energy") < "08:00" < window("cost")
