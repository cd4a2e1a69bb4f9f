"""The report's `ris` part as terminal text."""

from rich.console import Group, RenderableType
from rich.text import Text

from greenctl.reporting.console import CAUTION, FAINT, GOOD, plain, table
from greenctl.studies.packet.ris.report import RisReport

MOST_ROWS = 8


def render(ris: RisReport) -> RenderableType:
    """Return whether the surfaces pay for themselves, and how good their controllers are."""
    headers = "Surface", "Controller", "Elements", "Links", "Gain", "Of optimum", "Of ascent"
    rows = table(*headers, text_columns=2)
    for name, surface in list(ris.surfaces.items())[:MOST_ROWS]:
        rows.add_row(
            plain(name),
            surface.controller,
            f"{surface.elements:,}",
            str(surface.links),
            "-" if surface.gain_db is None else f"{surface.gain_db:.1f} dB",
            *(
                "-" if s is None else f"{s:.2%}"
                for s in (surface.share_of_optimum, surface.share_of_ascent)
            ),
        )
    lines: list[RenderableType] = [_verdict(ris), rows]
    if (hidden := len(ris.surfaces) - MOST_ROWS) > 0:
        lines.append(Text(f"{hidden:,} more are in the JSON report.", FAINT))
    return Group(*lines)


def _verdict(ris: RisReport) -> Text:
    one = len(ris.surfaces) == 1
    subject, s, self = ("The surface", "s", "itself") if one else ("The surfaces", "", "themselves")
    if ris.net_saving_w is None:
        return Text(f"{subject} draw{s} {ris.power_w:.3f} W.")
    pays = f"pay{s}" if ris.pays_for_itself else f"{'does' if one else 'do'} not pay"
    saved_w = round(ris.net_saving_w + ris.power_w, 3)
    cells = f"{abs(saved_w):.3f} W {'less' if saved_w >= 0 else 'more'}"
    text = Text.assemble(
        (f"{subject} {pays} for {self}", GOOD if ris.pays_for_itself else CAUTION),
        f": the cells draw {cells}, for {ris.power_w:.3f} W spent.",
    )
    if ris.qos_met_without is False:
        text.append(f" Without {'it' if one else 'them'} the QoS limit is missed.")
    return text
