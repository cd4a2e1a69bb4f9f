"""The learners' reward, against sums that the kernel keeps for the report."""

import math

import numpy as np
import pytest

from greenctl.studies.packet.kernel.learned import run_network
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.policies.learned import begin_choices, new_rollout_buffer
from greenctl.studies.packet.policies.rules import wake_on_arrival
from greenctl.studies.packet.runner import prepare
from tests.studies.packet.networks import load, one_cell

SLEEP = {"sleep": {"nap": {"power_w": 1, "transition_ms": 2}}}
LATE_COST, PRICE, TYPICAL_RATE, TYPICAL_COST, BASE_COST = 70.0, 0.01, 900.0, 2e-3, 1.5


def play(document, horizon=1e12, **costs):
    """Take random choices for 2,000 slots, and on until all queues are empty."""
    setup = prepare(load(document))
    runs, scorer = setup.evaluation_runs(), ActorCritic(np.random.default_rng(0), 8, 1).export()
    rule = wake_on_arrival(setup.evaluation).with_settings(price=0.3)
    begin_choices(runs, 0, 0, rule, late_limit=1, is_learner=True)
    sim = runs.sim
    sim.run["learns"], sim.users["typical_rate"] = True, TYPICAL_RATE
    for name, value in costs.items():
        owner = next(part for part in (sim.run, sim.cells, sim.users) if name in part.dtype.names)
        owner[name] = value
    buffer = new_rollout_buffer(20_000, sim.options.shape[1], len(sim.neighbourhoods), 8)
    buffer.accounts["row"], buffer.cursor["horizon"] = -1, horizon

    def run_to(stop):
        runs.run_to(stop, lambda sim, index: run_network(sim, index, scorer, buffer, False, 1.0))

    end = 2000
    run_to(end)
    while runs.sim.users["queued"].any():
        run_to(end := end + 1)
    totals = runs.sim.cells[0].copy(), runs.sim.users[0].copy()
    buffer.cursor["next_tick"] = end  # pays the rows that are still open
    rows = buffer.rows[: buffer.cursor["rows"][0]]
    run_to(end + 1)
    return *totals, end, rows


def test_rewards_add_up_to_energy_lost_throughput_and_lateness():
    traffic = {"model": "ftp3", "size_bytes": 4000, "mean_interarrival_ms": 15}
    cells, users, slots, rows = play(
        one_cell(SLEEP, traffic, deadline_ms=9, users=2),
        late_cost=LATE_COST,
        reward_price=PRICE,
        typical_cost=TYPICAL_COST,
        base_cost=BASE_COST,
    )
    terms = [
        cells["energy"].sum(),
        PRICE * (TYPICAL_RATE * users["delivered"] - users["throughput_sum"]).sum(),
        LATE_COST * users["late"].sum(),
        -TYPICAL_COST * users["sent_bits"].sum(),
        -BASE_COST * slots,
    ]
    assert min(np.abs(terms)) > 500
    assert -rows["reward"].sum(dtype=float) == pytest.approx(sum(terms), abs=0.1)


def test_a_reward_is_discounted_by_the_time_that_passes():
    """Without sleep or idling the cell draws 10 W throughout, and the choice is only the zoom."""
    zoom = {"zoom": {"out": {"radius_m": 80, "active_w": 10, "tx_w": 1}}}
    horizon = 400
    *_, slots, rows = play(one_cell(zoom, control={"idle": False}), horizon)
    weights = np.cumprod([1, *rows["discount"]], dtype=float)
    assert len(rows) > 50
    start = slots + horizon * math.log(weights[-1])
    assert 0 <= start < 100  # the first file's arrival
    expected = 10 * horizon * (1 - weights[-1])
    assert -rows["reward"] @ weights[:-1] == pytest.approx(expected, rel=0.06)
    assert (rows["next_row"][:-1] == np.arange(1, len(rows))).all()


def test_a_cell_pays_for_the_rate_that_its_neighbours_users_lose():
    traffic = {"model": "ftp3", "size_bytes": 20_000, "mean_interarrival_ms": 40}
    document = one_cell(SLEEP | {"adapt": {"tx_offset_db": [0, -3]}}, traffic, deadline_ms=50)
    document["sites"]["east"] = {"x_m": 30, "y_m": 0}
    document["cells"]["east"] = document["cells"]["c"] | {"site": "east"}
    document["ue_groups"]["g"]["positions_m"] = [[10, 0], [20, 0]]

    def harm(interference):
        channel = document["channel"] | {"noise_dbm": -5, "interference": interference}
        cells, *_, rows = play(document | {"channel": channel})
        return -rows["reward"].sum(dtype=float) / cells["energy"].sum() - 1

    assert harm(interference=False) == pytest.approx(0, abs=1e-5)
    assert harm(interference=True) > 0.05
