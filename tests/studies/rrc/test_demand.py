"""Exact demand and the exact policy, over generated chains and sleep tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import greenctl
from greenctl.radio.mixes import split_users
from greenctl.scenario.models.rrc import Rrc
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.rrc.demand import exact_demand, exact_statistics
from greenctl.studies.rrc.network import compile_chain, compile_rrc_network
from greenctl.studies.rrc.sampler import COLUMNS, _alias_tables, simulated_statistics
from greenctl.studies.rrc.simulation import SETTLING_STEPS, compile_flows, simulate
from greenctl.studies.rrc.summary import describe_cells, load_periods, summarize

CELLS = ("a", "b")
limits = st.sampled_from([0, 0.001, 0.1, 1, 5, 50, 100])


@st.composite
def chains(draw):
    states = draw(st.integers(3, 6))
    rows = st.lists(st.integers(0, 9), min_size=states, max_size=states)
    weights = np.array(draw(st.lists(rows, min_size=states, max_size=states)), dtype=float)
    weights[:, 0] += 5  # every state leads to idle, so the chain settles, and soon
    weights[0, 2] += 1
    return {"matrix": (weights / weights.sum(axis=1, keepdims=True)).tolist()}


@st.composite
def scenarios(draw):
    types = draw(st.lists(chains(), min_size=1, max_size=3))
    held = st.dictionaries(st.sampled_from(CELLS), st.integers(0, 4), min_size=1)
    groups = {}
    for number in range(draw(st.integers(1, 3))):
        weights = [draw(st.integers(1, 5)) for _ in types]
        groups[f"g{number}"] = {
            "count": draw(st.integers(0, 120)),
            "mix": {f"t{n}": weight / sum(weights) for n, weight in enumerate(weights)},
            "bearers": draw(st.lists(held, min_size=1, max_size=4)),
        }
    lower = st.fixed_dictionaries(
        {"dl_slots": st.integers(0, 8)}, optional={"relative_power": st.floats(0, 1)}
    )
    cell = {"band": "n78", "radio": "r", "sleep_table": "t"}
    return Scenario(
        name="generated",
        radios={"r": {"active_w": draw(st.integers(6, 20)), "idle_w": 6, "muted_w": 1}},
        bands={"n78": {"bandwidth_mhz": 40, "scs_khz": 30}},
        sleep_tables={
            "t": {
                "period_slots": 10,
                "states": [*draw(st.lists(lower, max_size=5)), {"dl_slots": 8}],
            }
        },
        cells={name: cell | {"layers": draw(st.integers(1, 4))} for name in CELLS},
        ue_types={f"t{n}": {"rrc": rrc} for n, rrc in enumerate(types)},
        ue_groups=groups,
        qos={"max_shortfall_pct": draw(limits)},
    )


def convolved(network, cell):
    """The distribution the slow way: one user at a time, from the power of the matrix."""
    total = np.ones(1)
    for group in (network.groups[index] for index in cell.groups):
        counts = split_users(group.count, group.mix).values()
        for chain, count in zip(group.chains, counts, strict=True):
            settled = np.linalg.matrix_power(chain.transitions, 512)[0]
            one = np.bincount(group.held[cell.name][: len(settled)], settled)
            for _ in range(count):
                total = np.convolve(total, one)
    return total


@settings(max_examples=50)
@given(scenarios())
def test_the_distribution_sums_to_1_and_is_the_convolution(scenario):
    loaded = load_periods(scenario)[0]
    for cell, demand in loaded.cells:
        expected = convolved(loaded.network, cell)
        assert demand.probability.sum() == pytest.approx(1, abs=1e-12)
        padded = np.pad(expected, (0, demand.bearers[-1] + 1))
        np.testing.assert_allclose(demand.probability, padded[demand.bearers], atol=1e-10)
        limit = loaded.network.shortfall_limit
        assert expected[demand.needed + 1 :].sum() <= limit + 1e-10
        assert demand.needed == 0 or limit == 0 or expected[demand.needed :].sum() > limit - 1e-10


@settings(max_examples=15)
@given(scenarios())
def test_exact_and_simulated_demand_agree(scenario):
    loaded, rng = load_periods(scenario)[0], np.random.default_rng(0)
    network, runs = loaded.network, np.tile(loaded.network.population, (20, 1))
    plain = simulate(compile_flows(network, network.cells, runs), len(CELLS), rng)
    compiled = simulated_statistics(network, runs, rng)
    for index, (_, demand) in enumerate(loaded.cells):
        mean, deviation = demand.total.mean[0], demand.total.deviation[0]
        settled, fast = plain[:, index, SETTLING_STEPS:], compiled[index]
        for found in ((settled.mean(), settled.std()), (fast.mean.mean(), fast.deviation.mean())):
            assert found == pytest.approx((mean, deviation), abs=0.06 * deviation + 0.01)


@settings(max_examples=40)
@given(scenarios())
def test_one_more_user_of_any_type_never_lowers_demand(scenario):
    network = compile_rrc_network(scenario)
    for cell in network.cells:
        users = cell.users_by_kind(network.population[None, list(cell.groups)])
        before = exact_statistics(cell, users, network.shortfall_limit)
        after = exact_statistics(cell, users + np.eye(users.shape[1]), network.shortfall_limit)
        assert (after.quantile >= before.quantile).all()
        assert (after.mean >= before.mean - 1e-9).all()


def exact_result(scenario):
    loaded = load_periods(scenario)[0]
    return summarize([loaded], [describe_cells(loaded, loaded.fixed_states("exact"))])


@settings(max_examples=40)
@given(scenarios(), limits)
def test_a_tighter_limit_never_saves_more(scenario, other):
    tight, loose = (
        exact_result(scenario.model_copy(update={"qos": type(scenario.qos)(max_shortfall_pct=pct)}))
        for pct in sorted([other, scenario.qos.max_shortfall_pct])
    )
    assert tight.energy.saving_pct <= loose.energy.saving_pct + 1e-9
    assert tight.energy.floor_power_w <= tight.energy.mean_power_w + 1e-9


@settings(max_examples=50)
@given(scenarios())
def test_the_chosen_state_is_the_cheapest_that_suffices(scenario):
    loaded = load_periods(scenario)[0]
    for (cell, demand), state in zip(loaded.cells, loaded.fixed_states("exact"), strict=True):
        bearers, power_w = cell.ladder.bearers, cell.ladder.power_w(range(len(cell.ladder.names)))
        enough = bearers >= min(demand.needed, bearers.max())
        assert enough[state]
        assert power_w[state] == pytest.approx(power_w[enough].min())


def test_a_million_users_are_a_binomial(testbed):
    changes = {"count": 10**6, "bearers": [{"n258": 1}], "mix.heavy": 1, "mix.normal": 0}
    changes |= {"mix.light": 0}
    scenario = greenctl.load(testbed, set={f"ue_groups.hotspot.{k}": v for k, v in changes.items()})
    network = compile_rrc_network(scenario)
    connected = network.groups[3].chains[0].stationary[2]
    demand = exact_demand(network.cells[4], network.population, 1e-4)
    assert demand.needed == binom.isf(1e-4, 10**6, connected)


def test_a_chain_needs_no_inactive_state():
    chain = compile_chain(Rrc(attach=0.1, detach=0.3), 1)
    assert chain.stationary == pytest.approx([0.75, 0, 0.25])


@pytest.mark.parametrize("p", [1e-6, 0.03, 0.5, 1.0])
def test_alias_tables_hold_the_binomial(p):
    for users, row in enumerate(_alias_tables(np.array([p]))[0]):
        keep = (row // COLUMNS) / 2**26
        drawn = (keep + np.bincount(row % COLUMNS, 1 - keep, COLUMNS)) / COLUMNS
        np.testing.assert_allclose(drawn, binom.pmf(range(COLUMNS), users, p), atol=1e-7)
