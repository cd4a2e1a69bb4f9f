"""A scenario's QoS limits, in the units that the search and the verdict use."""

from dataclasses import dataclass

from greenctl.scenario.models.scenario import Scenario

DEFAULT_PRICE_PCT = 2


@dataclass(frozen=True)
class Limits:
    """Each holds for all users together, and for each UE type."""

    late_share: float
    throughput_loss: float | None = None
    """The share of `no-sleep`'s mean user-perceived throughput (UPT) that may be lost."""
    min_throughput_mbps: float | None = None
    """The least UPT of all but the slowest 5% of users."""
    price_pct: float = DEFAULT_PRICE_PCT
    """The share of the power that halving the throughput must save."""

    @classmethod
    def of(cls, scenario: Scenario) -> "Limits":
        qos, loss_pct = scenario.qos, scenario.qos.max_throughput_loss_pct
        is_limited = loss_pct is not None or qos.min_throughput_mbps is not None
        default_pct = 0 if is_limited else DEFAULT_PRICE_PCT
        return cls(
            late_share=qos.max_late_pct / 100,
            throughput_loss=None if loss_pct is None else loss_pct / 100,
            min_throughput_mbps=qos.min_throughput_mbps,
            price_pct=default_pct if qos.throughput_price_pct is None else qos.throughput_price_pct,
        )

    @property
    def binds_throughput(self) -> bool:
        return self.throughput_loss is not None or self.min_throughput_mbps is not None
