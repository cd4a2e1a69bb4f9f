"""What the packet study needs to know of cells, users and the channel before it can place them."""

import math
from collections.abc import Iterator

from greenctl.problems import KeyPath, Problem
from greenctl.scenario import limits, spectrum
from greenctl.scenario.checks.radios import ssb_ms
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.layout import Layout
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.models.users import DELAY_BUDGETS_MS, UeGroup, UeType
from greenctl.scenario.studies import PACKET
from greenctl.scenario.wording import counted, listed, quoted, suggestion

TR38901_GHZ = (0.5, 100)
_POWER_LAW_KEYS = ("exponent",)
_TR38901_KEYS = ("line_of_sight", "shadowing", "high_loss_buildings_pct")


def packet_groups(scenario: Scenario) -> dict[str, UeGroup]:
    """Return the groups that have users, and a UE type with traffic."""
    with_traffic = {name for name, kind in scenario.ue_types.items() if kind.traffic}
    return {
        name: group
        for name, group in scenario.ue_groups.items()
        if group.size and with_traffic.intersection(group.mix)
    }


def packet_cells(scenario: Scenario) -> dict[KeyPath, CellTemplate]:
    """Return the listed cells and the layout's templates, by their place in the file."""
    cells: dict[KeyPath, CellTemplate] = {("cells", n): cell for n, cell in scenario.cells.items()}
    return cells | (scenario.layout.templates if scenario.layout else {})


def check(scenario: Scenario) -> Iterator[Problem]:
    if scenario.layout:
        yield from _layout(scenario, scenario.layout)
    for name, kind in scenario.ue_types.items():
        yield from _deadline(kind, ("ue_types", name))
    for name, group in scenario.ue_groups.items():
        yield from _group(scenario, group, ("ue_groups", name))
    if PACKET.is_in(scenario):
        yield from _essentials(scenario)
        yield from _frequencies(scenario)
        yield from _unused_channel_keys(scenario)
        yield from _synchronisation(scenario)


def _missing(path: KeyPath, message: str, hint: str | None = None) -> Problem:
    return Problem("missing-key", path, message, hint)


def _layout(scenario: Scenario, layout: Layout) -> Iterator[Problem]:
    if layout.hex and layout.site_list:
        message = "the layout has both `hex` and `site_list`"
        hint = "keep one; `hex: null` removes an inherited grid"
        yield Problem("conflicting-keys", ("layout", "site_list"), message, hint)
    elif not layout.hex and not layout.site_list:
        yield _missing(("layout",), "the layout has no sites", "add `hex` or `site_list`")
    if not layout.templates:
        yield _missing(
            ("layout",), "the layout has no cells", "add `cell: {band: ..., radio: ...}`"
        )
    if grid := layout.hex:
        sites = 1 + 3 * grid.rings * (grid.rings + 1)
        cells = len(scenario.cells) + sites * grid.sectors * len(layout.templates)
        if cells > limits.CELLS:
            message = f"{cells:,} cells are more than the limit of {limits.CELLS:,}"
            yield Problem("limit", ("layout", "hex", "rings"), message)
    known = dict.fromkeys([*(str(path[-1]) for path in layout.templates), *scenario.cells])
    for path, cell in layout.templates.items():
        for index, name in enumerate(cell.covered_by):
            if name not in known or name == path[-1]:
                others = [other for other in known if other != path[-1]]
                message = f"{quoted(name)} is no other cell of the layout or of `cells`"
                here = (*path, "covered_by", index)
                yield Problem("unknown-name", here, message, suggestion(name, others))


def _deadline(kind: UeType, path: KeyPath) -> Iterator[Problem]:
    deadline_ms = kind.allowed_delay_ms
    if deadline_ms is None and kind.five_qi is not None:
        message = f"the delay budget of 5QI {kind.five_qi} is not known"
        hint = f"give `deadline_ms`, or choose from {', '.join(map(str, DELAY_BUDGETS_MS))}"
        yield Problem("unknown-5qi", (*path, "five_qi"), message, hint)
    elif deadline_ms is None and kind.traffic:
        message = f"UE type {quoted(path[-1])} has traffic but no deadline"
        yield _missing(path, message, "add `deadline_ms` or `five_qi`")
    elif deadline_ms is not None and deadline_ms <= 0:
        message = f"the core takes all of 5QI {kind.five_qi}'s delay budget"
        yield Problem("no-time-left", (*path, "core_delay_ms"), message)


def _group(scenario: Scenario, group: UeGroup, path: KeyPath) -> Iterator[Problem]:
    if group.positions_m is None and group.count is None:
        message = f"group {quoted(path[-1])} has no size"
        yield _missing(path, message, "add `count` or `positions_m`")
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
        yield _missing((*path, "drop"), "there are no `hotspots` to drop users in")
    for index, spot in enumerate(group.hotspots):
        if spot.site is not None and spot.site not in scenario.sites:
            message = f"{quoted(spot.site)} is not defined in `sites`"
            here = (*path, "hotspots", index, "site")
            yield Problem("unknown-name", here, message, suggestion(spot.site, scenario.sites))


def _essentials(scenario: Scenario) -> Iterator[Problem]:
    if scenario.channel is None:
        hint = "add `channel: {model: uma}`, or `umi`, `rma` or `power-law`"
        yield _missing(("ue_types",), "packet traffic needs a `channel`", hint)
    if not scenario.cells and not scenario.layout:
        yield _missing(("ue_types",), "packet traffic needs `cells` or a `layout`")
    for name, cell in scenario.cells.items():
        if cell.site is None:
            yield _missing(("cells", name), f"the packet study needs the `site` of {quoted(name)}")
    cells = packet_cells(scenario).values()
    if (carriers := len({cell.band for cell in cells})) > limits.PACKET_CARRIERS:
        message = f"{carriers:,} carriers are more than the limit of {limits.PACKET_CARRIERS:,}"
        yield Problem("limit", ("bands",), message, "let cells share an entry of `bands`")
    for name in dict.fromkeys(cell.radio for cell in cells):
        if (radio := scenario.radios.get(name)) and radio.transmit_w is None:
            message = f"the packet study needs the transmit power of radio {quoted(name)}"
            yield _missing(("radios", name), message, "add `tx_w` or `tx_dbm`")
    for name in dict.fromkeys(cell.band for cell in cells if cell.sleep_table is None):
        if (band := scenario.bands.get(name)) and band.dl_share_pct == 0:
            message = f"carrier {quoted(name)} has no time for the downlink"
            yield Problem("no-downlink", ("bands", name, "dl_share_pct"), message)


def _bands_by_flatness(scenario: Scenario) -> set[tuple[str, bool]]:
    """Return the bands in use, each with whether it is under the power law."""
    if (channel := scenario.channel) is None:
        return set()
    cells = packet_cells(scenario).values()
    return {(cell.band, (cell.channel or channel.model) == "power-law") for cell in cells}


def _frequencies(scenario: Scenario) -> Iterator[Problem]:
    in_use = _bands_by_flatness(scenario)
    low, high = TR38901_GHZ
    for name, band in scenario.bands.items():
        if (name, False) not in in_use:
            continue
        centre_mhz = spectrum.centre_mhz(name, band)
        if centre_mhz is None:
            message = f"a TR 38.901 channel needs the frequency of carrier {quoted(name)}"
            yield _missing(("bands", name), message, "add `carrier_ghz`, or a 3GPP `band`")
        elif not 0.8 * low <= centre_mhz / 1000 <= high:
            message = f"TR 38.901 holds from {low} to {high} GHz, not at {centre_mhz / 1000:g} GHz"
            yield Problem("frequency-range", ("bands", name, "carrier_ghz"), message)


def _unused_channel_keys(scenario: Scenario) -> Iterator[Problem]:
    flatness = {flat for _, flat in _bands_by_flatness(scenario)}
    if scenario.channel is None or len(flatness) != 1:
        return
    channel, flat = scenario.channel, True in flatness
    unused: list[KeyPath] = [
        ("channel", key)
        for key in (_TR38901_KEYS if flat else _POWER_LAW_KEYS)
        if getattr(channel, key) != type(channel).model_fields[key].default
    ]
    for name, group in scenario.ue_groups.items() if flat else ():
        unused += [("ue_groups", name, k) for k in ("indoor_pct", "height_m") if getattr(group, k)]
    for path in unused:
        message = f"`{path[-1]}` has no effect under {'the power law' if flat else 'TR 38.901'}"
        yield Problem("no-effect", path, message, "remove it, or change `channel.model`", "warning")


def _synchronisation(scenario: Scenario) -> Iterator[Problem]:
    slot_ms = scenario.simulation.slot_ms
    cells = packet_cells(scenario).values()
    pairs = dict.fromkeys((cell.band, cell.radio) for cell in cells if not cell.covered_by)
    found = {}
    for band_name, radio_name in pairs:
        band, radio = scenario.bands.get(band_name), scenario.radios.get(radio_name)
        if band is None or radio is None:
            continue
        if not (period_ms := spectrum.ssb_period_ms(band_name, band)):
            continue
        path, slots = ("bands", band_name, "ssb_period_ms"), period_ms / slot_ms
        if not math.isclose(slots, round(slots)):
            message = (
                f"an SSB period of {period_ms:g} ms is no whole number of {slot_ms:g} ms slots"
            )
            found[path] = Problem(
                "ssb-period", path, message, "change `simulation.slot_ms`, or `ssb_period_ms`"
            )
        elif (burst_ms := ssb_ms(radio, band)) >= period_ms:
            message = f"the {burst_ms:.3g} ms burst of {quoted(radio_name)} fills the whole period"
            found[path] = Problem("ssb-period", path, message, "lower the radio's `ssb_beams`")
    yield from found.values()
