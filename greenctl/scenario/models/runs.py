"""Named runs: variants to compare, and tests to check."""

from typing import Any, Literal

from greenctl.scenario.models.base import Name, Section

Algo = Literal["ppo", "dqn", "dccn", "cart"]


class Variant(Section):
    """One run of this scenario, with either a policy or an optimizer."""

    policy: Name | None = None
    """A fixed policy, or the folder of a saved run."""
    algo: Algo | None = None
    """An optimizer."""
    set: dict[Name, Any] = {}
    """Values to change, by path."""


class ScenarioTest(Variant):
    """A run with expectations about its report."""

    expect: dict[Name, Any]
    """What each report path must hold."""
