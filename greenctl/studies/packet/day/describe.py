"""A day's loads, for `show` and for the checks."""

from dataclasses import replace

import numpy as np

from greenctl.radio.profiles import compile_day
from greenctl.reporting.console import plain
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.loads import offered_bps
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.study import Description
from greenctl.support.wording import counted


def with_day(scenario: Scenario, described: Description) -> Description:
    profile = compile_day(scenario)
    low, high = (100 * pick(list(profile.share.values())) for pick in (np.min, np.max))
    fact = (
        f"Day: {counted(profile.periods, 'period')} of {profile.period_h:.3g} h, with "
        f"{low:.4g}% to {high:.4g}% of the stated traffic. The loads here are those at 100%."
    )
    return replace(described, facts=[*described.facts, plain(fact)])


def at_busiest(scenario: Scenario, network: PacketNetwork) -> PacketNetwork:
    """Return the network in the period with the most traffic."""
    users, share = network.users, compile_day(scenario).share
    shares = np.stack([share[name] for name in users.group_names], axis=1)
    stated_bps = np.bincount(users.group, offered_bps(network), shares.shape[1])
    scale = shares[(shares @ stated_bps).argmax()][users.group]
    return replace(network, users=replace(users, traffic_scale=scale * users.traffic_scale))
