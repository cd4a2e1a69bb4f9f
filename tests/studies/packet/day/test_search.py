"""The search on coupled loads, against brute force and against its own limits."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenctl.studies.packet.day.coupled.state import OFF, POWER, Prices
from greenctl.studies.packet.day.day_search import search_day
from greenctl.studies.packet.day.planner import Planner
from greenctl.studies.packet.day.switching import SwitchingLimits, stretches, switches
from greenctl.studies.packet.network.loads import estimate_loads
from tests.studies.packet.day.days import TABLE, budgets_of, power_w, town

FREE = {"max_switches": 24, "min_off_h": 0}
MUTED = {"aau": {"muted_w": 150}}


def searched(planner, check=None):
    return search_day(planner.model, budgets_of(planner), planner.switching, planner.seed, check)


def brute_force_w(planner, budget):
    model = planner.model
    choices = product(*(np.flatnonzero(row) for row in model.steps.is_allowed))
    totals = (model.solve(budget.share, np.array(steps)) for steps in choices)
    return min(each[POWER] for each in totals if budget.is_kept(each))


@pytest.mark.parametrize(("sites", "seed", "profile"), [(4, 0, [20, 60, 100]), (6, 1, [50])])
def test_the_search_is_within_two_percent_of_brute_force(sites, seed, profile):
    planner = Planner(town(sites, seed, day={"profile": profile, **FREE}))
    best_w = np.array([brute_force_w(planner, budget) for budget in budgets_of(planner)])
    found_w = power_w(planner, searched(planner))
    assert (best_w < 0.9 * power_w(planner, planner.all_on)).all()
    assert (best_w <= found_w).all() and (found_w <= 1.02 * best_w).all()


def test_lower_states_are_held_where_no_cell_may_go_off():
    cells = {f"mid{site}": {"sleep_table": "t"} for site in range(2)}
    day = {"never_off": ["*"], "profile": [10, 100]}
    planner = Planner(
        town(cells=cells, sleep_tables={"t": TABLE}, day=day, radios=MUTED, gap_ms=600)
    )
    plan = searched(planner)
    assert (plan != OFF).all() and plan[0].sum() < plan[1].sum()
    best_w = [brute_force_w(planner, budget) for budget in budgets_of(planner)]
    assert power_w(planner, plan) == pytest.approx(best_w, rel=0.02)


@pytest.mark.parametrize(
    ("section", "key", "loose_to_tight"),
    [
        ("qos", "min_throughput_mbps", [2, 30, 80]),
        ("qos", "max_coverage_loss_pct", [20, 2, 0]),
        ("qos", "max_throughput_loss_pct", [70, 30, 5]),
        ("day", "max_switches", [8, 2, 0]),
        ("day", "min_off_h", [0, 12, 24]),
    ],
)
def test_a_tighter_limit_never_saves_more(section, key, loose_to_tight):
    planners = [Planner(town(3, **{section: {key: value}})) for value in loose_to_tight]
    energy = [power_w(planner, searched(planner)).sum() for planner in planners]
    assert energy == sorted(energy) and energy[0] < energy[-1]


def test_a_larger_network_keeps_every_limit_in_every_period():
    day = {"profile": [20, 15, 70, 30, 100, 35, 90, 50], "max_switches": 2, "min_off_h": 6}
    planner = Planner(town(10, day=day | {"never_off": ["low1", "s2"]}))
    plan, names = searched(planner), planner.networks.steps.cells
    for budget, steps in zip(budgets_of(planner), plan, strict=True):
        assert budget.is_kept(planner.model.solve(budget.share, steps))
    off = plan == OFF
    assert switches(off).max() == 2
    assert all(len(w) >= 2 for cell in off.T for w in stretches(cell) if cell[w[0]])
    assert not off[:, [names.index(name) for name in ("low1", "low2", "mid2")]].any()
    assert power_w(planner, plan).sum() < 0.8 * power_w(planner, planner.all_on).sum()


def test_a_cell_without_ssbs_keeps_the_cell_that_sends_them_on():
    cells = {"mid0": {"ssb": False}, "mid1": {"ssb": False, "covered_by": ["low2"]}}
    steps = Planner(town(3, cells=cells)).networks.steps
    assert np.array(steps.cells)[~steps.can_go_off].tolist() == ["low0", "low2"]


def test_a_plan_that_fails_its_check_is_not_returned():
    planner = Planner(town(3))
    metrics = len(budgets_of(planner)[0].limit)
    plan = searched(planner, lambda share, steps: np.full(metrics, 2.0 * (steps == OFF).any()))
    assert (searched(planner) == OFF).any() and (plan == planner.all_on).all()


def test_a_shared_radio_unit_saves_only_when_all_its_carriers_are_off():
    cells = {f"{layer}{n}": {"radio_unit": f"u{n}"} for layer in ("low", "mid") for n in range(2)}
    planner = Planner(town(cells=cells, day={"profile": [5]}, qos={"max_coverage_loss_pct": 30}))
    model, share = planner.model, np.zeros(1)
    by_plan = {(1, 1, 1, 1): 1200, (1, 0, 1, 1): 1200, (0, 0, 1, 1): 750}
    for steps, expected_w in by_plan.items():
        assert model.solve(share, np.array(steps))[POWER] == pytest.approx(expected_w)
    assert power_w(planner, searched(planner)) < 850


def test_the_cheaper_window_gives_way_and_nothing_goes_off_at_a_negative_price():
    off = np.array([[1], [1], [0], [1], [0], [1]], dtype=bool)
    by_price = SwitchingLimits(1, 1, np.array([1, 1, 1, 5, 1, 1.0]))
    assert by_price.trimmed(off).ravel().tolist() == [0, 0, 0, 1, 0, 0]
    assert SwitchingLimits(1, 1, np.ones(6)).trimmed(off).ravel().tolist() == [1, 1, 0, 0, 0, 1]
    tariff = {"price_per_kwh": {"00:00-04:00": -0.01, "04:00-24:00": 0.2}}
    planner = Planner(town(tariff=tariff, day={"minimize": "cost"}))
    assert (searched(planner) == OFF).any(axis=1).tolist()[:2] == [False, True]


@settings(max_examples=60)
@given(st.lists(st.booleans(), min_size=1, max_size=24), st.integers(0, 3), st.integers(0, 5))
def test_trimming_only_brings_cells_back_and_keeps_both_limits(pattern, windows, least):
    off, limits = np.array(pattern)[:, None], SwitchingLimits(windows, least, np.ones(len(pattern)))
    kept = limits.trimmed(off)
    assert (kept <= off).all() and switches(kept) <= 2 * windows
    assert kept.all() or all(len(w) >= least for w in stretches(kept[:, 0]) if kept[w[0]])
    assert (limits.trimmed(kept) == kept).all()


def test_the_model_agrees_with_the_networks_own_estimate():
    planner = Planner(town(3, ue_groups={"street": {"count": 3000}}, gap_ms=60_000))
    steps = np.array([1, 0, 1, 0, 1, 0])
    planner.model.solve(np.ones(1), steps)
    expected = estimate_loads(planner.networks.initial(np.ones(1), steps).network).load
    assert planner.model.arrays.cells["load"][:-1] == pytest.approx(expected, rel=0.12)


def test_trials_that_are_undone_leave_no_trace():
    planner = Planner(town(4))
    model, steps = planner.model, np.array([1, 0, 1, 1, 0, 1, 1, 1])
    model.solve(np.ones(1), steps)
    cells, histograms = model.arrays.cells, model.arrays.histograms
    load, counted, nothing = cells["load"].copy(), histograms.copy(), 0 * model.arrays.totals
    dear_w = 1e9 * (np.arange(2) != steps[:, None])
    prices = Prices(nothing, nothing, nothing, 1.0, 0.0, 1.0)
    assert (model.sweep(prices, np.random.default_rng(0), dear_w) == steps).all()
    assert cells["load"] == pytest.approx(load, abs=1e-9)
    assert histograms == pytest.approx(counted, abs=1e-9)
