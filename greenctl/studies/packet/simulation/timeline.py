"""Watching a short stretch of a run, for the pictures."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from greenctl.studies.packet.kernel.state import IN_SSB
from greenctl.studies.packet.network.packet_network import PacketNetwork
from greenctl.studies.packet.plot_data import DelayCurve, MapCell, PacketPlotData, Timeline
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.simulation.measure import Measurement, surface_energy
from greenctl.studies.packet.simulation.qos import delay_quantiles_ms
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.throughput import user_means
from greenctl.support.arrays import Floats, Ints

WATCHED_SLOTS = 300
WATCHED_CELLS = 24
_SHARES = np.concatenate([np.linspace(0, 0.99, 100), 1 - np.logspace(-2.1, -5, 20), [1]])
_USER_SHARES = np.linspace(0, 1, 101)
_SENDING, _MOVING, _IN_SSB = -1, -2, -3


class Watched(NamedTuple):
    states: Ints
    """[slot, C] a level, or one of the negative codes above."""
    energy_j: Floats
    serving_link: Ints


def watch(runs: Runs, policy: Policy, warmup: int) -> Watched:
    """Replay the start of the first replication, in a batch of one run."""
    policy.begin(runs, 0, 0)
    names = ("level", "arrive", "phase", "sending_slot", "next_ssb", "energy")
    seen = {name: np.empty((WATCHED_SLOTS + 1, runs.sim.cells.size)) for name in names}
    steering = np.empty((WATCHED_SLOTS + 1, runs.sim.surfaces.size), np.int64)
    columns = {name: runs.sim.cells[name][0] for name in names}
    for step in range(WATCHED_SLOTS + 1):
        policy.run_to(runs, warmup + step)
        steering[step] = runs.sim.surfaces["steering_slots"][0]
        for name, column in columns.items():
            seen[name][step] = column
    now = warmup + np.arange(WATCHED_SLOTS + 1)[:, None]
    moving = np.where(seen["phase"] == IN_SSB, _IN_SSB, _MOVING)
    states = np.where(seen["arrive"] > now, moving, seen["level"]).astype(np.int64)
    states[1:][np.diff(seen["next_ssb"], axis=0) > 0] = _IN_SSB
    states[seen["sending_slot"] == now - 1] = _SENDING
    energy = seen["energy"].sum(axis=1) + surface_energy(runs.initial, steering, now).sum(axis=1)
    energy_j = (energy[1:] - energy[0]) * runs.initial.network.slot_s
    return Watched(states[1:], energy_j, runs.sim.users["serving_link"][0].copy())


def _timeline(network: PacketNetwork, watched: Mapping[str, Watched], policy: str) -> Timeline:
    states = {"active": 0, "idle": 1, "ssb": 2, "transition": 3}
    cell_states = {}
    for row, name in enumerate(network.cells.names[:WATCHED_CELLS]):
        levels = network.radios[network.cells.radio[row]].level_names[1:]
        labels = ["idle", *levels, "ssb", "transition", "active"]
        codes = np.array([states.setdefault(label, len(states)) for label in labels])
        cell_states[name] = codes[watched[policy].states[:, row]].tolist()
    return Timeline(
        slot_ms=network.slot_s * 1e3,
        states=list(states),
        cell_states=cell_states,
        active_cells={
            name: (seen.states == _SENDING).sum(axis=1).tolist() for name, seen in watched.items()
        },
        awake_cells={
            name: np.isin(seen.states, (0, _SENDING, _IN_SSB)).sum(axis=1).tolist()
            for name, seen in watched.items()
        },
        energy_j={name: seen.energy_j.round(9).tolist() for name, seen in watched.items()},
    )


def packet_plot_data(
    network: PacketNetwork,
    measurements: Mapping[str, Measurement],
    watched: Mapping[str, Watched],
    policy: str,
    surfaces: dict[str, tuple[float, float]],
) -> PacketPlotData:
    cells, serving_link = network.cells, watched[policy].serving_link
    measured = measurements[policy]
    return PacketPlotData(
        cells=[
            MapCell(
                name=name,
                position_m=cells.position_m[row].round(2).tolist(),
                azimuth_deg=None if np.isnan(azimuth := cells.azimuth_deg[row]) else azimuth,
                radii_m=[z.radius_m for z in network.radios[cells.radio[row]].zooms if z.radius_m],
            )
            for row, name in enumerate(cells.names)
        ],
        user_positions_m=network.users.position_m.round(1).tolist(),
        user_cells=network.links.cell[np.arange(len(serving_link)), serving_link].tolist(),
        surfaces=surfaces,
        user_throughput_mbps={
            name: (np.quantile(means, _USER_SHARES) / network.slot_s / 1e6).round(6).tolist()
            for name, each in measurements.items()
            if len(means := user_means(each))
        },
        timeline=_timeline(network, watched, policy),
        delays={
            kind.name: DelayCurve(
                deadline_ms=kind.deadline_s * 1e3,
                delay_ms=delays_ms.round(4).tolist(),
                share_pct=(100 * _SHARES).round(4).tolist(),
            )
            for row, kind in enumerate(network.user_types)
            if (delays_ms := delay_quantiles_ms(network, measured, [row], _SHARES)) is not None
        },
    )
