"""Surfaces of a real size under TR 38.901, and users whose direct paths are blocked."""

import numpy as np
import pytest

import greenctl
from greenctl.scenario.diagnostics import ScenarioError
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.geometry import locate_nodes
from greenctl.studies.packet.ris.surfaces import prepare_surfaces

SMALL = {"ris.facade.elements": 1024, "ris.facade.rows": 32}
QUICK = {"simulation.duration_s": 2, "simulation.replications": 2}


@pytest.fixture(scope="module")
def street(examples):
    return examples / "street-surface.yaml"


@pytest.mark.parametrize(("elements", "rows"), [(64, 8), (4096, 1), (4096, 64)])
def test_each_element_has_its_own_distance(street, elements, rows):
    changes = {"elements": elements, "rows": rows, "azimuth_deg": 180, "rician_k_db": 100}
    scenario = greenctl.load(street, set={f"ris.facade.{k}": v for k, v in changes.items()})
    geometry = locate_nodes(scenario, compile_packet_network(scenario).users)
    link = scenario.ris["facade"], np.array([0]), np.array([2])
    hops, cell_hop, user_hop, factor = geometry.paths(*link)
    found = np.prod([hops.los[hop] * hops.rms[hop] for hop in (*cell_hop, *user_hop)], axis=0)

    pitch = geometry.wavelength_m[0] / 2
    west, up = (np.arange(n) - (n - 1) / 2 for n in (elements // rows, rows))
    places = np.array([(50 - x * pitch, 8, 6 + z * pitch) for z in up for x in west])
    first, second = (np.linalg.norm(places - end, axis=1) for end in ((0, 0, 10), (48, -15, 1.5)))
    expected = np.exp(-1j * np.pi * (first + second) / pitch) / (first * second)
    turn = np.exp(1j * np.angle(found[0] / expected[0]))
    np.testing.assert_allclose(found, expected * turn, rtol=1e-3)
    assert geometry.amplitude(*link) == pytest.approx(factor * np.abs(expected).sum(), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ris.facade.reference_gain_db": -10}, "51 dB better than free space"),
        ({"ris.facade.nlos_exponent": 1.9}, "less than in free space"),
        ({"ris.facade.rows": 4096}, "below the ground"),
    ],
)
def test_impossible_surfaces_are_refused(street, changes, message):
    with pytest.raises(ScenarioError, match=message):
        greenctl.load(street, set=changes)


def test_blockage_weakens_the_direct_path_alone(street):
    def reflected_and_direct(blockage_db):
        changes = SMALL | {"ue_groups.side-street.blockage_db": blockage_db}
        scenario = greenctl.load(street, set=changes)
        network = compile_packet_network(scenario)
        placement = prepare_surfaces(scenario, network, None).placement
        links, side = placement.surfaces[0], placement.link_index[2:, 0]
        return (links.snr * links.scale**2)[side], links.snr[side]

    less, more = reflected_and_direct(30), reflected_and_direct(90)
    np.testing.assert_allclose(more[0], less[0])
    np.testing.assert_allclose(more[1], less[1] * 1e-6)


def test_a_surface_alone_can_cover_users(street):
    changes = SMALL | QUICK | {"ue_groups.side-street.blockage_db": 90}
    report = greenctl.evaluate(street, "wake-on-arrival", set=changes)
    off = greenctl.evaluate(street, "wake-on-arrival", set=changes | {"control.ris": False})
    assert (report.qos.met, report.ris.qos_met_without, off.qos.met) == (True, False, False)
    assert report.ris.power_without_w == pytest.approx(off.energy.mean_power_w)


def test_a_controller_draws_power_also_while_the_elements_rest(street):
    def run(controller_w):
        changes = {"ris.facade.powered": "when-used", "ris.facade.controller_w": controller_w}
        return greenctl.evaluate(street, "wake-on-arrival", set=SMALL | QUICK | changes)

    free, costly = run(0), run(2)
    assert costly.ris.power_w == pytest.approx(free.ris.power_w + 2)
    for total in ("mean_power_w", "floor_power_w", "full_load_power_w"):
        assert getattr(costly.energy, total) == pytest.approx(getattr(free.energy, total) + 2)
