"""Other drops of a scenario's users, so that a plan is judged on people it was not made for."""

import math
from dataclasses import fields, replace
from enum import IntEnum

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.drops import Population, drop_users
from greenctl.studies.packet.network.user_types import types_in_use


class Sample(IntEnum):
    """Each has its own places, shadowing and walls. The scenario's own users judge the plan."""

    SEARCH = 1
    SEARCH_COVERAGE = 2
    VALIDATION = 3
    VALIDATION_COVERAGE = 4
    EVALUATION_COVERAGE = 5


def is_sampled(scenario: Scenario) -> bool:
    """Tell whether any users are dropped at random. If all are listed, there are no others."""
    return any(group.positions_m is None for group in packet_groups(scenario).values())


def redrawn(scenario: Scenario, sample: Sample, times: int = 1) -> Scenario:
    """Return the scenario with another drop, which has `times` as many users."""
    if not is_sampled(scenario):
        return scenario
    groups = {
        name: group.model_copy(
            update={
                "count": times * group.size,
                "positions_m": group.positions_m and group.positions_m * times,
            }
        )
        for name, group in packet_groups(scenario).items()
    }
    # No stated seed is as large, so no other run has these users.
    seed = scenario.simulation.seed + (sample << 64)
    simulation = scenario.simulation.model_copy(update={"seed": seed})
    return scenario.model_copy(update={"ue_groups": groups, "simulation": simulation})


def draw_places(
    scenario: Scenario, deployment: Deployment, sample: Sample, at_least: int
) -> Population:
    """Return many places, drawn as the users are, with the scenario's own numbers for UE types."""
    users = sum(group.size for group in packet_groups(scenario).values())
    larger = redrawn(scenario, sample, math.ceil(at_least / users))
    places, in_use = drop_users(larger, deployment), types_in_use(scenario)
    numbers = [in_use.index(name) if name in in_use else -1 for name in types_in_use(larger)]
    places = replace(places, type=np.array(numbers)[places.type])
    arrays = {field.name: getattr(places, field.name) for field in fields(places)}
    del arrays["group_names"]
    return replace(places, **{name: array[places.type >= 0] for name, array in arrays.items()})
