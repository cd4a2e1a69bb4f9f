"""The report of the packet study."""

from typing import Literal

from greenctl.reporting.energy import Energy
from greenctl.reporting.report import Qos, Report, StateUse
from greenctl.studies.packet.day.report import DayReport
from greenctl.studies.packet.ris.report import RisReport
from greenctl.support.documents import Part


class Service(Part):
    """What some users' packets met. Delays are absent if none was delivered."""

    packets: int
    late_pct: float
    delay_mean_ms: float | None = None
    throughput_mbps: float | None = None
    """User-perceived throughput (UPT): the mean over files of size over delay."""


class Delays(Service):
    """A service with its delay percentiles."""

    delay_p50_ms: float | None = None
    delay_p95_ms: float | None = None
    delay_p99_ms: float | None = None


class Throughputs(Delays):
    """A service with its UPT beside that of `no-sleep`. Intervals are half-widths."""

    throughput_ci95_mbps: float | None = None
    throughput_loss_pct: float | None = None
    throughput_loss_ci95_pct: float | None = None
    user_throughput_p5_mbps: float | None = None
    """The UPT that all but the slowest 5% of users reach."""
    user_throughput_p5_ci95_mbps: float | None = None


class TypeService(Throughputs):
    deadline_ms: float
    uncovered_user_count: int | None = None


class UserService(Service):
    name: str


class PacketQos(Throughputs, Qos):
    """`met` says that every limit is kept for each UE type, and that no queue grows without end."""

    max_late_pct: float
    max_throughput_loss_pct: float | None = None
    min_throughput_mbps: float | None = None
    throughput_price_pct: float | None = None
    missed: list[str] | None = None
    """A sentence for each limit that is not kept."""
    priced_power_w: float | None = None
    """The power with the lost throughput charged at its price. Verdicts compare this."""
    dropped_packets: int
    handovers_per_user_s: float | None = None
    access_delay_ms: float | None = None
    """The mean wait for an SSB, in the cells that send them least often. No delay includes it."""
    coverage_loss_pct: float | None = None
    overloaded_cells: list[str] | None = None
    by_ue_type: dict[str, TypeService] | None = None
    worst_user: UserService | None = None
    user_throughput_p50_mbps: float | None = None
    uncovered_user_count: int | None = None
    uncovered_users: list[str] | None = None


class LoadUse(Part):
    utilization_pct: float
    """The share of the downlink that carried data, as the mean over the cells that are on."""


class CellUse(Part):
    """`states` has "active", "idle", "transition" and "ssb", then the sleep levels by name."""

    mean_power_w: float
    states: dict[str, StateUse]
    zoom_pct: dict[str, float] | None = None
    """The share of the sending time at each zoom level."""
    point_pct: dict[str, float] | None = None
    """The same for each operating point, where the radio has `adapt`."""
    utilization_pct: float | None = None
    wakes_per_s: float


class Guard(Part):
    """How often the deadline guard stepped in."""

    forced_wakes_pct: float
    """The share of wake-ups at which it left no other choice."""
    forced_wakes_per_s: float
    barred_sleeps_per_s: float
    """Sleep levels that it took from a cell with empty queues."""


class Baseline(Part):
    energy: Energy
    qos: PacketQos
    load: LoadUse | None = None
    excess_power_w: float
    """The reported policy's power less this one's."""
    excess_power_ci95_w: float | None = None
    """From the differences on the same traffic, so tighter than either figure's own."""


class CurvePoint(Part):
    """A checkpoint on validation traffic."""

    steps: int
    seconds: float
    power_w: float
    late_pct: float
    reward: float | None = None
    """The paper preset's own reward."""
    throughput_loss_pct: float | None = None
    kl_divergence: float | None = None
    """PPO: how far the last batch moved the policy, in nats."""
    clip_fraction: float | None = None
    """PPO: the share of its decisions whose probability ratio was clipped."""
    entropy: float | None = None
    """PPO: of a choice, in nats."""
    explained_variance: float | None = None
    """The share of the variance of its returns that the critic accounts for."""


class Training(Part):
    seconds: float
    steps: int
    slots: int | None = None
    untrained_power_w: float | None = None
    """On validation traffic, as is `trained_power_w`. The difference is what learning added."""
    trained_power_w: float | None = None
    untrained_throughput_loss_pct: float | None = None
    trained_throughput_loss_pct: float | None = None
    interrupted: bool | None = None
    curve: list[CurvePoint] = []

    @property
    def did_harm(self) -> bool:
        """Whether it ended with clearly more power than it began with, and no more throughput."""
        gained = (self.untrained_throughput_loss_pct or 0) - (self.trained_throughput_loss_pct or 0)
        return gained < 1 and (self.trained_power_w or 0) > 1.005 * (self.untrained_power_w or 0)


class PacketReport(Report):
    """`timing.slots` and `energy.total_j` cover all replications."""

    study: Literal["packet"] = "packet"
    qos: PacketQos
    load: LoadUse | None = None
    assumptions: list[str] | None = None
    """The figures that the scenario does not state and the result rests on."""
    cells: dict[str, CellUse]
    simulated_s: float
    replication_power_w: list[float]
    guard: Guard | None = None
    baselines: dict[str, Baseline] | None = None
    better_baseline: str | None = None
    """The fixed policy to prefer to this one, if there is one."""
    training: Training | None = None
    ris: RisReport | None = None
    day: DayReport | None = None
