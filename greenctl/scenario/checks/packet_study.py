"""What the packet study needs to know of cells, carriers and the channel."""

import math
from collections.abc import Iterator

from greenctl.scenario import limits, spectrum
from greenctl.scenario.levels import ssb_ms, ssb_period_ms
from greenctl.scenario.models.channel import TR38901_MODELS
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_cells, packet_groups
from greenctl.support.problems import KeyPath, Problem
from greenctl.support.wording import quoted

TR38901_GHZ = (0.5, 100)
_POWER_LAW_KEYS = ("exponent",)
_TR38901_KEYS = ("line_of_sight", "shadowing", "high_loss_buildings_pct")


def check(scenario: Scenario) -> Iterator[Problem]:
    if packet_groups(scenario):
        yield from _essentials(scenario)
        yield from _frequencies(scenario)
        yield from _unused_channel_keys(scenario)
        yield from _synchronisation(scenario)
        yield from _likely_mistakes(scenario)


def _essentials(scenario: Scenario) -> Iterator[Problem]:
    if scenario.channel is None:
        hint = "add `channel: {model: uma}`, or `umi`, `rma` or `power-law`"
        yield Problem("missing-key", ("ue_types",), "packet traffic needs a `channel`", hint)
    if not scenario.cells and not scenario.layout:
        yield Problem("missing-key", ("ue_types",), "packet traffic needs `cells` or a `layout`")
    for name, cell in scenario.cells.items():
        if cell.site is None:
            yield Problem(
                "missing-key",
                ("cells", name),
                f"the packet study needs the `site` of {quoted(name)}",
            )
    cells = packet_cells(scenario).values()
    if (carriers := len({cell.band for cell in cells})) > limits.PACKET_CARRIERS:
        message = f"{carriers:,} carriers are more than the limit of {limits.PACKET_CARRIERS:,}"
        yield Problem("limit", ("bands",), message, "let cells share an entry of `bands`")
    for name in dict.fromkeys(cell.radio for cell in cells):
        if (radio := scenario.radios.get(name)) and radio.transmit_w is None:
            message = f"the packet study needs the transmit power of radio {quoted(name)}"
            yield Problem("missing-key", ("radios", name), message, "add `tx_w` or `tx_dbm`")
    for name in dict.fromkeys(cell.band for cell in cells if cell.sleep_table is None):
        if (band := scenario.bands.get(name)) and band.dl_share_pct == 0:
            message = f"carrier {quoted(name)} has no time for the downlink"
            yield Problem("no-downlink", ("bands", name, "dl_share_pct"), message)


def _bands_by_flatness(scenario: Scenario) -> set[tuple[str, bool]]:
    """Return the bands in use, each with whether its model is flat: not one of TR 38.901."""
    if (channel := scenario.channel) is None:
        return set()
    cells = packet_cells(scenario).values()
    return {(cell.band, (cell.channel or channel.model) not in TR38901_MODELS) for cell in cells}


def _frequencies(scenario: Scenario) -> Iterator[Problem]:
    in_use = _bands_by_flatness(scenario)
    low, high = TR38901_GHZ
    for name, band in scenario.bands.items():
        if (name, False) not in in_use:
            continue
        centre_mhz = spectrum.centre_mhz(name, band)
        if centre_mhz is None:
            message = f"a TR 38.901 channel needs the frequency of carrier {quoted(name)}"
            yield Problem(
                "missing-key", ("bands", name), message, "add `carrier_ghz`, or a 3GPP `band`"
            )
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


def _likely_mistakes(scenario: Scenario) -> Iterator[Problem]:
    """Find what is allowed, but more likely a slip that changes the saving."""
    cells, in_use = packet_cells(scenario), _bands_by_flatness(scenario)
    for name in dict.fromkeys(cell.radio for cell in cells.values()):
        radio = scenario.radios.get(name)
        if radio and radio.idle_w is None and scenario.control.idle:
            message = f"radio {quoted(name)} has no `idle_w`, so savings are against full load"
            hint = "state what it draws when awake with no traffic"
            yield Problem("no-idle-power", ("radios", name), message, hint, "warning")
    for name, band in scenario.bands.items():
        is_real = (name, False) in in_use or ((name, True) in in_use and band.carrier_ghz)
        is_open = not band.model_fields_set & {"rat", "band", "scs_khz"}
        if is_real and is_open and name.lower() in spectrum.LTE_BANDS:
            message = f"{quoted(name)} is named like an LTE band, but counts as no 3GPP band"
            hint = "state `rat: lte`, or `rat: nr` if the name is chance"
            yield Problem("maybe-lte", ("bands", name), message, hint, "warning")
    if len({flat for _, flat in in_use}) > 1:
        path = next(path for path, cell in cells.items() if cell.channel)
        message = "the power law loses 0 dB at 1 m, and TR 38.901 over 30 dB, yet both are in use"
        hint = "use one kind, or make up the difference in `antenna.gain_dbi`"
        yield Problem("mixed-channels", (*path, "channel"), message, hint, "warning")


def _synchronisation(scenario: Scenario) -> Iterator[Problem]:
    slot_ms = scenario.simulation.slot_ms
    kinds = {(c.band, c.radio, c.channel): c for c in packet_cells(scenario).values() if c.ssb}
    found = {}
    for cell in kinds.values():
        if cell.band not in scenario.bands or cell.radio not in scenario.radios:
            continue
        if not (period_ms := ssb_period_ms(scenario, cell)):
            continue
        path, slots = ("bands", cell.band, "ssb_period_ms"), period_ms / slot_ms
        if not math.isclose(slots, round(slots)):
            message = (
                f"an SSB period of {period_ms:g} ms is no whole number of {slot_ms:g} ms slots"
            )
            found[path] = Problem(
                "ssb-period", path, message, "change `simulation.slot_ms`, or `ssb_period_ms`"
            )
        elif (burst_ms := ssb_ms(scenario, cell)) >= period_ms:
            message = f"the {burst_ms:.3g} ms burst of {quoted(cell.radio)} fills the whole period"
            found[path] = Problem("ssb-period", path, message, "lower the radio's `ssb_beams`")
    yield from found.values()
