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
RMA_MOST_GHZ, RMA_MAST_M, RMA_HIGHEST_USER_M = 30, (10, 150), 10
"""Where the rural formulas hold (TR 38.901 table 7.4.1-1)."""
MOST_FR1_SSB_BEAMS, MOST_LOW_BAND_SSB_BEAMS = 8, 4
_POWER_LAW_KEYS = ("exponent",)
_TR38901_KEYS = ("line_of_sight", "shadowing", "high_loss_buildings_pct")


def check(scenario: Scenario) -> Iterator[Problem]:
    if packet_groups(scenario):
        yield from _essentials(scenario)
        yield from _frequencies(scenario)
        yield from _rural_ranges(scenario)
        yield from _unused_channel_keys(scenario)
        yield from _ssb_beams(scenario)
        yield from _power_units(scenario)
        yield from _synchronisation(scenario)
        yield from _dtx_slots(scenario)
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


def _rural_ranges(scenario: Scenario) -> Iterator[Problem]:
    model = scenario.channel and scenario.channel.model
    rural = {p: c for p, c in packet_cells(scenario).items() if (c.channel or model) == "rma"}
    hint, (lowest_m, highest_m) = "correct it, or use `uma` or `umi`", RMA_MAST_M
    for name in dict.fromkeys(cell.band for cell in rural.values() if cell.band in scenario.bands):
        ghz = (spectrum.centre_mhz(name, scenario.bands[name]) or 0) / 1000
        if RMA_MOST_GHZ < ghz <= TR38901_GHZ[1]:
            message = f"`rma` holds up to {RMA_MOST_GHZ} GHz, not at {ghz:g} GHz"
            yield Problem("frequency-range", ("bands", name, "carrier_ghz"), message, hint)
    for path, cell in rural.items():
        if (height_m := cell.antenna.height_m) and not lowest_m <= height_m <= highest_m:
            message = f"`rma` holds for masts of {lowest_m} to {highest_m} m, not {height_m:g} m"
            yield Problem("height-range", (*path, "antenna", "height_m"), message, hint)
    for name, group in packet_groups(scenario).items() if rural else ():
        if (group.height_m or 0) > RMA_HIGHEST_USER_M:
            message = f"`rma` holds for users up to {RMA_HIGHEST_USER_M} m above the ground"
            yield Problem("height-range", ("ue_groups", name, "height_m"), message, hint)


def _ssb_beams(scenario: Scenario) -> Iterator[Problem]:
    """A burst has at most 4, 8 or 64 blocks, by frequency (TS 38.213 clause 4.1)."""
    pairs = dict.fromkeys((c.band, c.radio) for c in packet_cells(scenario).values() if c.ssb)
    for band_name, radio_name in pairs:
        band, radio = scenario.bands.get(band_name), scenario.radios.get(radio_name)
        if band is None or radio is None or band.rat == "lte":
            continue
        mhz = spectrum.centre_mhz(band_name, band)
        if mhz is None or mhz >= spectrum.FR2_FROM_MHZ:
            continue
        is_low = mhz <= (1880 if spectrum.duplex(band_name, band) == "tdd" else 3000)
        most = MOST_LOW_BAND_SSB_BEAMS if is_low else MOST_FR1_SSB_BEAMS
        if radio.ssb_beams > most:
            message = f"a burst on {quoted(band_name)} has at most {most} SSB beams"
            path, hint = ("radios", radio_name, "ssb_beams"), "only millimetre waves have up to 64"
            is_error = radio.ssb_beams > MOST_FR1_SSB_BEAMS
            yield Problem("ssb-beams", path, message, hint, "error" if is_error else "warning")


def _power_units(scenario: Scenario) -> Iterator[Problem]:
    used = {cell.radio for cell in packet_cells(scenario).values()}
    by_unit = {radio.power_unit: name for name, radio in scenario.radios.items() if name in used}
    in_watts = f"radio {quoted(by_unit['w'])}" if "w" in by_unit else scenario.ris and "a surface"
    if in_watts and "relative" in by_unit:
        name = by_unit["relative"]
        message = f"radio {quoted(name)} is in relative units, and {in_watts} is in watts"
        yield Problem("mixed-units", ("radios", name), message, "state its `active_w` in watts")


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
            message = f"{quoted(name)} is named like an LTE band, but counts as an NR carrier"
            hint = "state `rat: lte`, or `rat: nr` if the name is chance"
            yield Problem("maybe-lte", ("bands", name), message, hint, "warning")
    if (utilization_pct := scenario.load.utilization_pct or 100) < 1:
        message = f"a utilization of {utilization_pct:g}% may be meant as a fraction"
        where, hint = ("load", "utilization_pct"), "write a quarter as 25"
        yield Problem("fraction-as-percent", where, message, hint, "warning")
    if len({flat for _, flat in in_use}) > 1:
        path = next(path for path, cell in cells.items() if cell.channel)
        message = "the power law loses 0 dB at 1 m, and TR 38.901 over 30 dB, yet both are in use"
        hint = "use one kind, or make up the difference in `antenna.gain_dbi`"
        yield Problem("mixed-channels", (*path, "channel"), message, hint, "warning")


def _dtx_slots(scenario: Scenario) -> Iterator[Problem]:
    slot_ms = scenario.simulation.slot_ms
    for name, band in scenario.bands.items():
        for key in sorted(band.dtx.model_fields_set - {"stagger"}):
            if not _is_whole(getattr(band.dtx, key) / slot_ms):
                message = f"`{key}` is no whole number of {slot_ms:g} ms slots"
                hint = "change it, or `simulation.slot_ms`"
                yield Problem("dtx-cycle", ("bands", name, "dtx", key), message, hint)


def _is_whole(number: float) -> bool:
    return math.isclose(number, round(number))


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
        if not _is_whole(slots):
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
