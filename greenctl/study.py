"""What a study provides. Shared code asks a study, and never tests its name.

Every command imports every study, so a study imports its heavy modules inside its methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

    from greenctl.reporting.briefing import Briefing
    from greenctl.reporting.chart import Chart
    from greenctl.reporting.outcome import Outcome
    from greenctl.reporting.report import Report
    from greenctl.reporting.saved_run import SavedRun
    from greenctl.scenario.models.scenario import Scenario
    from greenctl.support.documents import Part
    from greenctl.support.problems import Problem
    from greenctl.support.progress import Progress

PYTHON_POLICY = "python"
"""What reports call a user's function."""
VERIFY = "verify"
"""What the report of a trial has in place of a policy."""

Check = Callable[["Scenario"], Iterable["Problem"]]


@dataclass(frozen=True)
class Cost:
    """A QoS metric that energy can be traded against. Less is better."""

    path: str
    """Where a report has it."""
    label: str
    unit: str
    needs_qos_met: bool = False
    """A delay leaves out packets that never arrived, so a run that misses QoS may look quick."""
    is_always_shown: bool = False
    """Whether a sweep's page draws it whatever the front is against."""
    is_on_request: bool = False
    """Whether the terminal's table has it only when the front is against it."""


@dataclass(frozen=True)
class TradeOff:
    """How a study gives up QoS for energy."""

    costs: Mapping[str, Cost]
    """By the name that `--against` takes. The first is the default."""
    follows_limit: str
    """The quickest policy or optimizer that uses as much of a limit as it is given."""
    axis: Callable[[Scenario, Cost], tuple[str, Mapping[float, Mapping[str, float]]]]
    """The name of what `--pareto` varies, and for each of its values the keys to set."""
    columns: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The QoS metrics in a sweep's table: a header and a format for each report path."""
    ranked_by: str = "energy.mean_power_w"
    """The report path by which the best of several runs is the least."""


def shortfall_trade_off(follows_limit: str) -> TradeOff:
    """Return the trade-off of a study whose QoS is how often capacity falls short of demand."""
    key = "qos.max_shortfall_pct"
    steps = {pct: {key: pct} for pct in (0.1, 0.2, 0.5, 1, 2, 5, 10)}
    costs = {"shortfall": Cost("qos.shortfall_pct", "shortfall", "%")}
    columns = {
        "qos.shortfall_pct": ("short", "{:.2f}%"),
        "qos.worst_cell_shortfall_pct": ("worst cell", "{:.2f}%"),
    }
    return TradeOff(costs, follows_limit, lambda scenario, cost: (key, steps), columns)


@dataclass(frozen=True)
class SnapshotPlan:
    """What `test --update` records."""

    policies: tuple[str, ...]
    metrics: tuple[str, ...]
    """Report paths, beside the power."""
    algos: tuple[str, ...] = ()
    """Optimizers that are quick, and whose result is what users deploy."""
    is_sampled: bool = False
    """Whether results depend on the seed."""
    searched: tuple[str, ...] = ()
    """Policies that end on one of several rules which draw alike, and may use all of a limit."""
    limits: Callable[[Scenario], Mapping[str, float]] = lambda scenario: {}
    """The scenario's limit on some of the metrics."""


@dataclass(frozen=True)
class Description:
    """What `show` tells of a study's compiled network."""

    view: Part
    headline: Text
    facts: Sequence[Text]
    tables: Callable[[bool], Sequence[RenderableType]]
    """Given whether to list everything."""


@dataclass(frozen=True)
class Trial:
    """A change that was made in a real network. Dates are as the user wrote them."""

    since: str
    until: str | None = None
    plan: SavedRun | None = None


class Runner(Protocol):
    """Makes a study's runs. A module with these functions is one."""

    def evaluate(self, scenario: Scenario, policy: Any, progress: Progress) -> Outcome:
        """Run a fixed policy's name, a `SavedRun`, or a function where the study takes one."""

    def optimize(self, scenario: Scenario, algo: str, progress: Progress) -> Outcome:
        """Train, and evaluate the result beside the baselines."""


class Charts(Protocol):
    """Draws a saved run. A module with these functions is one."""

    def choices(self, plot_data: Any, /) -> list[str]:
        """Return the cells that have charts of their own."""

    def charts(self, report: Any, plot_data: Any, chosen: Sequence[str], /) -> Iterator[Chart]:
        """Yield the run's charts, with those of the chosen cells."""


class Study(Protocol):
    """One way of looking at a network."""

    name: str
    needs: str
    """What a scenario must have, as a message says it."""
    policies: tuple[str, ...]
    algos: tuple[str, ...]
    baseline: str
    """The policy that `energy.saving_pct` is against."""
    trade_off: TradeOff
    snapshot: SnapshotPlan
    bounds: tuple[str, ...] = ()
    """Policies that know the future, so that no network could run them."""
    takes_functions: bool = False
    """Whether a user's Python function can be a policy."""

    def is_in(self, scenario: Scenario) -> bool: ...

    def lacks(self, scenario: Scenario, name: str) -> str | None:
        """Return what more the scenario needs for one of the policies or optimizers."""
        return None

    def policies_for(self, scenario: Scenario) -> list[str]:
        return [name for name in self.policies if not self.lacks(scenario, name)]

    def algos_for(self, scenario: Scenario) -> list[str]:
        return [name for name in self.algos if not self.lacks(scenario, name)]

    def checks(self, scenario: Scenario) -> Iterator[Check]:
        """Yield the checks that need the compiled network. Each runs if the earlier ones pass."""
        return iter(())

    def describe(self, scenario: Scenario) -> Description | None:
        return None

    def runner(self) -> Runner: ...

    def report_model(self) -> type[Report]: ...

    def verification_model(self) -> type[Report] | None:
        """Return the model of `verify`'s report, if the study can verify a trial."""
        return None

    def verify(self, scenario: Scenario, trial: Trial) -> Outcome:
        """Measure what a change saved, and whom it harmed. Only with a `verification_model`."""
        raise TypeError(f"the {self.name} study verifies nothing")

    def briefing(self, run: SavedRun) -> Briefing | None:
        """Return what a page and a workbook tell a manager first."""
        return None

    def plot_data_model(self) -> type[Part]:
        """Return the model of figures.json."""

    def text(self, report: Any) -> RenderableType:
        """Return a report for the terminal: the verdict, then the evidence."""

    def charts(self) -> Charts: ...

    def overlays(self) -> Callable[[Mapping[str, tuple[SavedRun, Any]]], Iterator[Chart]] | None:
        """Return what draws several named runs, with their plot data, on the same axes."""
        return None
