"""The levers, limits and run lengths of a study."""

from greenctl.scenario.models.base import (
    Count,
    Name,
    NonNegative,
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
    deepest_sleep: Name | None = None
    """The deepest sleep level that may be used."""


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
