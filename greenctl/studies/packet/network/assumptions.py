"""The figures of a network that its scenario does not state, and that a result rests on."""

from collections.abc import Iterator

from greenctl.scenario import spectrum
from greenctl.scenario.levels import band_of, ssb_period_ms
from greenctl.scenario.models.cells import CellTemplate
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.parts import packet_cells
from greenctl.support.wording import quoted

CELL_SEARCH_MS = 20
"""The SSB period that a phone assumes when it first looks for a cell (TS 38.213 clause 4.1)."""
_HOLD_ONE_POINT = ("no-sleep", "wake-on-arrival", "static", "cell-dtx")


def assumed_figures(scenario: Scenario, policy: str | None = None) -> list[str]:
    """Return one sentence for each assumption, for a report on `policy`."""
    cells = packet_cells(scenario).values()
    kinds = {(c.band, c.radio, c.channel, c.ssb, c.sleep_table): c for c in cells}.values()
    found = (
        sentence
        for cell in kinds
        for sentence in (*_of_radio(scenario, cell, policy), *_of_band(scenario, cell, policy))
    )
    return list(dict.fromkeys(found))


def _of_radio(scenario: Scenario, cell: CellTemplate, policy: str | None) -> Iterator[str]:
    radio, name = scenario.radios[cell.radio], f"Radio {quoted(cell.radio)}"
    adapts = radio.adapt is not None and scenario.control.adapt
    zooms = scenario.control.zoom and any(level.active_w is None for level in radio.zoom.values())
    is_scaled = (
        adapts or zooms or ssb_period_ms(scenario, cell)
    ) and radio.awake_w < radio.active_w
    if is_scaled and "tx_dependent_pct" not in radio.model_fields_set:
        yield (
            f"{name} is assumed to scale as in TR 38.864 with A = 0.4: {radio.tx_dependent_pct:g}% "
            "of its power above idling follows the transmit power (`tx_dependent_pct`)."
        )
    adapt = radio.adapt if adapts and policy not in _HOLD_ONE_POINT else None
    if adapt and adapt.values[0] != [100] and "switch_ms" not in adapt.model_fields_set:
        yield f"{name} is assumed to switch antennas in no time (`adapt.switch_ms`)."


def _of_band(scenario: Scenario, cell: CellTemplate, policy: str | None) -> Iterator[str]:
    band, name = band_of(scenario, cell), f"Carrier {quoted(cell.band)}"
    is_tdd = spectrum.duplex(cell.band, band) == "tdd"
    if is_tdd and band.dl_share_pct is None and cell.sleep_table is None:
        yield (
            f"{name} is assumed to give the downlink {spectrum.TDD_DOWNLINK_PCT}% of the time "
            "(`dl_share_pct`), and to idle in the rest."
        )
    if policy == "cell-dtx" and not band.dtx.model_fields_set >= {"cycle_ms", "on_ms"}:
        on = f"{band.dtx.on_ms:g} ms in every {band.dtx.cycle_ms:g}"
        yield f"{name} is assumed to be on for {on} (`dtx`)."
    period_ms = ssb_period_ms(scenario, cell)
    if not cell.ssb:
        yield f"{name} has cells with no SSBs, whose users are assumed to stay synchronised."
    elif not period_ms and spectrum.is_3gpp(cell.band, band):
        yield f"{name} sends no SSBs (`ssb_period_ms`), so no phone could find its cells."
    elif period_ms > CELL_SEARCH_MS:
        yield (
            f"{name} sends an SSB every {period_ms:g} ms, so access waits {period_ms / 2:g} ms for "
            f"one on average and {period_ms:g} ms at most, against {CELL_SEARCH_MS / 2:g} and "
            f"{CELL_SEARCH_MS} ms at the usual period. The delays here leave that out."
        )
