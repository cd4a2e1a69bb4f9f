"""What is wrong with a packet study's day, once its tables are read and its cells placed."""

from collections.abc import Iterator

from greenctl.radio.profiles import compile_day
from greenctl.scenario.day import stated_profiles
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_groups
from greenctl.studies.packet.day.steps import CellSteps, is_named
from greenctl.studies.packet.network.deployment import deploy
from greenctl.support.problems import Problem
from greenctl.support.wording import quoted, suggestion

MOST_PLANNED_CELLS = 5000


def check(scenario: Scenario) -> Iterator[Problem]:
    profile, cells = compile_day(scenario), deploy(scenario).cells
    path = next(iter(stated_profiles(scenario)))
    if not any(profile.share[name].any() for name, g in packet_groups(scenario).items() if g.size):
        yield Problem("no-users", path, "no user has traffic at any time of the day")
    if (rsrp_dbm := scenario.qos.coverage_rsrp_dbm) is not None and rsrp_dbm > 0:
        message, negative = f"no place receives {rsrp_dbm:g} dBm", f"did you mean {-rsrp_dbm:g}?"
        yield Problem("no-coverage", ("qos", "coverage_rsrp_dbm"), message, negative)
    if scenario.ris and scenario.control.ris:
        message = "the packet study cannot run a day with surfaces"
        yield Problem("conflicting-keys", path, message, "set `control.ris: false`")
    for index, pattern in enumerate(scenario.day.never_off if scenario.day else ()):
        if not any(is_named(cell, pattern) for cell in cells):
            message = f"{quoted(pattern)} names no cell, site or band"
            hint = suggestion(pattern, [*scenario.bands, *(cell.name for cell in cells)])
            yield Problem("unknown-name", ("day", "never_off", index), message, hint)
    has_off_w = any(scenario.radios[cell.template.radio].off_w is not None for cell in cells)
    if not CellSteps.of(scenario, cells).has_choices:
        if scenario.control.shutdown and not has_off_w:
            message = "no radio has `off_w`, so no cell can go off in any period"
            hint = "state what a radio draws when it is shut down, or set `control.shutdown: false`"
            yield Problem("nothing-to-switch", path, message, hint, "warning")
    elif len(cells) > MOST_PLANNED_CELLS:
        message = f"{len(cells):,} cells are more than a day's limit of {MOST_PLANNED_CELLS:,}"
        yield Problem("limit", path, message, "plan one part of the network at a time")
