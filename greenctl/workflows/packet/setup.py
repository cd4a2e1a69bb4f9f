"""A scenario made ready for the slot kernel: its network for training, and for evaluation."""

from dataclasses import dataclass, replace
from functools import cached_property

from greenctl.network.packet_network import PacketNetwork
from greenctl.packets.blueprint import Blueprint, draw_blueprint
from greenctl.packets.caution import CAUTIONS, Caution
from greenctl.packets.extents import evaluation_extent
from greenctl.packets.measure import Extent, Measurement, measure
from greenctl.packets.policies import Policy, Rule, no_sleep, wake_on_arrival
from greenctl.packets.runs import Runs
from greenctl.packets.streams import Purpose
from greenctl.packets.trials import Trial
from greenctl.packets.tuned import tune
from greenctl.progress import Progress
from greenctl.scenario.models.scenario import Scenario
from greenctl.workflows.packet.surfaces import SurfaceControl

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
    def training(self) -> Blueprint:
        if self.surfaces is None:
            return self.evaluation
        return draw_blueprint(self.surfaces.attach(self.network, "training"))

    @cached_property
    def evaluation(self) -> Blueprint:
        if self.surfaces is None:
            return draw_blueprint(self.network)
        return draw_blueprint(self.surfaces.attach(self.network, "evaluation"))

    @cached_property
    def extent(self) -> Extent:
        return evaluation_extent(self.evaluation, self.scenario)

    @cached_property
    def tuned(self) -> Trial[Rule]:
        return tune(self.training, self.seed, self.late_limit, self.progress)

    @property
    def caution(self) -> Caution:
        """The guard's setting that the rule search found enough for this network."""
        return self.tuned.policy.caution or CAUTIONS[-1]

    def fixed_policy(self, name: str) -> Rule:
        if name == "tuned":
            return self.tuned.policy
        return {"no-sleep": no_sleep, "wake-on-arrival": wake_on_arrival}[name](self.evaluation)

    def evaluation_runs(self, count: int = 1) -> Runs:
        return Runs(self.evaluation, self.seed, Purpose.EVALUATION, count)

    def measure(self, policy: Policy) -> Measurement:
        count = min(self.extent.replications, MOST_RUNS_AT_ONCE) if policy.is_batched else 1
        return measure(self.evaluation_runs(count), policy, self.extent)

    def with_best_phases(self) -> "PacketSetup":
        return replace(self, surfaces=self.surfaces and self.surfaces.without_learning())

    def without_surfaces(self) -> "PacketSetup":
        return replace(self, surfaces=None)
