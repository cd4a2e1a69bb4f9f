"""The profiles that a scenario states."""

from greenctl.scenario.models.day import Profile
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath


def stated_profiles(scenario: Scenario) -> dict[KeyPath, Profile]:
    """Return the day's profile and the groups' own, by their place in the file."""
    found: dict[KeyPath, Profile | None] = {
        ("day", "profile"): scenario.day.profile if scenario.day else None,
        **{("ue_groups", name, "profile"): g.profile for name, g in scenario.ue_groups.items()},
    }
    return {path: profile for path, profile in found.items() if profile is not None}


def has_day(scenario: Scenario) -> bool:
    return scenario.day is not None or bool(stated_profiles(scenario))
