"""Radios whose figures contradict each other."""

import math
from collections.abc import Iterator
from itertools import pairwise

from greenctl.scenario.levels import (
    MOST_LEVELS,
    MOST_OPERATING_POINTS,
    NOMINAL_ZOOM,
    adaptations,
    depth_names,
    zoom_levels,
)
from greenctl.scenario.models.radios import Radio
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted, suggestion

RESERVED_LEVELS = ("idle", "active", "transition", "ssb")
"""States that reports list beside the sleep levels."""


def check(scenario: Scenario) -> Iterator[Problem]:
    for name, radio in scenario.radios.items():
        path = ("radios", name)
        yield from _power_order(radio, path)
        yield from _transmit_power(radio, path)
        yield from _sleep_levels(radio, path)
        yield from _zoom_levels(radio, path)
        yield from _adapt(radio, (*path, "adapt"))
    yield from _deepest_sleep(scenario)


def _power_order(radio: Radio, path: KeyPath) -> Iterator[Problem]:
    keys = ("active_w", "idle_w", "muted_w", "off_w")
    stated = [(key, value) for key in keys if (value := getattr(radio, key)) is not None]
    for (upper_key, upper), (key, value) in pairwise(stated):
        if value > upper:
            message = f"`{key}` ({value:g} W) is above `{upper_key}` ({upper:g} W)"
            hint = "power falls from `active_w` through `idle_w` and `muted_w` to `off_w`"
            yield Problem("power-order", (*path, key), message, hint)


def _transmit_power(radio: Radio, path: KeyPath) -> Iterator[Problem]:
    if radio.tx_w is not None and radio.tx_dbm is not None:
        message = "the transmit power is given as both `tx_w` and `tx_dbm`"
        yield Problem("conflicting-keys", (*path, "tx_dbm"), message, "keep one of them")
    elif radio.power_unit == "w" and (radio.transmit_w or 0) > radio.active_w:
        key = "tx_w" if radio.tx_dbm is None else "tx_dbm"
        message = f"the radio transmits {radio.transmit_w:.4g} W but draws {radio.active_w:g} W"
        hint = "`active_w` is all that it draws at full load; give dBm as `tx_dbm`"
        yield Problem("transmits-more-than-drawn", (*path, key), message, hint, "warning")


def _sleep_levels(radio: Radio, path: KeyPath) -> Iterator[Problem]:
    if len(radio.sleep) > MOST_LEVELS:
        message = f"{len(radio.sleep)} sleep levels are more than the limit of {MOST_LEVELS}"
        yield Problem("limit", (*path, "sleep"), message)
        return
    above, above_w = "`active_w`" if radio.idle_w is None else "`idle_w`", radio.awake_w
    for name, level in radio.sleep.items():
        here = (*path, "sleep", name)
        if name in RESERVED_LEVELS:
            message = f"{quoted(name)} is the name of a state that every radio has"
            yield Problem("reserved-name", here, message, "give the sleep level another name")
        if level.power_w >= above_w:
            message = (
                f"sleep level {quoted(name)} draws {level.power_w:g} W, "
                f"no less than {above} ({above_w:g} W)"
            )
            hint = "list the levels from the lightest to the deepest, each cheaper than the last"
            if radio.preset:
                hint = f"the preset's levels scale with `active_w`; state `sleep.{name}.power_w`"
            yield Problem("sleep-not-cheaper", (*here, "power_w"), message, hint)
        if level.transition_j > 0 and level.transition_ms == 0:
            message = f"entering {quoted(name)} takes {level.transition_j:g} J in no time"
            hint = "give it a `transition_ms`, or set `transition_j: 0`"
            yield Problem("instant-transition", (*here, "transition_j"), message, hint)
        above, above_w = quoted(name), level.power_w


def _zoom_levels(radio: Radio, path: KeyPath) -> Iterator[Problem]:
    if len(radio.zoom) > MOST_LEVELS:
        message = f"{len(radio.zoom)} zoom levels are more than the limit of {MOST_LEVELS}"
        yield Problem("limit", (*path, "zoom"), message)
        return
    if NOMINAL_ZOOM in radio.zoom:
        message = "the radio's own `radius_m`, `active_w` and `tx_w` are its nominal level"
        hint = "move these values up to the radio, or rename the level"
        yield Problem("reserved-name", (*path, "zoom", NOMINAL_ZOOM), message, hint)
    for name, level in radio.zoom.items():
        here = (*path, "zoom", name)
        if level.tx_w is not None and level.tx_offset_db is not None:
            message = "the transmit power is given as both `tx_w` and `tx_offset_db`"
            yield Problem("conflicting-keys", (*here, "tx_offset_db"), message, "keep one of them")
        if level.active_w is not None and level.active_w < radio.awake_w <= radio.active_w:
            message = (
                f"sending at zoom level {quoted(name)} draws {level.active_w:g} W, "
                f"less than idling ({radio.awake_w:g} W)"
            )
            hint = "raise it, or lower the radio's `idle_w`"
            yield Problem("power-order", (*here, "active_w"), message, hint)
    for (small, inner), (large, outer) in pairwise(zoom_levels(radio).items()):
        if radio.awake_w <= radio.active_w and radio.sending_w(inner) > radio.sending_w(outer):
            message = (
                f"zoom level {quoted(small)} covers no more than {quoted(large)} but draws more: "
                f"{radio.sending_w(inner):g} W against {radio.sending_w(outer):g} W"
            )
            here = (*path, "zoom", large if small == NOMINAL_ZOOM else small)
            yield Problem("zoom-order", here, message, "policies prefer the smaller", "warning")


def _adapt(radio: Radio, path: KeyPath) -> Iterator[Problem]:
    if radio.adapt is None:
        return
    count = math.prod(map(len, radio.adapt.values))
    if count <= MOST_OPERATING_POINTS:
        count = len(adaptations(radio))
    if (count := count * (1 + len(radio.zoom))) > MOST_OPERATING_POINTS:
        message = f"{count:,} operating points are more than the limit of {MOST_OPERATING_POINTS}"
        hint = "list fewer values: every combination of them and of the zoom levels is one"
        yield Problem("limit", path, message, hint)
    antennas_pct = radio.adapt.values[0]
    for key, shares in (("antennas_pct", antennas_pct), ("bandwidth_pct", radio.adapt.values[2])):
        if shares[-1] <= 1:
            message = f"`{key}` is at most {shares[-1]:g}%, which looks like a fraction"
            yield Problem("fraction-as-percent", (*path, key), message, "write a half as 50")
    if radio.adapt.switch_ms and antennas_pct == [100]:
        message = "`switch_ms` has no effect, since all the antennas are always on"
        yield Problem("no-effect", (*path, "switch_ms"), message, "add `antennas_pct`", "warning")


def _deepest_sleep(scenario: Scenario) -> Iterator[Problem]:
    deepest, path = scenario.control.deepest_sleep, ("control", "deepest_sleep")
    if deepest is None:
        return
    known = {name: None for radio in scenario.radios.values() for name in depth_names(radio)}
    if deepest not in known:
        message = f"no radio has a sleep level {quoted(deepest)}"
        yield Problem("unknown-name", path, message, suggestion(deepest, known))
        return
    for name, radio in scenario.radios.items():
        if len(radio.sleep) > 1 and deepest not in depth_names(radio):
            message = f"radio {quoted(name)} has no level {quoted(deepest)}, so it is not capped"
            hint = "give that name to one of its levels"
            yield Problem("sleep-not-capped", path, message, hint, "warning")
