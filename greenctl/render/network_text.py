"""A compiled network, for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.render import coverage_text, ladder_text
from greenctl.render.console import CAUTION, FAINT, plain, table
from greenctl.results.network import ChannelView, NetworkView, PacketView, PresetView
from greenctl.scenario.wording import counted, listed

MOST_RADIOS, MOST_ROWS = 6, 20
ORIGINS = {
    "cited": "cited",
    "scaled": "cited ratio, scaled to active_w",
    "assumed": "assumed",
    "stated": "stated in the scenario",
}


def render(view: NetworkView, everything: bool = False) -> RenderableType:
    """Return the network's parts. Long lists are cut short unless `everything` is asked for."""
    most_radios, most_rows = (None, None) if everything else (MOST_RADIOS, MOST_ROWS)
    parts: list[RenderableType] = [Group(*_headline(view))]
    parts += [_preset(name, preset) for name, preset in list(view.presets.items())[:most_radios]]
    if packet := view.packet:
        parts += (_radio(packet, index) for index in range(len(packet.radios))[:most_radios])
        if more := len(packet.radios) - len(packet.radios[:most_radios]):
            parts.append(plain(f"{counted(more, 'more radio')}: see --all.", FAINT))
        parts += [
            _user_types(packet),
            coverage_text.cells(packet, most_rows),
            *coverage_text.users(packet, most_rows),
        ]
        parts += [_surfaces(packet, most_rows)] if packet.surfaces else []
    if view.ladders:
        parts.append(ladder_text.render(view.ladders))
    return Group(*[spaced for part in parts for spaced in (Text(), part)][1:])


def _surfaces(packet: PacketView, most_rows: int | None) -> RenderableType:
    result = table("Surface", "x m", "y m", "Elements", "Power W")
    for name, ris in list(packet.surfaces.items())[:most_rows]:
        figures = f"{ris.x_m:,.1f}", f"{ris.y_m:,.1f}", f"{ris.elements:,}", f"{ris.power_w:,.3f}"
        result.add_row(plain(name), *figures)
    return Group(result, plain("The link budgets above are those of the direct paths.", FAINT))


def _headline(view: NetworkView) -> Iterator[Text]:
    title = plain(view.scenario, "bold")
    if packet := view.packet:
        sites = len({(cell.x_m, cell.y_m) for cell in packet.cells.values()})
        uncovered = sum(not user.links for user in packet.users.values())
        yield Text.assemble(
            title,
            f": {counted(len(packet.cells), 'cell')} at {counted(sites, 'site')}, ",
            f"{packet.full_load_power_w:,.1f} W at full load; ",
            f"{counted(len(packet.users), 'user')}, ",
            (f"{uncovered:,} not covered", CAUTION) if uncovered else "all covered",
            f" (seed {view.seed})",
        )
        yield from _channel(packet.channel)
    else:
        yield title
    yield plain(f"Policies: {', '.join(view.policies)}. Optimizers: {', '.join(view.optimizers)}.")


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


def _preset(name: str, preset: PresetView) -> RenderableType:
    rows = table("Key", "Origin", "Value", text_columns=2)
    for key, figure in preset.values.items():
        value = figure.value if isinstance(figure.value, str) else f"{figure.value:,.5g}"
        style = CAUTION if figure.origin == "assumed" else ""
        rows.add_row(plain(key), plain(ORIGINS[figure.origin], style), plain(value))
    return Group(Text.assemble(plain(f"Preset of {name}", "bold"), f"  {preset.source}"), rows)


def _radio(packet: PacketView, index: int) -> RenderableType:
    radio = packet.radios[index]
    bands = dict.fromkeys(cell.band for cell in packet.cells.values() if cell.radio == index)
    facts = f"{counted(radio.cells, 'cell')} on {listed(bands)}"
    if radio.ssb_period_ms:
        facts += f", awake for a {radio.ssb_ms:.3g} ms SSB every {radio.ssb_period_ms:g} ms"
    rows = table("State", "", "Power W", "Round trip ms", "Break-even ms", text_columns=2)
    for name, zoom in reversed(radio.zoom.items()):
        reach = [f"{zoom.radius_m:g} m"] if zoom.radius_m else []
        reach += [f"{zoom.tx_offset_db:+.1f} dB"] if zoom.tx_offset_db else []
        state = "sending" if list(radio.zoom) == ["nominal"] else f"sending, {name}"
        rows.add_row(plain(state), ", ".join(reach), f"{zoom.active_w:,.2f}")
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
    return Group(Text.assemble(plain(f"Radio {radio.name}", "bold"), plain(f"  {facts}")), rows)


def _user_types(packet: PacketView) -> RenderableType:
    figures = ("Users", "Bytes", "Every ms", "Mbit/s each", "Deadline ms")
    rows = table("UE type", "Traffic", *figures, text_columns=2)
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
