"""What must hold for any scenario and any policy."""

import math
from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.kernel.arithmetic import log2
from greenctl.studies.packet.kernel.feature_names import FEATURES
from greenctl.studies.packet.kernel.scoring import Scorer
from greenctl.studies.packet.kernel.state import (
    BY_SLOT,
    CHEAPEST,
    IN_LEVEL,
    IN_SSB,
    IN_TRANSITION,
)
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS, USUAL_MARGINS
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.policies.rules import FIXED_RULES
from greenctl.studies.packet.policies.slots import SlotAction, step_slots
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.simulation import initial_state
from greenctl.studies.packet.simulation.floor import floor_power_w
from greenctl.studies.packet.simulation.measure import RunLength, measure
from tests.studies.packet.networks import load, one_cell, setups
from tests.studies.packet.reference import Reference

seeds = st.integers(0, 1000)
KINDS = (*FIXED_RULES, "just-in-time", "priced", "any-network", "any-network")


def just_in_time(setup, margins):
    rule = setup.fixed_policy("wake-on-arrival").with_settings(max_wait_s=math.inf)
    return replace(rule, margins=margins)


def any_network(setup, seed, margins=USUAL_MARGINS, late_limit=0.01):
    rng = np.random.default_rng(seed)
    shapes = [(FEATURES, 8), (1, 8, 8), (2, 8), 8, FEATURES]
    scorer = Scorer(*(rng.standard_normal(shape, np.float32) for shape in shapes))
    return NetworkPolicy(scorer, just_in_time(setup, margins), late_limit)


def policy_of(setup, kind, seed):
    if kind == "just-in-time":
        return just_in_time(setup, GUARD_SETTINGS[seed % 8])
    if kind == "priced":
        rule = replace(setup.fixed_policy("wake-on-arrival"), point_rule=CHEAPEST)
        return rule.with_settings(price=seed / 500, sleep_weight=1, max_wait_s=seed % 3 / 200)
    return any_network(setup, seed) if kind == "any-network" else setup.fixed_policy(kind)


def random_actions(runs, seed, slots):
    """Yield actions that each stand for a few slots, so that deep levels are reached too."""
    rng, cells, users = np.random.default_rng(seed), runs.sim.cells[0], runs.sim.users[0]
    limits = (cells["level_count"], cells["point_count"], users["link_count"])
    action = [np.zeros(len(limit), int) for limit in limits]
    for _ in range(slots):
        for part, limit in zip(action, limits, strict=True):
            changes = rng.random(len(limit)) < 0.15
            part[changes] = (rng.integers(limit) * (rng.random(len(limit)) < 0.7))[changes]
        yield action


def model_of(setup, runs):
    assume(runs.sim.users["link_count"].all())
    keys = runs.sim.users["key"][0].tolist()
    return Reference(setup.network, int(runs.sim.run["fading_key"][0]), keys)


def assert_same_totals(runs, model):
    slot_s, users = model.network.slot_s, runs.sim.users[0]
    assert runs.sim.cells["energy"][0] * slot_s == pytest.approx([c.energy_j for c in model.cells])
    assert users["delay_sum"] * slot_s == pytest.approx([sum(u.delays) for u in model.users])
    speeds = [sum(u.kind.size_bits / delay for delay in u.delays) for u in model.users]
    assert users["throughput_sum"] / slot_s == pytest.approx(speeds, rel=1e-5)
    late = [sum(delay > u.kind.deadline_s for delay in u.delays) for u in model.users]
    assert users["late"].tolist() == late
    assert users["handovers"].tolist() == [user.handovers for user in model.users]


@settings(max_examples=60)
@given(setups(), seeds)
def test_the_kernel_agrees_with_a_plain_python_model(setup, seed):
    """The model makes only allowed moves and keeps every hold, so the kernel does too."""
    runs = setup.evaluation_runs()
    runs.restart(0, 0, BY_SLOT)
    model = model_of(setup, runs)
    for action in random_actions(runs, seed, 150):
        state = step_slots(runs, SlotAction(*(part[None] for part in action)))
        model.step(*action)
        queued = [sum(bits for _, bits in user.queue) for user in model.users]
        assert state.queued_bits[0] == pytest.approx(queued, rel=1e-5, abs=0.5)
    assert_same_totals(runs, model)


@settings(max_examples=40)
@given(setups(), st.sampled_from(["wake-on-arrival", "cell-dtx"]))
def test_rules_that_skip_slots_and_ssb_periods_agree_with_the_model(setup, name):
    runs, rule = setup.evaluation_runs(), setup.fixed_policy(name)
    rule.begin(runs, 0, 0)
    model = model_of(setup, runs)
    rule.run_to(runs, 400)
    for _ in range(400):
        model.follow_rule(rule.depth, rule.follows_dtx)
    assert_same_totals(runs, model)


@given(st.floats(1e-300, 1e300))
def test_the_vectorized_logarithm_is_the_usual_one(x):
    assert log2.py_func(x) == pytest.approx(math.log2(x), abs=1e-13, rel=1e-15)


@settings(max_examples=40)
@given(setups(), seeds)
def test_nothing_is_sent_while_asleep_in_transition_or_out_of_coverage(setup, seed):
    runs = setup.evaluation_runs()
    runs.restart(0, 0, BY_SLOT)
    assume(runs.sim.users["link_count"].all())
    links, everyone = setup.network.links, np.arange(runs.sim.users.size)
    for target, point, link in random_actions(runs, seed, 100):
        before = runs.sim.users["sent_bits"][0].copy()
        step_slots(runs, SlotAction(target[None], point[None], link[None]))
        was_sent = runs.sim.users["sent_bits"][0] > before
        cell, cells = links.cell[everyone, link][was_sent], runs.sim.cells[0]
        assert not target[cell].any()
        assert not cells["level"][cell].any()
        assert (cells["arrive"][cell] < runs.sim.run["now"][0]).all()
        assert (links.min_zoom[everyone, link][was_sent] <= cells["zoom"][cell]).all()


@settings(max_examples=100)
@given(setups(), st.sampled_from(KINDS), seeds)
def test_time_energy_and_bits_add_up(setup, kind, seed):
    runs, policy = setup.evaluation_runs(), policy_of(setup, kind, seed)
    measured = measure(runs, policy, RunLength(1200, 0))
    network, time, energy = setup.network, measured.state_time, measured.state_energy
    assert time.sum(axis=1) == pytest.approx(1200)
    assert time.min() > -1e-6

    first_point = IN_LEVEL + runs.sim.levels.shape[1]
    for cell, radio in enumerate(network.radios[row] for row in network.cells.radio):
        powers = {IN_SSB: radio.ssb.power_w if radio.ssb else 0}
        powers |= {IN_LEVEL + n: w for n, w in enumerate(radio.level_w) if n or radio.can_idle}
        powers |= {first_point + n: point.active_w for n, point in enumerate(radio.points)}
        for state, power_w in powers.items():
            assert energy[cell, state] == pytest.approx(power_w * time[cell, state], abs=1e-6)
        moving_w = [move.energy_j / move.time_s for move in radio.moves if move.time_s] or [0]
        bounds = np.array([min(moving_w), max(moving_w)]) * time[cell, IN_TRANSITION]
        assert bounds[0] - 1e-6 <= energy[cell, IN_TRANSITION] <= bounds[1] + 1e-6
        if radio.ssb_period_s:
            assert time[cell, IN_SSB] == pytest.approx(1200 * radio.ssb_s / radio.ssb_period_s)
    assert energy.sum(axis=1) == pytest.approx(runs.sim.cells["energy"][0])

    users = runs.sim.users[0]
    assert users["arrived_bits"] == pytest.approx(
        users["sent_bits"] + users["queued_bits"] + users["dropped_bits"]
    )
    arrivals = users["draws"].astype(int) - 1
    assert (arrivals == users["delivered"] + users["queued"] + users["dropped"]).all()
    assert measured.delays.sum() == users["delivered"].sum()
    floor_w = floor_power_w(setup.evaluation, measured.users["sent_bits"] / measured.slots)
    assert measured.power_w >= floor_w - 1e-9


@settings(max_examples=30)
@given(setups(), st.sampled_from(KINDS), seeds)
def test_a_seed_repeats_however_the_run_is_cut_and_policies_see_the_same_traffic(setup, kind, seed):
    policy, whole, cut = (
        policy_of(setup, kind, seed),
        setup.evaluation_runs(),
        setup.evaluation_runs(2),
    )
    at_once = measure(whole, policy, RunLength(700, 0, 2))
    measure(cut, policy, RunLength(401, 299, 2))
    assert cut.sim.cells["energy"].sum(axis=0) == pytest.approx(at_once.state_energy.sum(axis=1))
    assert (cut.sim.users["late"].sum(axis=0) == at_once.users["late"]).all()
    awake = measure(whole, setup.fixed_policy("no-sleep"), RunLength(700, 0, 2))
    assert (awake.users["arrived_bits"] == at_once.users["arrived_bits"]).all()


@settings(max_examples=80)
@given(setups(), seeds, st.sampled_from(["just-in-time", "any-network"]))
def test_the_guard_keeps_every_deadline_when_rates_are_certain(setup, seed, kind):
    network = setup.network
    steady = replace(
        network,
        rate=replace(network.rate, rayleigh=False),
        links=replace(
            network.links,
            snr=network.links.snr * 0 + 1e6,
            interferer=network.links.interferer * 0 - 1,
        ),
        radios=tuple(replace(radio, antenna_switch_s=0) for radio in network.radios),
        user_types=tuple(
            replace(user, size_bits=80, deadline_s=user.deadline_s + 0.005)
            for user in network.user_types
        ),
    )
    setup = replace(setup, network=steady)
    assume((steady.links.cell[:, 0] >= 0).all())
    careful = GUARD_SETTINGS[5]
    is_rule = kind == "just-in-time"
    policy = just_in_time(setup, careful) if is_rule else any_network(setup, seed, careful, 0)
    assert measure(setup.evaluation_runs(), policy, RunLength(2000, 0)).late.sum() == 0


def test_replications_give_the_same_report_on_any_number_of_threads(examples, monkeypatch):
    changes = {"layout.hex.rings": 0, "ue_groups.street.count": 20, "simulation.duration_s": 2}
    scenario, reports = greenctl.load(examples / "nes-macro.yaml", changes | {"load": None}), []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        reports.append(greenctl.evaluate(scenario, "cell-dtx").to_dict() | {"timing": None})
    assert reports[0] == reports[1]


def test_packets_beyond_the_queue_limit_are_counted_as_late(monkeypatch):
    monkeypatch.setattr(initial_state, "QUEUED_PACKETS_LIMIT", 1000)
    twice_the_capacity = {"model": "ftp3", "size_bytes": 2500, "mean_interarrival_ms": 1}
    setup = prepare(load(one_cell(traffic=twice_the_capacity)))
    runs = setup.evaluation_runs()
    measured = measure(runs, setup.fixed_policy("no-sleep"), RunLength(20_000, 0))
    assert runs.sim.users["queued"].max() in (999, 1000)
    assert measured.users["dropped"][0] == pytest.approx(9000, rel=0.05)
    assert measured.late_share > 0.99


@pytest.mark.parametrize("entry", ["stepwise", "direct"])
def test_instant_sleep_lasts_right_up_to_each_ssb(entry):
    sleep = {"light": {"power_w": 2}, "deep": {"power_w": 1}}
    rare = {"model": "ftp3", "size_bytes": 1, "mean_interarrival_ms": 1e9}
    document = one_cell({"sleep": sleep, "sleep_entry": entry}, rare)
    document["bands"]["b"] |= {"ssb_period_ms": 20, "scs_khz": 15}
    setup = prepare(load(document))
    measured = measure(
        setup.evaluation_runs(), setup.fixed_policy("wake-on-arrival"), RunLength(200, 0)
    )
    assert measured.power_w == pytest.approx(
        1 + (setup.network.radios[0].ssb.power_w - 1) * (4 / 14) / 20
    )


def test_a_user_is_offered_no_cell_whose_ssb_would_make_it_late():
    sleep = {"light": {"power_w": 1.2, "transition_ms": 10}, "deep": {"power_w": 0.36}}
    tiny = {"model": "ftp3", "size_bytes": 10, "mean_interarrival_ms": 0.7}
    document = one_cell({"radius_m": 90, "sleep": sleep}, tiny, deadline_ms=7)
    document["bands"]["b"] |= {"ssb_period_ms": 40, "scs_khz": 15}
    document["channel"] |= {"noise_dbm": -80, "interference": False}
    document["sites"]["far"] = {"x_m": 70, "y_m": 0}
    document["cells"]["far"] = {"site": "far", "band": "b", "radio": "r"}
    setup = prepare(load(document | {"handover": {"interruption_ms": 0}}))
    runs = setup.evaluation_runs()
    for seed in range(10):
        assert (
            measure(
                runs, any_network(setup, seed, GUARD_SETTINGS[5], 0), RunLength(2000, 0)
            ).late.sum()
            == 0
        )


def test_a_round_trip_counts_a_move_that_begins_inside_a_slot():
    # The second move begins at 1.5 ms. A packet that arrives just after 1 ms is seen at 2 ms.
    light = {"power_w": 2, "transition_ms": 0.5, "hold_ms": 1}
    deep = {"power_w": 1, "transition_ms": 1, "hold_ms": 3.2}
    setup = prepare(load(one_cell({"sleep": {"light": light, "deep": deep}})))
    assert setup.evaluation.sim.levels["round_trip"][0, 2] == pytest.approx(0.5 + 4.2 + 2.5)
