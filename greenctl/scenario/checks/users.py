"""Checks of users' deadlines, and of how groups are placed."""

from collections.abc import Iterator

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import DELAY_BUDGETS_MS, UeGroup, UeType
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import counted, listed, quoted, suggestion


def check(scenario: Scenario) -> Iterator[Problem]:
    for name, kind in scenario.ue_types.items():
        yield from _deadline(kind, ("ue_types", name))
    for name, group in scenario.ue_groups.items():
        yield from _group(scenario, group, ("ue_groups", name))


def _deadline(kind: UeType, path: KeyPath) -> Iterator[Problem]:
    deadline_ms = kind.allowed_delay_ms
    if deadline_ms is None and kind.five_qi is not None:
        message = f"the delay budget of 5QI {kind.five_qi} is not known"
        hint = f"give `deadline_ms`, or choose from {', '.join(map(str, DELAY_BUDGETS_MS))}"
        yield Problem("unknown-5qi", (*path, "five_qi"), message, hint)
    elif deadline_ms is None and kind.traffic:
        message = f"UE type {quoted(path[-1])} has traffic but no deadline"
        yield Problem("missing-key", path, message, "add `deadline_ms` or `five_qi`")
    elif deadline_ms is not None and deadline_ms <= 0:
        message = f"the core takes all of 5QI {kind.five_qi}'s delay budget"
        yield Problem("no-time-left", (*path, "core_delay_ms"), message)


def _group(scenario: Scenario, group: UeGroup, path: KeyPath) -> Iterator[Problem]:
    if group.positions_m is None and group.count is None:
        message = f"group {quoted(path[-1])} has no size"
        yield Problem("missing-key", path, message, "add `count` or `positions_m`")
    if group.positions_m is not None and group.size != len(group.positions_m):
        message = f"`count` is {group.size:,}, with {counted(len(group.positions_m), 'position')}"
        hint = "leave out `count`, or remove `positions_m` to drop users at random"
        yield Problem("count-mismatch", (*path, "count"), message, hint)
    ways = {
        "positions_m": group.positions_m is not None,
        "area" if group.area else "drop": bool(group.area) or group.drop == "uniform",
        "hotspots": bool(group.hotspots),
    }
    stated = [key for key, is_stated in ways.items() if is_stated]
    if len(stated) > 1:
        message = f"the users are placed in several ways: {listed(stated)}"
        hint = "keep one; `KEY: null` removes an inherited key"
        yield Problem("conflicting-keys", (*path, stated[-1]), message, hint)
    if group.drop == "hotspots" and not group.hotspots:
        yield Problem("missing-key", (*path, "drop"), "there are no `hotspots` to drop users in")
    for index, spot in enumerate(group.hotspots):
        if spot.site is not None and spot.site not in scenario.sites:
            message = f"{quoted(spot.site)} is not defined in `sites`"
            here = (*path, "hotspots", index, "site")
            yield Problem("unknown-name", here, message, suggestion(spot.site, scenario.sites))
