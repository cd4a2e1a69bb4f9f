"""What the simulation asks of a policy."""

from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from greenctl.studies.packet.simulation.runs import Runs

if TYPE_CHECKING:
    from greenctl.studies.packet.policies.rules import Rule


class Policy(Protocol):
    """Drives a batch of runs."""

    is_batched: ClassVar[bool] = False
    """Whether it is quicker on many runs at once."""
    is_compiled: ClassVar[bool] = False
    """Whether it runs wholly in the kernel, so that several threads can use it at once."""

    @property
    def is_guarded(self) -> bool:
        """Whether the deadline guard limits its sleep."""
        return True

    def with_rule(self, rule: "Rule") -> Self:
        """Return it resting on another rule's association, prices and guard, if it rests on one."""
        return self

    def begin(self, runs: Runs, index: int, replication: int) -> None:
        """Restart one run under this policy."""

    def run_to(self, runs: Runs, stop: int) -> None:
        """Run them all up to slot `stop`."""
