"""The report of the packet study."""

from typing import Literal

from greenctl.reporting.energy import Energy
from greenctl.reporting.report import Qos, Report, StateUse
from greenctl.studies.packet.ris.report import RisReport
from greenctl.support.documents import Part


class Service(Part):
    """What some users' packets met. Delays and throughput are absent if none was delivered."""

    packets: int
    late_pct: float
    delay_mean_ms: float | None = None
    throughput_mbps: float | None = None
    """The mean over packets of size over delay."""


class Delays(Service):
    """A service with its delay percentiles."""

    delay_p50_ms: float | None = None
    delay_p95_ms: float | None = None
    delay_p99_ms: float | None = None


class TypeService(Delays):
    deadline_ms: float


class UserService(Service):
    name: str


class PacketQos(Delays, Qos):
    max_late_pct: float
    dropped_packets: int
    by_ue_type: dict[str, TypeService] | None = None
    worst_user: UserService | None = None
    user_throughput_p5_mbps: float | None = None
    user_throughput_p50_mbps: float | None = None
    uncovered_users: list[str] | None = None

    @property
    def hidden_misses(self) -> dict[str, float]:
        """The lateness of the UE types that are above a limit which all packets together keep."""
        kinds = self.by_ue_type.items() if self.met and self.by_ue_type else ()
        return {name: kind.late_pct for name, kind in kinds if kind.late_pct > self.max_late_pct}


class CellUse(Part):
    """`states` has "active", "idle", "transition" and "ssb", then the sleep levels by name."""

    mean_power_w: float
    states: dict[str, StateUse]
    zoom_pct: dict[str, float] | None = None
    """The share of the sending time at each zoom level."""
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


class Training(Part):
    seconds: float
    steps: int
    slots: int | None = None
    untrained_power_w: float | None = None
    """On validation traffic, as is `trained_power_w`. The difference is what learning added."""
    trained_power_w: float | None = None
    interrupted: bool | None = None
    curve: list[CurvePoint] = []

    @property
    def did_harm(self) -> bool:
        """Whether it ended with clearly more power than it began with."""
        return (self.trained_power_w or 0) > 1.005 * (self.untrained_power_w or 0)


class PacketReport(Report):
    """`timing.slots` and `energy.total_j` cover all replications."""

    study: Literal["packet"] = "packet"
    qos: PacketQos
    cells: dict[str, CellUse]
    simulated_s: float
    replication_power_w: list[float]
    guard: Guard | None = None
    baselines: dict[str, Baseline] | None = None
    better_baseline: str | None = None
    """The fixed policy to prefer to this one, if there is one."""
    training: Training | None = None
    ris: RisReport | None = None
