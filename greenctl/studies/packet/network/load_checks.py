"""Traffic that the cells cannot carry, and deadlines that they cannot meet."""

from collections.abc import Iterator

import numpy as np

from greenctl.scenario.levels import MOST_LEVELS
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.loads import Loads, by_user, tx_ratios
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.support.problems import Problem
from greenctl.support.wording import counted, quoted


def overload(network: PacketNetwork, loads: Loads) -> Iterator[Problem]:
    overloaded, worst = int((loads.load > 1).sum()), int(loads.load.argmax())
    if not overloaded:
        return
    its = loads.cell == worst
    heaviest = np.bincount(network.users.type[loads.user[its]], loads.offered_bps[its]).argmax()
    others = f", with {counted(overloaded - 1, 'other cell')}" if overloaded > 1 else ""
    message = (
        f"cell {quoted(network.cells.names[worst])} is overloaded{others}: its users are offered "
        f"{loads.offered_bps[its].sum() / 1e6:,.4g} Mbit/s, "
        f"which needs about {loads.load[worst]:,.0%} of its time"
    )
    time_share = np.where(its, loads.offered_bps / loads.rate_bps, 0)
    if its.sum() > 1 and time_share.max() > 0.8 * time_share.sum():
        user = loads.user[time_share.argmax()]
        snr_db = 10 * np.log10(network.links.aided_snr[user, 0])
        message += f", mostly for {network.users.names[user]} at an SNR of {snr_db:.1f} dB"
    path = ("ue_types", network.user_types[heaviest].name, "traffic")
    hint = "lower the traffic, or add bandwidth, layers or cells; `greenctl show` gives each load"
    yield Problem("overload", path, message, hint, "warning")


def short_deadlines(scenario: Scenario, network: PacketNetwork) -> Iterator[Problem]:
    """Find deadlines that are missed even by a packet that has the network to itself."""
    links, covered = network.links, network.links.cell[:, 0] >= 0
    snr = links.aided_snr * tx_ratios(network, links.cell, np.array(MOST_LEVELS))
    rate_bps = faded_efficiency(network.rate, snr)[0] * network.cells.rate_scale_hz[links.cell]
    best_bps = np.where(links.cell >= 0, rate_bps, 0).max(axis=1)
    sending_s = by_user(network, "size_bits") / np.where(covered, best_bps, np.inf)
    # A packet first waits for a slot boundary: anything from no time to a whole slot.
    late = np.clip(1 + (sending_s - by_user(network, "deadline_s")) / network.slot_s, 0, 1)
    for index, kind in enumerate(network.user_types):
        own = network.users.type == index
        late_pct, slowest_s = 100 * (late * covered)[own].mean(), sending_s[own].max()
        if late_pct <= scenario.qos.max_late_pct:
            continue
        message = (
            f"about {late_pct:.3g}% of the packets of {quoted(kind.name)} are late even in an "
            f"empty network: one takes up to {1000 * (slowest_s + network.slot_s):,.4g} ms "
            f"with the wait for a slot, against a deadline of {1000 * kind.deadline_s:g} ms"
        )
        key = "five_qi" if scenario.ue_types[kind.name].deadline_ms is None else "deadline_ms"
        is_large = slowest_s > network.slot_s
        remedy = "make packets smaller" if is_large else "lower `simulation.slot_ms`"
        path, hint = ("ue_types", kind.name, key), f"allow more time, or {remedy}"
        yield Problem("deadline-too-short", path, message, hint, "warning")
