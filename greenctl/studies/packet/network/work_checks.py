"""Refuses a study whose runs would not end, from the work that its traffic implies."""

from collections.abc import Iterator

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.loads import Loads, arrival_rates, offered_bps
from greenctl.studies.packet.network.packet_network import PacketNetwork, UserType
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted

MOST_EVENTS = 10_000_000_000
"""Packets, SSBs and slots in which a cell sends, in one evaluation or search."""
LONG_DEADLINE_S, MOST_PACKETS_IN_A_LONG_DEADLINE = 60, 20_000
"""A search makes dozens of runs, and each spans many deadlines, whatever `simulation` says."""
DEADLINES_IN_A_RUN, PACKETS_IN_AN_EVALUATION = 10, 200_000
"""The least that the warm-up and the measurement hold by default."""
DEADLINES_IN_A_SEARCH = 1500
"""About what the trials of `tuned` span together."""
TRICKLE_SHARE = 0.001
"""The deadline of so small a share of the bits does not lengthen a run."""


def endless_runs(scenario: Scenario, network: PacketNetwork, loads: Loads) -> Iterator[Problem]:
    packets_per_s = np.bincount(network.users.type, arrival_rates(network))
    kind = _longest_deadline(network)
    wait_s, what = kind.deadline_s, f"deadline of {quoted(kind.name)}"
    path: KeyPath = ("ue_types", kind.name, "deadline_ms")
    if network.slot_s > wait_s:
        wait_s, what, path = network.slot_s, "slot", ("simulation", "slot_ms")
    waiting = wait_s * packets_per_s.sum()
    if wait_s > LONG_DEADLINE_S and waiting > MOST_PACKETS_IN_A_LONG_DEADLINE:
        message = (
            f"{waiting:,.0f} packets arrive within the {wait_s:,g} s {what}, "
            f"and the limit is {MOST_PACKETS_IN_A_LONG_DEADLINE:,}"
        )
        hint = f"a run must span many of these; one of up to {LONG_DEADLINE_S} s has no such limit"
        yield Problem("limit", path, message, hint)
        return

    run, span_s = scenario.simulation, DEADLINES_IN_A_RUN * wait_s
    default_s = max(span_s, PACKETS_IN_AN_EVALUATION / packets_per_s.sum() / run.replications)
    warmup_s = span_s if run.warmup_s is None else run.warmup_s
    stated_s = run.replications * (warmup_s + (run.duration_s or span_s))
    busy_s = run.replications * (warmup_s + (run.duration_s or default_s))
    search_s = DEADLINES_IN_A_SEARCH * wait_s
    stated_s, busy_s = max(stated_s, search_s), max(busy_s, search_s)
    ssbs_per_s = np.array([1 / r.ssb.period_s if r.ssb else 0 for r in network.radios])
    heaviest = network.user_types[packets_per_s.argmax()].name
    events: dict[tuple[str, KeyPath], float] = {
        ("packets", ("ue_types", heaviest, "traffic")): stated_s * packets_per_s.sum(),
        ("SSBs", ("simulation",)): stated_s * ssbs_per_s[network.cells.radio].sum(),
        ("slots of sending", ("simulation",)): busy_s * loads.busy.sum() / network.slot_s,
    }
    (things, path), count = max(events.items(), key=lambda item: item[1])
    if count > MOST_EVENTS:
        message = f"a run has about {count:.2g} {things}, and the limit is {MOST_EVENTS:.0e}"
        hint = "check the traffic's units, the deadlines and `simulation.duration_s`"
        yield Problem("limit", path, message, hint)


def _longest_deadline(network: PacketNetwork) -> UserType:
    """Return the type with the longest deadline, leaving out a mere trickle."""
    kinds = network.user_types
    order = np.argsort([kind.deadline_s for kind in kinds])
    bits = np.cumsum(np.bincount(network.users.type, offered_bps(network))[order])
    return kinds[order[np.searchsorted(bits, (1 - TRICKLE_SHARE) * bits[-1])]]
