"""A compiled network, for the terminal."""

from collections.abc import Iterator
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import CAUTION, FAINT, plain, table
from greenctl.studies.packet.network import coverage_text
from greenctl.studies.packet.network.view import ChannelView, PacketView, RadioView
from greenctl.study import Description
from greenctl.support.wording import counted, listed

MOST_RADIOS, MOST_ROWS = 6, 20


def description(packet: PacketView, seed: int) -> Description:
    sites = len({(cell.x_m, cell.y_m) for cell in packet.cells.values()})
    uncovered = sum(not user.links for user in packet.users.values())
    headline = Text.assemble(
        f"{counted(len(packet.cells), 'cell')} at {counted(sites, 'site')}, ",
        f"{packet.full_load_power_w:,.1f} {_unit(packet)} at full load; ",
        f"{counted(len(packet.users), 'user')}, ",
        (f"{uncovered:,} not covered", CAUTION) if uncovered else "all covered",
        f" (seed {seed})",
    )
    notes = [*packet.site_list_notes, *packet.assumptions]
    facts = [*_channel(packet.channel), _load(packet), *map(plain, notes)]
    return Description(packet, headline, facts, partial(_tables, packet))


def _unit(packet: PacketView) -> str:
    return "W" if packet.power_unit == "w" else "units"


def _load(packet: PacketView) -> Text:
    text = f"Load: about {packet.utilization_pct:.3g}% of the downlink, as the mean over cells"
    if packet.traffic_scale:
        text += f", with about {packet.traffic_scale:.3g} times the stated traffic"
    return plain(f"{text}.")


def _tables(packet: PacketView, everything: bool) -> list[RenderableType]:
    most_radios, most_rows = (None, None) if everything else (MOST_RADIOS, MOST_ROWS)
    parts = [_radio(packet, index) for index in range(len(packet.radios))[:most_radios]]
    if more := len(packet.radios) - len(parts):
        parts.append(plain(f"{counted(more, 'more radio')}: see --all.", FAINT))
    return [
        *parts,
        _user_types(packet),
        coverage_text.cells(packet, most_rows),
        *coverage_text.users(packet, most_rows),
        *([_surfaces(packet, most_rows)] if packet.surfaces else []),
    ]


def _surfaces(packet: PacketView, most_rows: int | None) -> RenderableType:
    result = table("Surface", "x m", "y m", "Elements", "Power W")
    for name, ris in list(packet.surfaces.items())[:most_rows]:
        columns = f"{ris.x_m:,.1f}", f"{ris.y_m:,.1f}", f"{ris.elements:,}", f"{ris.power_w:,.3f}"
        result.add_row(plain(name), *columns)
    return Group(result, plain("The link budgets above are those of the direct paths.", FAINT))


def _channel(channel: ChannelView) -> Iterator[Text]:
    rate = "log2(1 + SINR)"
    if channel.rate_attenuation != 1:
        rate = f"{channel.rate_attenuation:g} x {rate}"
    facts = [
        " and ".join(channel.models),
        channel.wrap_around and "wrap-around",
        "Rayleigh fading" if channel.fading == "rayleigh" else "no fast fading",
        "interference" if channel.interference else "no interference",
    ]
    bounds = [
        f"{rate} bit/s/Hz a layer",
        channel.max_bits_per_hz and f"at most {channel.max_bits_per_hz:g}",
        channel.min_sinr_db is not None and f"none below {channel.min_sinr_db:g} dB",
    ]
    for label, part in (("Channel", facts), ("Rate", bounds)):
        yield plain(f"{label}: {', '.join(str(fact) for fact in part if fact)}.")


def _radio(packet: PacketView, index: int) -> RenderableType:
    radio = packet.radios[index]
    bands = dict.fromkeys(cell.band for cell in packet.cells.values() if cell.radio == index)
    facts = f"{counted(radio.cells, 'cell')} on {listed(bands)}"
    columns = (f"Power {_unit(packet)}", "Round trip ms", "Break-even ms")
    rows = table("State", "", *columns, text_columns=2)
    for name, point in reversed(radio.operating_points.items()):
        if zoom := radio.zoom.get(name):
            reach = [f"{zoom.radius_m:g} m"] if zoom.radius_m else []
            reach += [f"{zoom.tx_offset_db:+.1f} dB"] if zoom.tx_offset_db else []
            state = "sending" if list(radio.zoom) == ["nominal"] else f"sending, {name}"
        else:
            state, reach = f"  {name}", [f"SNR {point.signal_db:+.1f} dB"]
        rows.add_row(plain(state), ", ".join(reach), f"{point.active_w:,.2f}")
    if radio.ssb_w is not None:
        burst = f"{radio.ssb_ms:.3g} ms every {radio.ssb_period_ms:g} ms"
        rows.add_row("SSB", burst, f"{radio.ssb_w:,.2f}")
    rows.add_row("idle", "", f"{radio.idle_w:,.2f}")
    for name, level in radio.sleep.items():
        too_long = level.fits_between_ssbs is False
        rows.add_row(
            plain(name),
            "too long between SSBs" if too_long else "",
            f"{level.power_w:,.2f}",
            f"{level.round_trip_ms:,.2f}",
            "never" if level.break_even_ms is None else f"{level.break_even_ms:,.2f}",
            style=FAINT if too_long else None,
        )
    title = Text.assemble(plain(f"Radio {radio.name}", "bold"), plain(f"  {facts}"))
    return Group(title, rows, *(plain(note, FAINT) for note in _radio_notes(radio)))


def _radio_notes(radio: RadioView) -> Iterator[str]:
    if radio.reference_signals:
        yield "Powers include LTE's reference signals. Levels that do not fit them are left out."
    elif radio.access_delay_ms:
        yield f"Access waits {radio.access_delay_ms:g} ms for an SSB, on average."
    if radio.dtx:
        yield f"Under cell DTX it is on for {radio.dtx.on_ms:g} ms in every {radio.dtx.cycle_ms:g}."


def _user_types(packet: PacketView) -> RenderableType:
    columns = ("Users", "Bytes", "Every ms", "Mbit/s each", "Deadline ms")
    rows = table("UE type", "Traffic", *columns, text_columns=2)
    for name, kind in packet.ue_types.items():
        rows.add_row(
            plain(name),
            f"{kind.trace_s:,.0f} s trace" if kind.trace_s else "ftp3",
            f"{kind.users:,}",
            f"{kind.mean_size_bytes:,.0f}",
            f"{kind.mean_interarrival_ms:,.1f}",
            f"{kind.offered_mbps:,.3f}",
            f"{kind.deadline_ms:g}",
        )
    return rows
