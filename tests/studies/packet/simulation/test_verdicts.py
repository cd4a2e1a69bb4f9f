"""What it takes for a run to be reported as meeting QoS, and what its power then includes."""

import json
import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.kernel.state import BY_SLOT
from greenctl.studies.packet.outcome import EvaluatedPolicy, packet_outcome
from greenctl.studies.packet.policies.slots import SlotAction, step_slots
from greenctl.studies.packet.runner import prepare
from tests.studies.packet.networks import load, one_cell

SLEEP = {"light": {"power_w": 1, "transition_ms": 1}, "deep": {"power_w": 0.2, "transition_ms": 10}}
HALF_BUSY_FLOOR_W = 0.5 * 10 + 0.5 * 0.2


def files_of_10_ms(gap_ms, deadline_ms, **sections):
    traffic = {"model": "ftp3", "size_bytes": 12_500, "mean_interarrival_ms": gap_ms}
    return load(one_cell({"sleep": SLEEP}, traffic, deadline_ms, **sections))


def with_a_rare_type(**qos):
    document = one_cell({"sleep": SLEEP}, users=2, qos=qos, simulation={"duration_s": 40})
    rare = {"model": "ftp3", "size_bytes": 5000, "mean_interarrival_ms": 4000}
    document["ue_types"]["rare"] = {"traffic": rare, "deadline_ms": 2}
    document["ue_groups"]["g"]["mix"] = {"t": 0.5, "rare": 0.5}
    return document


def test_one_late_ue_type_misses_qos_though_few_packets_are_late(cli, write):
    file = write("net.yaml", json.dumps(with_a_rare_type()))
    result = cli("evaluate", file, "--policy", "no-sleep", "--format", "json")
    qos = json.loads(result.stdout)["qos"]
    assert qos["late_pct"] < qos["max_late_pct"]
    assert qos["missed"] == ["UE type `rare` has 100% of the packets late (limit 1%)"]
    assert (qos["met"], result.exit_code) == (False, 4)


@pytest.mark.parametrize(
    ("limit", "who", "what"),
    [
        ({"max_throughput_loss_pct": 30}, "The network", "less throughput than under no-sleep"),
        ({"min_throughput_mbps": 3}, "The network", "Mbit/s for the slowest 5% of users"),
    ],
)
def test_a_limit_on_throughput_binds_the_verdict_and_tuned(limit, who, what):
    scenario = load(one_cell({"sleep": SLEEP}, qos=limit))
    on_arrival, tuned = (greenctl.evaluate(scenario, name) for name in ("wake-on-arrival", "tuned"))
    [sentence] = on_arrival.qos.missed
    assert sentence.startswith(who)
    assert what in sentence
    assert tuned.qos.met
    assert tuned.energy.saving_pct > 10


@pytest.mark.parametrize(
    ("policy", "gap_ms", "simulation"),
    [("no-sleep", 9.8, {"replications": 3}), ("tuned", 8, {"duration_s": 20, "warmup_s": 1})],
)
def test_an_overloaded_cell_misses_qos_however_long_the_deadline(policy, gap_ms, simulation):
    qos = greenctl.evaluate(files_of_10_ms(gap_ms, 60_000, simulation=simulation), policy).qos
    assert (qos.met, qos.late_pct, qos.overloaded_cells) == (False, 0, ["c"])


def test_a_cell_that_is_nearly_full_is_not_called_overloaded():
    assert greenctl.evaluate(files_of_10_ms(10.6, 10_000), "no-sleep").qos.met


@settings(max_examples=25)
@given(
    st.sampled_from([100, 2000, 30_000, 60_000]),
    st.sampled_from([0.001, 1, 5, 30, 100]),
    st.sampled_from([0, 1, None]),
    st.sampled_from([0, 0.5, math.inf]),
)
@example(30_000, 30, None, math.inf)
def test_no_policy_meets_qos_below_the_floor_of_the_offered_traffic(
    deadline_ms, duration_s, warmup_s, wait_s
):
    simulation = {"duration_s": duration_s} | ({} if warmup_s is None else {"warmup_s": warmup_s})
    setup = prepare(files_of_10_ms(20, deadline_ms, simulation=simulation))
    rule = setup.fixed_policy("wake-on-arrival").with_settings(max_wait_s=wait_s)
    report = packet_outcome(setup, EvaluatedPolicy("tuned", rule)).report
    energy = report.energy
    assert not report.qos.met or energy.mean_power_w >= energy.floor_power_w * (1 - 1e-9)
    # The bits offered vary too, and one run in forty falls short of a 95% interval.
    most_w = energy.mean_power_w + 2 * energy.mean_power_ci95_w
    assert not report.qos.met or most_w >= HALF_BUSY_FLOOR_W or report.qos.packets < 10
    assert report.qos.packets or not report.qos.met


def test_a_user_without_coverage_has_no_throughput_and_shows_in_every_table(cli, write):
    document = one_cell(users=6, qos={"max_late_pct": 100})
    far = {"x_m": [100, 110], "y_m": [0, 1]}
    document["ue_groups"]["far"] = {"mix": {"t": 1}, "count": 2, "area": far}
    file = write("net.yaml", json.dumps(document | {"simulation": {"duration_s": 2}}))
    qos = greenctl.evaluate(file, "no-sleep").qos
    assert qos.uncovered_user_count == qos.by_ue_type["t"].uncovered_user_count == 2
    assert qos.user_throughput_p5_mbps == 0
    covered = greenctl.evaluate(file, "no-sleep", set={"ue_groups.far": None}).qos
    assert qos.throughput_mbps == pytest.approx(covered.throughput_mbps * 6 / 8, rel=0.03)
    assert cli("evaluate", file, "--policy", "no-sleep").stdout.count(" uncovered") == 2
    sweep = cli(
        "sweep", file, "--policy", "no-sleep", "--vary", "radios.r.radius_m=50,200", "--jobs", 1
    )
    assert " uncovered" in sweep.stdout


def test_by_default_a_handover_is_counted_and_costs_60_ms_without_data():
    dense = {"model": "ftp3", "size_bytes": 10, "mean_interarrival_ms": 0.1}
    document = one_cell(traffic=dense)
    document["sites"]["other"] = {"x_m": 20, "y_m": 0}
    document["cells"]["other"] = {"site": "other", "band": "b", "radio": "r"}
    runs = prepare(load(document)).evaluation_runs()
    runs.restart(0, 0, BY_SLOT)
    awake, sent_bits = np.zeros((1, 2), int), [0.0]
    for slot in range(100):
        step_slots(runs, SlotAction(awake, awake, np.array([[int(slot >= 20)]])))
        sent_bits.append(runs.sim.users["sent_bits"].item())
    assert np.flatnonzero(np.diff(sent_bits) == 0).tolist() == [0, *range(20, 80)]
    assert runs.sim.users["handovers"].item() == 1
