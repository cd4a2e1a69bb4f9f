"""Surface controllers on the paper's network: DCCN beside the references, and pool building."""

from functools import partial

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result, best_seconds
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.ris.ascent import ascent_settings
from greenctl.studies.packet.ris.controllers import best_settings
from greenctl.studies.packet.ris.placement import place_surfaces
from greenctl.studies.packet.ris.pools import build_pools, link_sets
from greenctl.studies.packet.ris.surfaces import prepare_surfaces

EXAMPLE = EXAMPLES / "three-cell-ris.yaml"


def _pool_seconds(elements: int) -> float:
    scenario = greenctl.load(EXAMPLE, set={"ris.facade.elements": elements})
    placement = place_surfaces(scenario, compile_packet_network(scenario))
    return best_seconds(partial(build_pools, placement, [best_settings], np.random.default_rng(0)))


def run() -> list[Result]:
    scenario = greenctl.load(EXAMPLE)
    control = prepare_surfaces(scenario, compile_packet_network(scenario), "dccn")
    assert control and control.training
    share = control.report(0, 0, None, None).share_of_optimum or 0
    links, rng = control.placement.surfaces[0], np.random.default_rng(0)
    cases = links.draw(links.draw_direct(128, rng), rng).select(link_sets(links, 3, 100))
    seconds, rates = [], []
    for controller in (control.networks[links.name], ascent_settings):
        rates.append(cases.rates(links.responses[controller(cases, links.responses)]).sum())
        seconds.append(best_seconds(partial(controller, cases, links.responses)))
    small_s = _pool_seconds(128)
    return [
        Result("DCCN, one link: share of the optimum", share, "", at_least=0.98),
        Result(
            "DCCN, three links: share of ascent's sum rate", float(rates[0] / rates[1]), "", 0.99
        ),
        Result("DCCN, three links: speed over ascent", seconds[1] / seconds[0], "x", at_least=10),
        Result("DCCN training", control.training[0], "s", at_most=60),
        Result("Surface pools, 128 elements", small_s, "s"),
        Result(
            "Surface pools, 16 x the elements: time", _pool_seconds(2048) / small_s, "x", None, 16
        ),
    ]
