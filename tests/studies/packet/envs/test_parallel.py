"""The environments with an agent for each cell, and the policies written for them."""

import pickle
import runpy

import cloudpickle
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import greenctl
from greenctl.studies.packet.envs.python_policies import kernel_policy
from greenctl.studies.packet.policies.rules import FIXED_RULES
from tests.studies.packet.networks import load, one_cell, setups

SLEEPS = {"sleep": {"deep": {"power_w": 1, "transition_ms": 2}}}
AS_ACTIONS = {"no-sleep": [0, 0, 0], "wake-on-arrival": [-1, 0, 0]}


@pytest.fixture(scope="module")
def scenario(examples):
    return greenctl.load(examples / "three-cell.yaml", {"simulation.duration_s": 1})


@pytest.fixture(scope="module")
def macro(examples):
    small = {"layout.hex.rings": 0, "ue_groups.street.count": 12, "load": None}
    return greenctl.load(examples / "nes-macro.yaml", small | {"simulation.duration_s": 1})


def always(action):
    return lambda observations: np.tile(action, (*observations.shape[:2], 1))


def play(envs, action):
    """Return an episode's signals by name as [step, run, cell], its rewards, and the last info."""
    observations, _ = envs.reset(seed=0)
    seen, rewards, truncated = [], [], [False]
    while not truncated[0]:
        observations, reward, _, truncated, info = envs.step(always(action)(observations))
        seen.append(observations)
        rewards.append(reward)
    columns = np.moveaxis(np.array(seen, float), -1, 0)
    return dict(zip(envs.signal_names, columns, strict=True)), np.array(rewards), info


def test_pettingzoo_accepts_the_environment(macro):
    checks = pytest.importorskip("pettingzoo.test", exc_type=ImportError)
    checks.parallel_api_test(greenctl.make_parallel_env(macro, decision_ms=2, episode_s=0.2))
    checks.parallel_seed_test(lambda: greenctl.make_parallel_env(macro, episode_s=0.1))


@settings(max_examples=25)
@given(setups(), st.sampled_from(list(AS_ACTIONS)), st.sampled_from([1, 7]))
def test_a_constant_action_is_the_built_in_rule_at_any_step(setup, name, slots):
    decision_ms = slots * setup.scenario.simulation.slot_ms
    own = greenctl.ParallelPolicy(always(AS_ACTIONS[name]), batched=True, decision_ms=decision_ms)
    rule = FIXED_RULES[name](setup.evaluation)
    measured, expected = setup.measure(kernel_policy(own, rule, 0)), setup.measure(rule)
    assert measured.replication_w == pytest.approx(expected.replication_w)
    assert measured.replication_throughput == pytest.approx(expected.replication_throughput)
    assert measured.late.tolist() == expected.late.tolist()


def test_a_policy_that_wakes_by_itself_reports_as_wake_on_arrival(macro):
    env = greenctl.make_parallel_env(macro, guard=False, observation=lambda s: s.queued_bits)

    def wake_for_packets(observations):
        return {cell: [0 if bits[0] else -1, 0, 1] for cell, bits in observations.items()}

    short = {"simulation.replications": 2}
    report = greenctl.evaluate(macro, env.policy(wake_for_packets), set=short)
    rule = report.baselines["wake-on-arrival"]
    assert report.energy.mean_power_w == pytest.approx(rule.energy.mean_power_w)
    assert report.qos.throughput_mbps == pytest.approx(rule.qos.throughput_mbps)
    assert report.guard is None


def test_such_policies_are_compared_and_swept_by_name(macro):
    starts = []
    envs = greenctl.make_parallel_vector_env(macro, 1, decision_ms=10)
    lowest = envs.policy(always([0, -1, 0]), name="lowest", on_reset=starts.append)
    own, static = greenctl.compare(macro, policy=[lowest, "static"], jobs=1).rows
    assert (own.name, own.power_w) == ("lowest", pytest.approx(static.power_w, rel=0.002))
    assert starts == [10, 1]
    sent_to_a_worker = pickle.loads(cloudpickle.dumps(lowest))
    vary = {"ue_types.ftp.traffic.size_bytes": [100_000, 200_000]}
    light, heavy = greenctl.sweep(macro, vary, policy=sent_to_a_worker, jobs=1).rows
    assert light.power_w < heavy.power_w


@pytest.mark.parametrize("action", [[1, 0, 1], [0, -1, 0]])
def test_the_guard_keeps_deadlines_that_the_action_would_miss(action):
    radio = SLEEPS | {"adapt": {"tx_offset_db": [0, -20]}}
    traffic = {"model": "ftp3", "size_bytes": 500, "mean_interarrival_ms": 100}
    scenario = load(one_cell(radio, traffic))

    def outcome(guard):
        envs = greenctl.make_parallel_vector_env(scenario, 2, decision_ms=50, guard=guard)
        signals, rewards, info = play(envs, action)
        assert signals["late_packets"].sum(axis=0).tolist() == info["late_packets"].tolist()
        return info["late_packets"].sum(), signals["is_overruled"].any(), rewards.sum()

    (late, _, reward), (unguarded_late, is_overruled, unguarded_reward) = map(outcome, (1, 0))
    assert (late, is_overruled) == (0, False)
    assert unguarded_late > 30
    assert unguarded_reward < reward


def test_the_signals_are_in_si_units():
    """Packets of 4,000 bits come every 20 ms, and the link carries 10 Mbit/s."""
    envs = greenctl.make_parallel_vector_env(load(one_cell(SLEEPS)), 4, decision_ms=5, guard=False)
    signals, _, info = play(envs, [0, 0, 0])
    busy = signals["waiting_users"] > 0
    assert signals["offered_bps"] == pytest.approx(200_000)
    assert signals["arrived_bps"].mean() == pytest.approx(200_000, rel=0.15)
    assert signals["sent_bps"] == pytest.approx(1e7 * signals["sending_share"], rel=1e-5)
    assert signals["energy_j"] == pytest.approx(0.005 * (4 + 6 * signals["sending_share"]))
    assert signals["energy_j"].sum(axis=0) == pytest.approx(info["energy_j"])
    assert signals["link_rate_bps"][busy] == pytest.approx(1e7)
    assert signals["least_sinr"][busy] == pytest.approx(1)
    assert signals["time_to_deadline_s"] + signals["oldest_age_s"] == pytest.approx(0.02)
    throughput = signals["throughput_sum_bps"].sum(axis=0) / info["delivered_packets"]
    assert throughput == pytest.approx(info["throughput_bps"])

    signals, _, info = play(envs, [1, 0, 1])
    assert signals["energy_j"][1:] == pytest.approx(0.005)
    assert signals["time_to_wake_s"][1:] == pytest.approx(0.002)
    assert signals["queued_bits"] == pytest.approx(4000 * signals["queued_packets"])
    assert info["late_packets"].tolist() == signals["queued_packets"][-5].tolist()
    ideal_bps = 4000 / 0.0009
    lost = signals["lost_throughput_bps"].sum(axis=0)
    assert lost == pytest.approx(ideal_bps * signals["queued_packets"][-1], rel=0.01)


def test_a_batch_steps_as_single_environments_and_restarts(macro):
    options = {"decision_ms": 5, "episode_s": 0.3}
    single = greenctl.make_parallel_env(macro, **options)
    envs = greenctl.make_parallel_vector_env(macro, 3, **options)
    single.reset(seed=6)
    single = pickle.loads(pickle.dumps(single))
    envs.reset(seed=4)
    envs.action_space.seed(0)
    while single.agents:
        actions = envs.action_space.sample()
        observations, rewards, _, truncated, info = envs.step(actions)
        seen, earned, _, _, infos = single.step(dict(zip(single.agents, actions[2], strict=True)))
        assert np.array_equal(list(seen.values()), observations[2])
        assert list(earned.values()) == pytest.approx(rewards[2])
    assert truncated.all()
    assert single.state_space.contains(single.state())
    for key, value in infos[envs.agents[1]].items():
        assert value == (info[key][2] if key == "time_s" else info[key][2, 1])
    _, rewards, _, truncated, info = envs.step(actions)
    assert not (rewards.any() or truncated.any() or info["time_s"].any())


def test_users_supply_the_observation_and_the_reward(macro):
    def queues(state):
        users = state.users
        by_user = users.queued_bits @ (users.cell[:, None] == np.arange(len(state.graph.cells)))
        return np.stack([by_user, state.queued_bits], axis=-1)

    env = greenctl.make_parallel_env(
        macro, decision_ms=500, observation=queues, reward=lambda s: -s.energy_j.sum(axis=1)
    )
    env.reset()
    seen, rewards, _, _, infos = env.step({cell: [-1, 0, 1] for cell in env.agents})
    by_user, by_cell = np.transpose(list(seen.values()))
    assert by_user.any()
    assert by_user == pytest.approx(by_cell)
    total_j = sum(info["energy_j"] for info in infos.values())
    assert list(rewards.values()) == pytest.approx([-total_j] * 3)
    assert env.observation_space(env.agents[0]).shape == (2,)


def test_the_graph_leads_from_a_cell_to_those_whose_users_hear_it():
    document = one_cell()
    document["sites"]["far"] = {"x_m": 110, "y_m": 0}
    document["cells"]["d"] = {"site": "far", "band": "b", "radio": "r"}
    document["channel"]["interference"] = True
    graph = greenctl.make_parallel_vector_env(load(document), 1).graph
    assert (graph.cells, graph.edge_index.tolist()) == (("c", "d"), [[1], [0]])
    assert graph.edge_weight == pytest.approx([0.01])
    assert graph.edge_share == pytest.approx([0.01 / 1.01])


@pytest.mark.parametrize(
    ("options", "action", "message"),
    [
        ({"decision_ms": 1.5}, None, "not a whole number of slots of 1 ms"),
        ({"decision_ms": 0}, None, "`decision_ms` must be a number above 0"),
        ({"episode_s": float("nan")}, None, "`episode_s` must be a number above 0"),
        ({"render_mode": "human"}, None, "`render_mode` must be"),
        ({"observation": lambda state: [1]}, None, "must begin with the runs and the cells"),
        ({"reward": lambda state: [1, 2]}, [0, 0, 0], "`reward` function returned the shape"),
        ({}, [0, 0], "three whole numbers"),
        ({}, [0.5, 0, 0], "three whole numbers"),
        ({}, [9, 0, 0], "`bs1` has 9 for `sleep`, which goes from 0 to 3"),
    ],
)
def test_bad_input_is_named(scenario, options, action, message):
    with pytest.raises(greenctl.InputError, match=message):
        env = greenctl.make_parallel_env(scenario, **options)
        env.reset()
        env.step(dict.fromkeys(env.agents, action))


def test_an_endless_evaluation_is_refused(scenario):
    policy = greenctl.ParallelPolicy(always([0, 0, 0]), batched=True)
    with pytest.raises(greenctl.InputError, match="raise `decision_ms`"):
        greenctl.evaluate(scenario, policy, set={"simulation.duration_s": 20_000})


def test_the_multi_agent_example_learns(examples, write, monkeypatch):
    small = write(
        "small.yaml",
        f"""
        extends: {examples / "nes-macro.yaml"}
        layout: {{hex: {{rings: 0}}}}
        ue_groups: {{street: {{count: 30, indoor_pct: 0}}}}
        simulation: {{duration_s: 2}}
        """,
    )
    monkeypatch.setattr("sys.argv", ["multi_agent_ppo.py", str(small), "50"])
    report = runpy.run_module("examples.multi_agent_ppo")["report"]
    assert report.energy.saving_pct > report.baselines["wake-on-arrival"].energy.saving_pct
    assert report.qos.throughput_loss_pct < 35
