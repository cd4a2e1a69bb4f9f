"""The levers, limits and run lengths of a study."""

from typing import Annotated

from pydantic import Field

from greenctl.scenario.models.base import (
    Count,
    Name,
    NonNegative,
    Number,
    Percent,
    Positive,
    PositiveCount,
    Section,
)
from greenctl.scenario.models.cart import CartSettings
from greenctl.scenario.models.learners import DqnSettings, PpoSettings
from greenctl.scenario.models.surfaces import DccnSettings


class Control(Section):
    """The levers that a policy may use."""

    idle: bool = True
    """Without it, an awake cell draws `active_w` throughout."""
    sleep: bool = True
    """Without it, cells stay awake."""
    zoom: bool = True
    """Without it, a cell holds the smallest level, nominal or larger, that covers its users."""
    association: bool = True
    """Without it, each user stays on its strongest cell."""
    ris: bool = True
    """Without it, the surfaces neither help nor draw power."""
    adapt: bool = True
    """Without it, a cell sends with all its antennas, at full power and on its whole band."""
    shutdown: bool = True
    """Without it, a `day` has no plan: no cell goes off or holds a lower state."""
    deepest_sleep: Name | None = None
    """The deepest sleep level that may be used."""


class Handover(Section):
    """What it costs a user to change cell."""

    interruption_ms: NonNegative = 60
    """Time without data after a user changes cell."""


class Load(Section):
    """How busy the network is."""

    utilization_pct: Annotated[Number, Field(gt=0, lt=100)] | None = None
    """Scale all arrival rates until `no-sleep` uses this share of the downlink, over all cells."""


class Simulation(Section):
    """How long the packet study runs."""

    slot_ms: Positive = 1
    """Time between decisions."""
    duration_s: Positive | None = None
    """Measured time in each replication. By default enough to judge power and lateness."""
    replications: PositiveCount = 10
    """Independent runs, over which confidence intervals are taken."""
    warmup_s: NonNegative | None = None
    """Time simulated before measuring starts. By default ten of the longest deadlines."""
    seed: Count = 0
    """Seeds user drops, traffic, fading and training."""


class Qos(Section):
    """The limits that a result must keep."""

    max_late_pct: Percent = 1
    """Packet study: the share of packets that may miss their deadline."""
    max_throughput_loss_pct: Percent | None = None
    """Packet study: how far mean user-perceived throughput may fall below that of `no-sleep`."""
    min_throughput_mbps: Positive | None = None
    """The least user-perceived throughput of all but the slowest 5% of users. With counters, the
    least throughput expected in a cell that a plan loads."""
    throughput_price_pct: Annotated[Number, Field(ge=0, le=50)] | None = None
    """Packet study: the share of the power that halving the throughput must save to be worth it.
    By default 2, or 0 where a limit on throughput is stated."""
    coverage_rsrp_dbm: Number | None = None
    """With a `day`: the received power per resource element at which a place counts as covered.
    By default, wherever a cell could serve a user."""
    max_coverage_loss_pct: Percent | None = None
    """With a `day`: how much of the area that is covered with everything on may be lost.
    By default 0.5."""
    max_shortfall_pct: Percent = 1
    """Capacity study: how often demand may exceed the capacity left on."""
    max_load_pct: Percent = 70
    """Counters: how full the capacity left on may get."""


class Optimizers(Section):
    """The settings of each optimizer."""

    ppo: PpoSettings = PpoSettings()
    """Proximal policy optimization."""
    dqn: DqnSettings = DqnSettings()
    """Branching double deep Q-network."""
    dccn: DccnSettings = DccnSettings()
    """Double cascade correlation network, for surfaces."""
    cart: CartSettings = CartSettings()
    """Classification and regression trees."""
