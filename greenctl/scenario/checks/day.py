"""Checks of a day's profiles, and of what its plan is to make least."""

from collections.abc import Iterator

from greenctl.scenario.day import stated_profiles
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import Problem

_TARIFF_KEYS = {"cost": "price_per_kwh", "co2": "co2_g_per_kwh"}


def check(scenario: Scenario) -> Iterator[Problem]:
    profiles = stated_profiles(scenario)
    for path, profile in profiles.items():
        if isinstance(profile, list) and 0 < max(profile) <= 1:
            message = f"the profile peaks at {max(profile):g}% of the stated load"
            yield Problem("profile-fractions", path, message, "write 62 for 62%", "warning")
    if scenario.day is None:
        return
    if not profiles:
        hint = "add `profile: [100]` for a load that never changes"
        yield Problem("missing-key", ("day",), "neither `day` nor any group has a `profile`", hint)
    key = _TARIFF_KEYS.get(scenario.day.minimize)
    if key and getattr(scenario.tariff, key, None) is None:
        message = f"a plan for the least {scenario.day.minimize} needs `tariff.{key}`"
        yield Problem("missing-key", ("day", "minimize"), message)
