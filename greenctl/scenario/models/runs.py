"""Named runs: variants to compare, and tests to check."""

from typing import Any, Literal

from greenctl.scenario.models.base import Name, NonNegative, Number, Positive, Section

Algo = Literal["ppo", "dqn", "dccn", "cart"]
StudyName = Literal["packet", "rrc", "counters"]


class Variant(Section):
    """One run of this scenario, with either a policy or an optimizer."""

    policy: Name | None = None
    """A fixed policy, or the folder of a saved run."""
    algo: Algo | None = None
    """An optimizer."""
    study: StudyName | None = None
    """The study, where the file holds several that have this policy or optimizer."""
    set: dict[Name, Any] = {}
    """Values to change, by path, as with `--set`."""


class Expectation(Section):
    """What one value of the report must be."""

    min: Number | None = None
    """The least value that passes."""
    max: Number | None = None
    """The greatest value that passes."""
    equals: Name | None = None
    """The exact value: text, a number, `true` or `false`."""
    about: Number | None = None
    """The value, give or take `tolerance` or `rel_tolerance_pct`."""
    tolerance: NonNegative | None = None
    """The distance allowed from `about`, in the value's own unit."""
    rel_tolerance_pct: NonNegative | None = None
    """The distance allowed from `about`, as a percentage of it."""


class ScenarioTest(Variant):
    """A run with expectations about its report."""

    since: Name | None = None
    """The date of a change to `verify`, in place of `algo`. `policy` may then name its run."""
    until: Name | None = None
    """With `since`: the date on which the trial ended. By default the export's end."""
    expect: dict[Name, Expectation]
    """What the report must hold, by path, such as `energy.mean_power_w`."""
    timeout_s: Positive | None = None
    """The longest that this test may run. By default the limit of `test --timeout`."""
