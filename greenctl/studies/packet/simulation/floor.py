"""A lower bound on the power of any policy that carries the offered traffic."""

import numpy as np

from greenctl.studies.packet.kernel.draws import LARGEST_EXPONENTIAL
from greenctl.studies.packet.network.rates import efficiency
from greenctl.studies.packet.simulation.initial_state import InitialState, remembered
from greenctl.support.arrays import Floats


def _lowest_power_w(initial: InitialState) -> Floats:
    """Return the least that each cell can draw, in any level or move."""
    sim = initial.sim
    usable = np.arange(sim.levels.shape[1]) < sim.cells["level_count"][:, None]
    resting = np.where(usable, sim.levels["power"][sim.cells["radio"]], np.inf)
    points = sim.points[sim.cells["radio"]]
    sending = np.where(points["band"] > 0, points["power"], np.inf).min(axis=1)
    resting[:, 0] = np.where(sim.cells["can_idle"], resting[:, 0], sending)
    routes = sim.routes[sim.cells["radio"]]
    taken = (routes["hop_time"] > 0) & usable[:, :, None] & usable[:, None, :]
    moving = np.where(taken, routes["hop_power"], np.inf).min(axis=(1, 2))
    return np.minimum.reduce([resting.min(axis=1), moving, sending])


@remembered
def least_bit_costs(initial: InitialState) -> Floats:
    """Return [U] the least watt-slots that a bit can add, at any link, operating point and fade."""
    sim, network = initial.sim, initial.network
    cells, links, cell = sim.cells, sim.links, sim.links["cell"]
    peak = np.full(links.shape, LARGEST_EXPONENTIAL if network.rate.rayleigh else 1.0)
    if network.surfaces is not None:
        peak[links["surface"] >= 0] = network.surfaces.gain.max(initial=0)
    # With a band each, all the users that a cell covers may be sent to at once.
    covered = np.bincount(cell[cell >= 0], minlength=len(cells))
    scale = (cells["full_rate_scale"] * np.where(cells["per_link"], covered, 1))[cell] * (cell >= 0)
    lowest_w, cheapest = _lowest_power_w(initial)[cell], np.full(len(cell), np.inf)
    for of_radios in sim.points.T:
        point = of_radios[cells["radio"][cell]]
        rate = scale * point["band"] * efficiency(network.rate, links["snr"] * peak * point["gain"])
        costs = np.full(rate.shape, np.inf)
        np.divide(point["power"] - lowest_w, rate, out=costs, where=rate > 0)
        cheapest = np.minimum(cheapest, costs.min(axis=1, initial=np.inf))
    return np.where(np.isfinite(cheapest), cheapest, 0)


def floor_power_w(initial: InitialState, bits_per_slot: Floats) -> float:
    """Each cell at its lowest power, plus its SSBs, plus each of [U] bits at its least cost."""
    cells, pools, lowest_w = initial.sim.cells, initial.network.surfaces, _lowest_power_w(initial)
    # Rounded down, because a run need not cover a whole number of periods.
    ssb_share = 0.9 * cells["ssb_time"] / np.maximum(cells["ssb_period"], 1)
    floor_w = (lowest_w + ssb_share * np.maximum(cells["ssb_power"] - lowest_w, 0)).sum()
    if pools is not None:
        floor_w += pools.power_w[pools.always_on].sum() + np.sum(pools.controller_w)
    return float(floor_w + bits_per_slot @ least_bit_costs(initial))
