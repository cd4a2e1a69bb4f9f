"""The search behind `tuned`: against the plain rules, the price of throughput and its limit."""

from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.policies.tuned import tune
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.simulation.measure import RunLength, measure
from greenctl.studies.packet.simulation.qos import summarize_qos
from tests.studies.packet.networks import setups

ONE_SITE = {
    "layout.hex.rings": 0,
    "ue_groups.street.count": 20,
    "load": None,
    "simulation.duration_s": 20,
}


def qos_of(setup, rule, length):
    awake, measured = (
        measure(setup.evaluation_runs(), policy, length)
        for policy in (setup.fixed_policy("no-sleep"), rule)
    )
    return measured.power_w, summarize_qos(setup.network, measured, awake, setup.limits)


@settings(max_examples=12)
@given(setups())
def test_tuned_is_no_worse_than_wake_on_arrival_on_other_traffic(setup):
    length = RunLength(10_000, 500, 3)
    tuned = tune(replace(setup.task, length=length)).policy
    (_, own), (_, plain) = (
        qos_of(setup, rule, length) for rule in (tuned, setup.fixed_policy("wake-on-arrival"))
    )
    if plain.met and not plain.late_pct:
        assert own.priced_power_w <= 1.01 * plain.priced_power_w


@settings(max_examples=2)
@given(st.integers(0, 20), st.sampled_from([5, 15, 25, 35]), st.sampled_from([5, 15, 30]))
@example(2, 25, 5)
def test_a_tighter_limit_on_throughput_never_saves_more(examples, seed, tighter_pct, step_pct):
    def power_w(limit_pct):
        changes = ONE_SITE | {"simulation.seed": seed, "qos.max_throughput_loss_pct": limit_pct}
        setup = prepare(greenctl.load(examples / "nes-macro.yaml", changes))
        rule = tune(replace(setup.task, length=RunLength(15_000, 500, 6))).policy
        return qos_of(setup, rule, setup.length)[0]

    assert power_w(tighter_pct) >= 0.995 * power_w(tighter_pct + step_pct)


def test_throughput_is_not_given_up_for_less_than_its_price(examples):
    changes = {"layout.hex.rings": 1, "ue_groups.street.count": 210, "simulation.duration_s": 20}
    file = examples / "urban-macro.yaml"
    priced = greenctl.compare(file, set=changes)
    rows = {row.name: row for row in priced.rows}
    on_arrival_mbps = rows["wake-on-arrival"].at("qos.throughput_mbps")
    assert rows[priced.rows[0].best].at("qos.throughput_mbps") > 0.95 * on_arrival_mbps
    free = greenctl.evaluate(file, "tuned", set=changes | {"qos.throughput_price_pct": 0})
    assert free.qos.throughput_mbps < 0.8 * on_arrival_mbps
    assert 0.98 < free.energy.mean_power_w / rows["tuned"].power_w < 1


def test_with_sleep_alone_tuned_uses_up_a_limit_that_waking_on_arrival_misses(examples):
    changes = {"qos.max_throughput_loss_pct": 30, "simulation.duration_s": 20}
    report = greenctl.evaluate(examples / "urban-macro.yaml", "tuned", set=changes)
    assert report.qos.met
    assert 26 < max(kind.throughput_loss_pct for kind in report.qos.by_ue_type.values()) <= 30
    assert report.energy.saving_pct > 20


def test_every_lever_reaches_the_best_rule_of_an_independent_prototype(examples):
    changes = {"load.utilization_pct": 10, "simulation.duration_s": 10}
    report = greenctl.evaluate(examples / "nes-macro.yaml", "tuned", set=changes)
    assert report.qos.met
    assert report.energy.saving_pct == pytest.approx(42.7, abs=2)


def test_users_are_moved_where_that_leaves_throughput_to_spend(examples):
    """With each user on its own cell, the best rule saves 54% within this limit."""
    changes = {"qos.max_throughput_loss_pct": 30}
    report = greenctl.evaluate(examples / "two-layers.yaml", "tuned", set=changes)
    assert report.qos.met
    assert report.energy.saving_pct > 58


def test_where_deadlines_bind_a_limit_on_throughput_adds_no_saving(examples):
    def saving_pct(limit_pct):
        changes = {"ue_types.ftp.deadline_ms": 25, "qos.max_throughput_loss_pct": limit_pct}
        setup = prepare(greenctl.load(examples / "nes-macro.yaml", ONE_SITE | changes))
        rule = tune(replace(setup.task, length=RunLength(15_000, 500, 6))).policy
        power_w, _ = qos_of(setup, rule, setup.length)
        return 100 * (1 - power_w / setup.measure(setup.fixed_policy("no-sleep")).power_w)

    assert saving_pct(None) > saving_pct(50) - 1.5
