"""From what the kernel counted to the parts of the report, in users' units."""

from typing import Any

import numpy as np

from greenctl.reporting.report import StateUse
from greenctl.studies.packet.kernel.state import IN_LEVEL, IN_SSB, IN_TRANSITION
from greenctl.studies.packet.network.packet_network import CompiledRadio, PacketNetwork
from greenctl.studies.packet.report import CellUse, Guard, LoadUse
from greenctl.studies.packet.simulation.measurement import Measurement
from greenctl.studies.packet.simulation.qos import summarize_qos
from greenctl.support.arrays import Floats

__all__ = ["summarize_cells", "summarize_guard", "summarize_load", "summarize_qos"]


def summarize_load(network: PacketNetwork, measured: Measurement) -> LoadUse:
    used = measured.utilization[network.cells.is_on]
    return LoadUse(utilization_pct=100 * used.sum() / max(len(used), 1))


def _point_shares(radio: CompiledRadio, sending: Floats) -> dict[str, dict[str, float]]:
    """Return the shares of the sending time by zoom level and by point, where there are several."""
    pct = 100 * sending[: len(radio.points)] / max(sending.sum(), 1e-300)
    by_zoom = np.bincount([point.zoom for point in radio.points], pct)
    shares = {}
    if len(radio.zooms) > 1:
        shares["zoom_pct"] = dict(zip([z.name for z in radio.zooms], by_zoom, strict=True))
    if len(radio.points) > len(radio.zooms):
        shares["point_pct"] = dict(zip([p.name for p in radio.points], pct, strict=True))
    return shares


def summarize_cells(network: PacketNetwork, measured: Measurement) -> dict[str, CellUse]:
    first_point = IN_LEVEL + max(len(radio.level_w) for radio in network.radios)
    cells, power_w = {}, measured.cell_w
    for row, name in enumerate(network.cells.names):
        radio = network.radios[network.cells.radio[row]]
        time, energy = measured.state_time[row], measured.state_energy[row].copy()
        energy[first_point] += measured.backlog_energy[row]
        columns: dict[str, Any] = {"active": slice(first_point, None), "idle": IN_LEVEL}
        columns |= {"ssb": IN_SSB} if radio.ssb_period_s else {}
        columns["transition"] = IN_TRANSITION
        for level, level_name in enumerate(radio.level_names[1:], 1):
            columns[level_name] = IN_LEVEL + level
        cells[name] = CellUse(
            mean_power_w=power_w[row],
            states={
                state: StateUse(
                    time_pct=max(100 * time[column].sum() / measured.slots, 0),
                    energy_j=max(energy[column].sum() * network.slot_s, 0),
                )
                for state, column in columns.items()
            },
            **_point_shares(radio, time[first_point:]),
            utilization_pct=100 * measured.utilization[row],
            wakes_per_s=measured.cells["wakes"][row] / (measured.slots * network.slot_s),
        )
    return cells


def summarize_guard(network: PacketNetwork, measured: Measurement) -> Guard:
    wakes, forced, barred = (
        measured.cells[name].sum() for name in ("wakes", "guard_wakes", "guard_bars")
    )
    seconds = measured.slots * network.slot_s
    return Guard(
        forced_wakes_pct=100 * forced / max(wakes, 1),
        forced_wakes_per_s=forced / seconds,
        barred_sleeps_per_s=barred / seconds,
    )
