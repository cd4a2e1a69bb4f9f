"""How long to simulate when the scenario does not say."""

import math

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measure import RunLength
from greenctl.studies.packet.simulation.streams import Split, traffic_sources

WARMUP_DEADLINES = 10
LEAST_DEADLINES = 10
SEARCH_REPLICATIONS, SEARCH_DEADLINES = 6, 4
MOST_SLOTS = 1e10
SSBS_PER_PACKET = 100
TRICKLE_SHARE, TRICKLE_DEADLINE_S = 0.001, 10


def packets_to_judge(late_limit: float, allowed_late: int, least: int) -> float:
    """Return the packets among which the limit allows `allowed_late`, within 1 to 5 x `least`."""
    return float(np.clip(allowed_late / max(late_limit, 1e-9), least, 5 * least))


def affordable_slots(initial: InitialState, ssbs: float) -> float:
    """Return the slots that hold this many SSBs. Without those, idle slots cost nothing."""
    periods = initial.sim.cells["ssb_period"]
    return min(ssbs / max((1 / periods[periods > 0]).sum(), 1e-12), MOST_SLOTS)


def longest_deadline(initial: InitialState) -> float:
    """Return the longest deadline in slots, but not the minutes or hours of a mere trickle."""
    users = initial.sim.users
    order = np.argsort(users["deadline"])
    bits = np.cumsum((users["rate"] * initial.sim.sources["bits"][users["type"]])[order])
    of_nearly_all = users["deadline"][order[np.searchsorted(bits, (1 - TRICKLE_SHARE) * bits[-1])]]
    affordable = min(users["deadline"].max(), TRICKLE_DEADLINE_S / initial.network.slot_s)
    return float(max(of_nearly_all, affordable, 1))


def length_for(
    initial: InitialState,
    split: Split,
    packets: float,
    replications: int,
    deadlines: int = LEAST_DEADLINES,
) -> RunLength:
    """Return a run length that holds about `packets`, and replays the longest trace whole."""
    sim = initial.sim
    sources = traffic_sources(initial.network, split)[0][sim.users["type"]]
    deadline = longest_deadline(initial)
    slots = (
        packets
        / max((initial.network.users.traffic_scale / sources["mean_gap"]).sum(), 1e-12)
        / replications
    )
    if span := sources["trace_span"].max(initial=0):
        slots = span * max(round(slots / span), 1)
    slots = min(slots, affordable_slots(initial, SSBS_PER_PACKET * packets) / replications)
    warmup = min(WARMUP_DEADLINES, deadlines) * deadline + sim.routes["travel"].max()
    return RunLength(math.ceil(max(slots, deadlines * deadline)), math.ceil(warmup), replications)


def search_length(
    initial: InitialState, split: Split, late_limit: float, effort: float
) -> RunLength:
    """Return how long a search tries each candidate. `effort` multiplies the usual packets."""
    packets = effort * packets_to_judge(late_limit, 80, 30_000)
    return length_for(initial, split, packets, SEARCH_REPLICATIONS, SEARCH_DEADLINES)


def evaluation_length(initial: InitialState, scenario: Scenario) -> RunLength:
    """The default warm-up ignores `control`, so that variants are measured on the same packets."""
    settings = scenario.simulation
    packets = packets_to_judge(scenario.qos.max_late_pct / 100, 300, 200_000)
    descent_ms = max(
        sum(level.transition_ms + level.hold_ms for level in radio.sleep.values())
        for radio in scenario.radios.values()
    )
    warmup = WARMUP_DEADLINES * longest_deadline(initial)
    warmup = math.ceil(warmup + descent_ms / settings.slot_ms)
    default = length_for(initial, Split.EVALUATION, packets, settings.replications)
    slot_s = initial.network.slot_s
    return RunLength(
        max(round(settings.duration_s / slot_s), 1) if settings.duration_s else default.slots,
        warmup if settings.warmup_s is None else round(settings.warmup_s / slot_s),
        settings.replications,
    )
