"""A scenario made ready for the slot kernel: its network for training, and for evaluation."""

from dataclasses import dataclass, replace
from functools import cached_property

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.policies.rules import FIXED_RULES, Rule
from greenctl.studies.packet.policies.tuned import tune
from greenctl.studies.packet.policies.validator import Task, Trial
from greenctl.studies.packet.ris.surfaces import SurfaceControl
from greenctl.studies.packet.simulation.initial_state import InitialState, initial_state_of
from greenctl.studies.packet.simulation.measure import Measurement, RunLength, measure
from greenctl.studies.packet.simulation.run_length import evaluation_length
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.progress import Progress

MOST_RUNS_AT_ONCE = 16


@dataclass(frozen=True)
class PacketSetup:
    scenario: Scenario
    network: PacketNetwork
    surfaces: SurfaceControl | None
    progress: Progress

    @property
    def seed(self) -> int:
        return self.scenario.simulation.seed

    @property
    def limits(self) -> Limits:
        return Limits.of(self.scenario)

    @property
    def late_limit(self) -> float:
        return self.limits.late_share

    @cached_property
    def training(self) -> InitialState:
        if self.surfaces is None:
            return self.evaluation
        return initial_state_of(self.surfaces.attach(self.network, "training"))

    @cached_property
    def evaluation(self) -> InitialState:
        if self.surfaces is None:
            return initial_state_of(self.network)
        return initial_state_of(self.surfaces.attach(self.network, "evaluation"))

    @cached_property
    def length(self) -> RunLength:
        return evaluation_length(self.evaluation, self.scenario)

    @cached_property
    def task(self) -> Task:
        slots = self.length.slots * self.length.replications
        return Task(self.training, self.seed, self.limits, evaluation_slots=slots)

    @cached_property
    def tuned(self) -> Trial[Rule]:
        return tune(self.task, self.progress)

    def fixed_policy(self, name: str) -> Rule:
        return self.tuned.policy if name == "tuned" else FIXED_RULES[name](self.evaluation)

    def evaluation_runs(self, count: int = 1) -> Runs:
        return Runs(self.evaluation, self.seed, Split.EVALUATION, count)

    def measure(self, policy: Policy) -> Measurement:
        count = min(self.length.replications, MOST_RUNS_AT_ONCE) if policy.is_batched else 1
        return measure(self.evaluation_runs(count), policy, self.length)

    def with_best_phases(self) -> "PacketSetup":
        return replace(self, surfaces=self.surfaces and self.surfaces.without_learning())

    def without_surfaces(self) -> "PacketSetup":
        network = self.surfaces.bare_network(self.network) if self.surfaces else self.network
        return replace(self, network=network, surfaces=None)
