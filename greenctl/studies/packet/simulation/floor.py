"""A lower bound on the power of any policy that sends the same bits."""

import numpy as np

from greenctl.studies.packet.kernel.draws import LARGEST_EXPONENTIAL
from greenctl.studies.packet.network.rates import efficiency
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.support.arrays import Floats


def _lowest_power_w(initial: InitialState) -> Floats:
    """Return the least that each cell can draw, in any level or move."""
    sim = initial.sim
    usable = np.arange(sim.levels.shape[1]) < sim.cells["level_count"][:, None]
    resting = np.where(usable, sim.levels["power"][sim.cells["radio"]], np.inf)
    zooms = sim.zooms["power"][sim.cells["radio"]]
    sending = np.where(zooms > 0, zooms, np.inf).min(axis=1)
    resting[:, 0] = np.where(sim.cells["can_idle"], resting[:, 0], sending)
    routes = sim.routes[sim.cells["radio"]]
    taken = (routes["hop_time"] > 0) & usable[:, :, None] & usable[:, None, :]
    moving = np.where(taken, routes["hop_power"], np.inf).min(axis=(1, 2))
    return np.minimum.reduce([resting.min(axis=1), moving, sending])


def floor_power_w(initial: InitialState, sent_bits_per_slot: Floats) -> float:
    """Each cell at its lowest power, plus its SSBs, plus each bit at the best rate there can be."""
    sim, network = initial.sim, initial.network
    cells, links, pools = sim.cells, sim.links, network.surfaces
    lowest_w = _lowest_power_w(initial)
    # Rounded down, because a run need not cover a whole number of periods.
    ssb_share = 0.9 * cells["ssb_time"] / np.maximum(cells["ssb_period"], 1)
    floor_w = (lowest_w + ssb_share * np.maximum(cells["ssb_power"] - lowest_w, 0)).sum()

    peak = np.full(links.shape, LARGEST_EXPONENTIAL if network.rate.rayleigh else 1.0)
    if pools is not None:
        floor_w += pools.power_w[pools.always_on].sum()
        peak[links["surface"] >= 0] = pools.gain.max(initial=0)
    cell = links["cell"]
    zooms = sim.zooms[cells["radio"][cell]]
    rate = efficiency(network.rate, (links["snr"] * peak)[..., None] * zooms["tx"])
    # With a band each, all the users that a cell covers may be sent to at once.
    covered = np.bincount(cell[cell >= 0], minlength=len(cells))
    rate *= (cells["rate_scale"] * np.where(cells["per_link"], covered, 1))[cell][..., None]
    possible = (rate > 0) & (cell >= 0)[..., None]
    extra_w = zooms["power"] - lowest_w[cell][..., None]
    bit_cost = np.divide(extra_w, rate, out=np.full(rate.shape, np.inf), where=possible)
    cheapest = bit_cost.min(axis=(1, 2), initial=np.inf)
    return float(floor_w + sent_bits_per_slot @ np.where(np.isfinite(cheapest), cheapest, 0))
