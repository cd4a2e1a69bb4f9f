"""A scenario made ready for the slot kernel: its network for training, and for evaluation."""

from dataclasses import dataclass, replace
from functools import cached_property

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS, GuardMargins
from greenctl.studies.packet.policies.rules import Policy, Rule, no_sleep, wake_on_arrival
from greenctl.studies.packet.policies.tuned import tune
from greenctl.studies.packet.policies.validator import Trial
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
    def late_limit(self) -> float:
        return self.scenario.qos.max_late_pct / 100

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
    def tuned(self) -> Trial[Rule]:
        return tune(self.training, self.seed, self.late_limit, self.progress)

    @property
    def margins(self) -> GuardMargins:
        """The guard's setting that the rule search found enough for this network."""
        return self.tuned.policy.margins or GUARD_SETTINGS[-1]

    def fixed_policy(self, name: str) -> Rule:
        if name == "tuned":
            return self.tuned.policy
        return {"no-sleep": no_sleep, "wake-on-arrival": wake_on_arrival}[name](self.evaluation)

    def evaluation_runs(self, count: int = 1) -> Runs:
        return Runs(self.evaluation, self.seed, Split.EVALUATION, count)

    def measure(self, policy: Policy) -> Measurement:
        count = min(self.length.replications, MOST_RUNS_AT_ONCE) if policy.is_batched else 1
        return measure(self.evaluation_runs(count), policy, self.length)

    def with_best_phases(self) -> "PacketSetup":
        return replace(self, surfaces=self.surfaces and self.surfaces.without_learning())

    def without_surfaces(self) -> "PacketSetup":
        return replace(self, surfaces=None)
