"""From a rule's price of throughput to what each cell stands to lose, and so how it sleeps.

While a cell with `a` arrivals a slot has nothing to send, a level costs

    power + trip energy x (a + SSBs a slot) + price x the sum over its users of rate x lost UPT

where a file of S bits that would take D loses S / D - S / (D + the time to wake).
"""

from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.state import NEVER
from greenctl.studies.packet.simulation.initial_state import InitialState, remembered
from greenctl.support.arrays import Floats, Ints

EXPECTED_FRAGILITY = 0.3
"""The share of its fragility that a link is expected to lose to interference."""
BLEND = 1.3
"""Within this factor of the price at which two levels tie, an inactivity timer mixes them."""


class RuleSettings(NamedTuple):
    """A rule's numbers. None depends on the network's size or units, so they carry over."""

    price: float = 0.0
    """The share of an awake network's power that is worth the same share of its throughput."""
    max_wait_s: float = 0.0
    """How long a packet may wait for a sleeping cell, if its deadline allows. 0 wakes at once."""
    sleep_weight: float = 0.0
    """The factor on the throughput that a sleep level costs. With 0 the depths stand as given."""
    harm_weight: float = 1.0
    """The factor on what sending costs the neighbours."""
    crowding: float = 0.15
    """The share of its throughput that a file is taken to lose by finding its cell busy."""
    fairness: float = 0.1
    """From 0, where a file counts by its throughput, to 1, where slow files count as fast ones."""


class Stakes(NamedTuple):
    """A rule's settings in the kernel's units. Arrays are [C]."""

    price: float
    mean_throughput: float
    load: Floats
    crowding_cost: Floats
    wake_stake: Floats
    first_depth: Ints
    depth: Ints
    inactivity: Ints


@remembered
def _reference(initial: InitialState) -> tuple[Floats, float, float]:
    """Return [U, K] a file's expected slots, and an awake network's power and UPT a slot."""
    sim = initial.sim
    rates = sim.links["mean_rate"] * (1 - EXPECTED_FRAGILITY * sim.links["fragility"])
    bits = sim.sources["bits"][sim.users["type"]]
    work, files = bits[:, None] / rates, sim.users["rate"] * (sim.users["link_count"] > 0)
    sending_w = (
        initial.full_points["power"][:, 0] - sim.cells["awake_power"][sim.links["cell"][:, 0]]
    )
    power_w = sim.cells["awake_power"].sum() + files @ (work[:, 0] * sending_w)
    return work, float(power_w), float(files @ (bits / (0.5 + work[:, 0])))


def stakes_of(
    initial: InitialState, serving_link: Ints, deepest: Ints, settings: RuleSettings
) -> Stakes:
    sim, everyone = initial.sim, np.arange(len(serving_link))
    cells, users, levels = sim.cells, sim.users, sim.levels[sim.cells["radio"]]
    works, power_w, throughput = _reference(initial)
    price = settings.price * power_w / max(throughput, 1e-300)
    serving, work = sim.links["cell"][everyone, serving_link].clip(0), works[everyone, serving_link]
    files, bits = users["rate"] * (users["link_count"] > 0), sim.sources["bits"][users["type"]]

    def by_cell(values: Floats) -> Floats:
        return np.bincount(serving, files * values, len(cells)).astype(float)

    kept = np.stack([by_cell(bits / (0.5 + work + wake[serving])) for wake in levels["wake"].T], 1)
    lost = price * (kept[:, :1] - kept)
    arrivals = by_cell(np.ones(len(users)))
    first_depth, depth, inactivity = deepest, deepest, np.zeros(len(cells), int)
    if settings.sleep_weight:
        trips = arrivals + (cells["ssb_period"] > 0) / np.maximum(cells["ssb_period"], 1)
        resting = levels["power"] + levels["trip_energy"] * trips[:, None]
        resting[:, 0] = cells["awake_power"]
        resting[np.arange(levels.shape[1]) > deepest[:, None]] = np.inf
        first_depth, depth, deep_share = _blend(resting, settings.sleep_weight * lost)
        inactivity = np.minimum(-np.log(deep_share) / np.maximum(arrivals, 1e-300), NEVER).round()
    return Stakes(
        price=price,
        mean_throughput=throughput / max(files.sum(), 1e-300),
        load=by_cell(work),
        crowding_cost=settings.crowding * price * kept[:, 0],
        wake_stake=lost[np.arange(len(cells)), cells["level_count"] - 1],
        first_depth=first_depth,
        depth=depth,
        inactivity=inactivity,
    )


def _blend(resting: Floats, lost: Floats) -> tuple[Ints, Ints, Floats]:
    """Return a lighter and a deeper level, and the share of files that should find the deeper.

    The share moves smoothly with the price, so that the rule can just meet a limit on throughput.
    """
    cells = np.arange(len(resting))
    light, deep = ((resting + factor * lost).argmin(axis=1) for factor in (BLEND, 1 / BLEND))
    saved, dearer = (
        resting[cells, light] - resting[cells, deep],
        lost[cells, deep] - lost[cells, light],
    )
    worth = np.divide(saved, dearer, out=np.full(len(cells), BLEND), where=dearer > 0)
    return light, deep, np.clip(0.5 + np.log(worth.clip(1e-9)) / (2 * np.log(BLEND)), 1e-3, 1)
