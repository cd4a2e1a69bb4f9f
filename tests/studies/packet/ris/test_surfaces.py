"""Surfaces in a scenario: their channel, their pools and their checks."""

import numpy as np
import pytest

import greenctl
from greenctl.scenario.diagnostics import ScenarioError
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.checks import check
from greenctl.studies.packet.ris.controllers import best_settings
from greenctl.studies.packet.ris.pools import link_sets, steered_gains
from greenctl.studies.packet.ris.surfaces import prepare_surfaces

QUICK = {"simulation.duration_s": 5, "simulation.replications": 2}


def metrics(control):
    return control.report(0, 0, None, None).surfaces["facade"]


def alone(pools, link):
    nobody = pools.gain.shape[2]
    return pools.gain[pools.steered_set[0, link, nobody, nobody]]


def test_a_link_gets_what_the_papers_equations_give(controlled):
    """Fourth user from the east site, worked out from the positions alone."""
    network, control = controlled()
    pools = control.attach(network, "evaluation").surfaces
    site, surface, user = np.array([[204.57, 124.73], [153.6, 146.15], [199.17, 89.26]])
    hops = np.linalg.norm([site - surface, user - surface], axis=1)
    reflected = 128 * np.prod(np.sqrt(10 / 11 * 0.1) / hops) * np.sinc(1 / 8)
    ratio = reflected / np.linalg.norm(site - user) ** -1.75
    link = pools.link_index[3, 0]
    expected = ratio**2 + ratio * np.sqrt(np.pi) + 1
    assert alone(pools, link)[:, link].mean() == pytest.approx(expected, rel=0.02)


def test_gain_grows_as_the_square_of_the_elements(controlled):
    close = {"changes": {"ue_groups.users.blockage_db": 60}}
    small, large = (metrics(controlled(elements=n, **close)[1]).gain_db for n in (64, 256))
    assert large - small == pytest.approx(20 * np.log10(4), abs=0.15)


def test_random_phases_add_power_in_proportion_to_the_elements(controlled):
    network, control = controlled(controller="random")
    links = control.placement.surfaces[0]
    element = links.scale * links.hops.rms[links.cell_hop] * links.hops.rms[links.user_hop]
    gain = control.attach(network, "evaluation").surfaces.gain
    np.testing.assert_allclose(gain.mean(axis=(0, 1)), 1 + 128 * element**2, rtol=0.05)
    assert metrics(control).share_of_optimum < 0.06


def test_pools_hold_what_the_chosen_settings_give_every_link(controlled):
    links = controlled(elements=8)[1].placement.surfaces[0]
    seen = []

    def spy(channels, responses):
        seen.append((channels, best_settings(channels, responses)))
        return seen[-1][1]

    count = len(links.snr)
    gains = steered_gains(links, spy, [link_sets(links, 1, count)], 1, np.random.default_rng(0))
    ((channels, chosen),) = seen
    for steered in range(count):
        for link in range(count):
            paths = channels.cascade[link, 0] * links.responses[chosen[steered]]
            power = abs(channels.direct[link, 0] + paths.sum()) ** 2
            assert gains[steered, 0, link] == pytest.approx(power, rel=1e-3)


def test_sets_are_of_different_users_and_sharing_costs_each_link(controlled):
    network, control = controlled(elements=32)
    pools = control.attach(network, "evaluation").surfaces
    user = np.empty(pools.gain.shape[2], int)
    user[pools.link_index[pools.link_surface == 0]] = np.nonzero(pools.link_surface == 0)[0]
    rows = np.argwhere(pools.steered_set[0] >= 0)
    assert len(rows) == len(pools.gain) == 10 + 39 + 74
    for row in rows:
        members = row[row < len(user)]
        assert len(set(user[members])) == len(members)
        for link in members:
            shared = pools.gain[pools.steered_set[0, *row], :, link]
            assert np.all(shared <= alone(pools, link)[:, link] * 1.0001)


def test_exact_steers_one_link_at_a_time(controlled):
    network, control = controlled(controller="exact")
    assert len(control.attach(network, "evaluation").surfaces.gain) == 10


def test_draws_repeat_and_differ_by_split_and_seed(controlled):
    def gain(split, seed):
        network, control = controlled(changes={"simulation.seed": seed}, elements=4)
        return control.attach(network, split).surfaces.gain

    first = gain("evaluation", 0)
    np.testing.assert_array_equal(first, gain("evaluation", 0))
    assert not np.isclose(first, gain("training", 0)).mean() > 0.01
    assert not np.isclose(first, gain("evaluation", 1)).mean() > 0.01


def test_a_surface_reflects_only_in_front(controlled):
    network, control = controlled(azimuth_deg=180)
    users, slots = np.nonzero(control.placement.link_surface == 0)
    assert set(users) == {0, 3, 4}
    assert 0 not in network.links.cell[users, slots]


def test_each_link_goes_to_the_surface_that_helps_it_most(controlled):
    facade = {"x_m": 153.6, "y_m": 146.15, "elements": 16}
    both = {"facade": facade, "near": facade | {"x_m": 200, "y_m": 92}}
    network, control = controlled(changes={"ris": both})
    pools = control.attach(network, "evaluation").surfaces
    assert (pools.link_surface[3, 0], pools.link_surface[4, 0]) == (1, 0)
    assert pools.power_w.tolist() == [0.024, 0.024]


def test_many_surfaces_in_a_large_network_give_bounded_pools(examples):
    surfaces = {f"s{n}": {"x_m": 60 * n - 600, "y_m": 90, "elements": 512} for n in range(20)}
    changes = {"ris": {name: s | {"controller": "random"} for name, s in surfaces.items()}}
    scenario = greenctl.load(examples / "urban-macro.yaml", set=changes)
    network = compile_packet_network(scenario)
    pools = prepare_surfaces(scenario, network, None).attach(network, "evaluation").surfaces
    assert pools.gain.nbytes + pools.steered_set.nbytes < 100e6
    owned, nobody = pools.link_surface >= 0, pools.gain.shape[2]
    assert owned.sum() > 100
    assert np.all(
        pools.steered_set[pools.link_surface[owned], pools.link_index[owned], nobody, nobody] >= 0
    )


def test_power_counts_always_or_when_used_and_not_when_off(example):
    def run(**changes):
        small = {"ris.facade.controller": "exact"}
        return greenctl.evaluate(example, "wake-on-arrival", set=QUICK | small | changes)

    always, used = run(), run(**{"ris.facade.powered": "when-used"})
    cells_w = sum(cell.mean_power_w for cell in always.cells.values())
    assert always.energy.mean_power_w == pytest.approx(cells_w + 0.192)
    assert 0 < used.ris.power_w < 0.04
    assert (always.ris.pays_for_itself, used.ris.pays_for_itself) == (False, True)
    off = run(**{"control.ris": False})
    assert off.ris is None
    assert off.energy.mean_power_w == pytest.approx(always.ris.power_without_w)


def test_an_idle_surface_only_costs(example, cli):
    changes = QUICK | {"ris.facade.x_m": 1e6}
    arguments = [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
    shown = cli("evaluate", example, "--policy", "no-sleep", *arguments).stdout
    assert "does not pay for itself: the cells draw 0.000 W less, for 0.192 W spent" in shown


@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        ({}, []),
        ({"ris.facade.x_m": 1e6}, ["surface-idle"]),
        (
            {"ue_groups.users.positions_m": [[150, 140 + n / 9] for n in range(50)]},
            ["surface-full"],
        ),
    ],
)
def test_physical_warnings(example, changes, codes):
    assert [problem.code for problem in check(greenctl.load(example, set=changes))] == codes


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ris.facade.elements": 9000, "ris.facade.phase_bits": 8}, "elements in all"),
        ({"ris.facade.elements": 4096, "optimizers.dccn.preset": "paper"}, "up to 2,048"),
        ({"ris": {f"s{n}": {"x_m": n, "y_m": 0, "elements": 1} for n in range(1000)}}, "1,000"),
        ({"ris.facade.phase_bits": 0}, "phase_bits"),
        ({"ris.facade.rows": 5}, "do not make 5 equal rows"),
        ({"ris.facade.elements": 20_000}, "more power than a cell sends"),
        ({"ris.facade.los_exponent": 1.5}, "less than in free space"),
        ({"ris.facade.reference_gain_db": 30}, "reference_gain_db"),
    ],
)
def test_surfaces_past_a_limit_are_refused(example, changes, message):
    with pytest.raises(ScenarioError, match=message):
        greenctl.load(example, set=changes)
