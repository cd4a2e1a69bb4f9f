"""Cells' loads and users' link budgets, for the terminal."""

import math
from collections.abc import Iterator
from statistics import median

from rich.console import Group, RenderableType

from greenctl.reporting.console import BAD, CAUTION, FAINT, plain, table
from greenctl.studies.packet.network.view import PacketView, UserView

PERCENTILES = (0, 5, 25, 50, 75, 95, 100)
BUSIEST_CELLS, SLOWEST_USERS, CELLS_NAMED = 10, 5, 3


def cells(packet: PacketView, most: int | None) -> RenderableType:
    """Return the cells in their order, or for more than `most` the busiest."""
    shown, notes = list(packet.cells.items()), []
    if most is not None and len(shown) > most:
        shown = sorted(shown, key=lambda item: -item[1].load_pct)[:BUSIEST_CELLS]
        loads = [cell.load_pct for cell in packet.cells.values()]
        notes.append(
            f"The {BUSIEST_CELLS} busiest of {len(loads):,} cells; see --all. The median load is "
            f"{median(loads):.1f}%."
        )
    columns = ("Tx dBm", "Users", "Offered", "Capacity", "Load")
    rows = table("Cell", "Band", "Radio", *columns, text_columns=3)
    for name, cell in shown:
        radio = packet.radios[cell.radio].name
        rows.add_row(
            plain(name),
            plain(cell.band),
            plain(f"{radio} at {cell.state}" if cell.state else radio),
            f"{cell.tx_dbm:.1f}",
            f"{cell.users:,}",
            f"{cell.offered_mbps:,.2f}",
            "-" if cell.capacity_mbps is None else f"{cell.capacity_mbps:,.1f}",
            plain(f"{cell.load_pct:,.1f}%", BAD if cell.load_pct > 100 else ""),
        )
    notes.append(
        "Traffic is in Mbit/s. Capacity and load are estimates, with each user on its serving cell."
    )
    return Group(rows, *(plain(note, FAINT) for note in notes))


def users(packet: PacketView, most: int | None) -> Iterator[RenderableType]:
    """Yield each user's link budget, or for more than `most` their spread and the slowest."""
    shown, notes = list(packet.users.items()), []
    if most is not None and len(shown) > most:
        yield _spread(packet)
        notes.append(f"The {SLOWEST_USERS} slowest of {len(shown):,} users; see --all.")
        shown = sorted(shown, key=lambda item: item[1].rate_mbps or 0)[:SLOWEST_USERS]
    columns = _link_columns(packet)
    rows = table("User", "Cells, serving first", *columns, text_columns=2)
    for name, user in shown:
        if not user.links:
            where = f"none at {user.x_m:,.0f}, {user.y_m:,.0f}{' indoors' * user.indoor}"
            rows.add_row(plain(name), plain(where, CAUTION))
            continue
        values = (f"{_link_value(user, key):,.1f}" for key in columns.values())
        rows.add_row(plain(name), plain(_cells_of(user, packet)), *values)
    notes.append("Figures are means for the serving cell.")
    if any(len(radio.zoom) > 1 for radio in packet.radios):
        notes.append("In brackets: the smallest zoom level that covers the user.")
    if packet.channel.interference:
        notes.append("SINR is with every cell sending; the rate is at the estimated loads.")
    yield Group(rows, plain(" ".join(notes), FAINT))


def _cells_of(user: UserView, packet: PacketView) -> str:
    names = [
        f"{link.cell} ({link.zoom})"
        if len(packet.radios[packet.cells[link.cell].radio].zoom) > 1
        else link.cell
        for link in user.links
    ]
    more = len(names) - CELLS_NAMED
    return ", ".join(names[:CELLS_NAMED]) + f" +{more}" * (more > 0)


def _link_columns(packet: PacketView) -> dict[str, str]:
    return {
        "Dist. m": "distance_m",
        "Gain dB": "gain_db",
        "SNR dB": "snr_db",
        **({"SINR dB": "sinr_db"} if packet.channel.interference else {}),
        "Mbit/s": "rate_mbps",
    }


def _link_value(user: UserView, key: str) -> float:
    return float(getattr(user if key == "rate_mbps" else user.links[0], key))


def _spread(packet: PacketView) -> RenderableType:
    covered = [user for user in packet.users.values() if user.links]
    rows = table("Covered users", "Least", *(f"{p}%" for p in PERCENTILES[1:-1]), "Most")
    for label, key in _link_columns(packet).items():
        values = sorted(_link_value(user, key) for user in covered)
        ranks = (max(math.ceil(p / 100 * len(values)) - 1, 0) for p in PERCENTILES)
        rows.add_row(label, *(f"{values[rank]:,.1f}" for rank in ranks))
    return rows
