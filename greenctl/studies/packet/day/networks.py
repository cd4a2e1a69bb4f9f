"""One drop of users in the slot kernel, at any load and under any plan."""

import math
import threading
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.steps import CellSteps
from greenctl.studies.packet.network.packet_network import UserType
from greenctl.studies.packet.network.periods import PeriodNetworks
from greenctl.studies.packet.simulation.initial_state import InitialState, initial_state_of
from greenctl.studies.packet.simulation.measure import RunLength
from greenctl.studies.packet.simulation.run_length import (
    evaluation_length,
    length_for,
    longest_deadline,
    packets_to_judge,
)
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Floats, Ints

REPLICATIONS = 4
LEAST_PACKETS, LATE_PACKETS = 15_000, 100
"""A period's sample has so many packets, or more, until its limit allows so many late ones."""
FILES_PER_USER = 4
"""The slowest users are found from each one's mean, which takes several files."""
MEASURED_DEADLINES, WARMUP_DEADLINES = 2, 1
STATES_KEPT = 2
"""By each thread: the network with everything on, and one under a plan."""


class DayNetworks:
    """`share` is [G], each group's share of its stated traffic, and `steps` is [C]."""

    def __init__(self, scenario: Scenario, user_types: tuple[UserType, ...] | None = None) -> None:
        self.scenario, self.periods = scenario, PeriodNetworks(scenario, user_types)
        self.compiled = self.periods.compilation
        self._of_thread = threading.local()

    @cached_property
    def steps(self) -> CellSteps:
        return CellSteps.of(self.scenario, self.compiled.deployment.cells)

    def initial(self, share: Floats, steps: Ints | None = None) -> InitialState:
        """Return the network at slot 0, by default with everything on."""
        steps = self.steps.top if steps is None else steps
        if not hasattr(self._of_thread, "initial"):
            self._of_thread.initial = lru_cache(STATES_KEPT)(self._build)
        return self._of_thread.initial(tuple(share.tolist()), tuple(steps.tolist()))

    def _build(self, share: tuple[float, ...], chosen: tuple[int, ...]) -> InitialState:
        scale, steps = np.array(share)[self.compiled.population.group], np.array(chosen)
        network = self.periods.network(scale, steps == OFF, self.steps.held_states(steps))
        return initial_state_of(network)

    def sample_length(self, initial: InitialState, split: Split, effort: float = 1) -> RunLength:
        """Return how much of a period to simulate. It is the same under every plan."""
        scenario, scale = self.scenario, initial.network.users.traffic_scale
        packets = packets_to_judge(scenario.qos.max_late_pct / 100, LATE_PACKETS, LEAST_PACKETS)
        packets = effort * max(packets, FILES_PER_USER * int(np.count_nonzero(scale)))
        length = length_for(initial, split, packets, REPLICATIONS, MEASURED_DEADLINES)
        descent_ms = max(
            sum(level.transition_ms + level.hold_ms for level in radio.sleep.values())
            for radio in scenario.radios.values()
        )
        warmup = WARMUP_DEADLINES * longest_deadline(initial)
        return replace(length, warmup=math.ceil(warmup + descent_ms / scenario.simulation.slot_ms))

    def evaluation_length(self, initial: InitialState, is_whole_day: bool) -> RunLength:
        """A load that never changes is measured as without a day. Stated lengths hold."""
        usual, settings = evaluation_length(initial, self.scenario), self.scenario.simulation
        if is_whole_day:
            return usual
        sample = self.sample_length(initial, Split.EVALUATION)
        is_stated = "replications" in settings.model_fields_set
        return RunLength(
            usual.slots if settings.duration_s else sample.slots,
            sample.warmup if settings.warmup_s is None else usual.warmup,
            usual.replications if is_stated else sample.replications,
        )
