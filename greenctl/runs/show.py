"""A scenario as it compiles: presets, each study's network, and ladders."""

from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.radio.capacity_cells import capacity_cells
from greenctl.reporting import ladder_text
from greenctl.reporting.console import plain
from greenctl.reporting.ladder_report import LadderView
from greenctl.reporting.ladder_views import describe_ladders
from greenctl.reporting.presets import PresetView, describe_preset, preset_text
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies import algos_of, policies_of, studies_in
from greenctl.study import Description
from greenctl.support.documents import Document

MOST_PRESETS = 6


class Overview(Document):
    """What every compiled scenario has."""

    scenario: str
    seed: int
    policies: list[str]
    optimizers: list[str]
    presets: dict[str, PresetView]
    ladders: list[LadderView]


@dataclass(frozen=True)
class NetworkView:
    """A compiled scenario."""

    overview: Overview
    studies: dict[str, Description]

    def to_dict(self) -> dict[str, Any]:
        views = {name: each.view for name, each in self.studies.items()}
        dumped = {
            name: view.model_dump(mode="json", exclude_none=True) for name, view in views.items()
        }
        return self.overview.to_dict() | dumped

    def text(self, everything: bool = False) -> RenderableType:
        """Return the network's parts. Long lists are cut short unless `everything` is asked for."""
        view, described = self.overview, self.studies.values()
        headline = Group(
            Text(": ").join([plain(view.scenario, "bold"), *(each.headline for each in described)]),
            *(fact for each in described for fact in each.facts),
            plain(
                f"Policies: {', '.join(view.policies)}. Optimizers: {', '.join(view.optimizers)}."
            ),
        )
        presets = list(view.presets.items())[: None if everything else MOST_PRESETS]
        parts = [
            headline,
            *(preset_text(name, preset) for name, preset in presets),
            *(table for each in described for table in each.tables(everything)),
            *([ladder_text.render(view.ladders)] if view.ladders else []),
        ]
        return Group(*[spaced for part in parts for spaced in (Text(), part)][1:])


def describe(scenario: Scenario) -> NetworkView:
    """Compile a checked scenario, and describe the result."""
    cells = capacity_cells(scenario)
    if scenario.counters and scenario.counters.cell:
        cells["counters.cell"] = scenario.counters.cell
    overview = Overview(
        scenario=scenario.name,
        seed=scenario.simulation.seed,
        policies=policies_of(scenario),
        optimizers=algos_of(scenario),
        presets={name: describe_preset(r) for name, r in scenario.radios.items() if r.preset},
        ladders=describe_ladders(scenario, cells),
    )
    described = {study.name: study.describe(scenario) for study in studies_in(scenario)}
    return NetworkView(overview, {name: each for name, each in described.items() if each})
