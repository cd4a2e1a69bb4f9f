"""What each cell draws and can carry at each step of its ladder."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenctl.radio.ladders import Ladder
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.ingest.inventory import Inventory
from greenctl.studies.counters.ingest.readings import Readings
from greenctl.studies.counters.planning.sectors import Lists, link_cells
from greenctl.studies.counters.planning.throughput import Throughput

OFF = -1
"""The step of a carrier that is shut down. Other steps count up from the least capacity."""
Plan = NDArray[np.int16]
"""The step of each cell in each period, or OFF, as [cell, period]."""
_OCCUPIED_SHARE = 0.9
"""Of a carrier's width, where its RBs are not known."""
_LEAST_UPLINK_SHARE = 0.05


class Hardware(NamedTuple):
    """What the compiled code reads. Arrays are [cell] or [cell, step]; the lists are `Links`."""

    top: NDArray[np.int64]
    """The step with everything on."""
    capacity: NDArray[np.float64]
    """As a share of the top's."""
    most_load: NDArray[np.float64]
    """The downlink load that keeps both `max_load_pct` and `min_throughput_mbps`."""
    most_uplink: NDArray[np.float64]
    configurable: NDArray[np.bool_]
    """Whether a scheduler can hold the step: the top, or a number of layers that is 2^n."""
    awake_w: NDArray[np.float64]
    load_w: NDArray[np.float64]
    """What full load adds."""
    muted_w: NDArray[np.float64]
    """Power with the carrier off while another keeps its radio unit on."""
    off_w: NDArray[np.float64]
    size: NDArray[np.float64]
    """The traffic that fills the cell, in a unit that all cells share."""
    uplink_size: NDArray[np.float64]
    max_load: float
    covers: Lists
    dependants: Lists
    unit: Lists
    sectors: Lists
    blocks: Lists
    carriers: Lists
    reach: Lists


def compile_hardware(
    scenario: Scenario,
    readings: Readings,
    inventory: Inventory,
    ladders: list[Ladder],
    states: list[NDArray[np.int64]],
    throughput: Throughput | None,
) -> Hardware:
    """`states` has each cell's ladder state at each step."""
    cells, top = list(inventory.cells.values()), np.array([len(steps) - 1 for steps in states])
    capacity, uplink, awake_w, layers = np.ones((4, len(cells), top.max() + 1))
    for row, (ladder, steps) in enumerate(zip(ladders, states, strict=True)):
        at = np.s_[row, : len(steps)]
        capacity[at], awake_w[at] = ladder.capacity_share[steps], ladder.power_w(steps)
        uplink[at], layers[at] = _uplink_capacity(ladder, steps), ladder.layers_on[steps]
    muted_w = np.array([ladder.muted_w for ladder in ladders], dtype=np.float64)
    stated_off_w = np.array([scenario.radios[cell.radio].off_w for cell in cells], dtype=np.float64)
    off_w = np.where(np.isnan(stated_off_w), muted_w, stated_off_w)
    max_load, least_mbps = scenario.qos.max_load_pct / 100, scenario.qos.min_throughput_mbps
    most_load = capacity * max_load
    if throughput is not None and least_mbps is not None:
        most_load = np.minimum(most_load, throughput.most_load(least_mbps, capacity))
    links = link_cells(inventory.cells, top > 0, awake_w[:, 0] - off_w)
    is_linked = links.covers.lengths() + links.dependants.lengths() > 0
    downlink_hz, uplink_hz = np.array([_spectrum_hz(ladder) for ladder in ladders]).T.copy()
    return Hardware(
        top=top,
        capacity=capacity,
        most_load=most_load,
        most_uplink=uplink * max_load,
        configurable=(np.log2(layers) % 1 == 0) | (np.arange(top.max() + 1) >= top[:, None]),
        awake_w=awake_w,
        load_w=np.array([ladder.active_w - ladder.idle_w for ladder in ladders], dtype=np.float64),
        muted_w=muted_w,
        off_w=off_w,
        size=_sizes(downlink_hz, volume_per_load(readings) * is_linked),
        uplink_size=uplink_hz,
        max_load=max_load,
        **links._asdict(),
    )


def _uplink_capacity(ladder: Ladder, steps: NDArray[np.int64]) -> NDArray[np.float64] | float:
    """Muting layers leaves the uplink whole, until the last layer gives up uplink slots."""
    slots = np.array([state.ul_slots for state in ladder.layer_states])
    if not len(slots) or not slots[-1]:
        return 1.0
    share = np.minimum(slots[ladder.table_state[steps]] / slots[-1], 1)
    return np.where(ladder.layers_on[steps] == 1, share, 1)


def _spectrum_hz(ladder: Ladder) -> tuple[float, float]:
    """Return the width of the RBs times the share of time, for the downlink and the uplink."""
    carrier = ladder.carrier
    width_hz = carrier.occupied_hz(carrier.rbs or 0) or carrier.bandwidth_hz * _OCCUPIED_SHARE
    share = carrier.downlink_share
    return width_hz * share, width_hz * (1 if share == 1 else max(1 - share, _LEAST_UPLINK_SHARE))


def _sizes(spectrum_hz: NDArray[np.float64], measured: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the volume at full load where it is `measured`, and else go by the spectrum."""
    if not measured.any():
        return spectrum_hz
    typical = np.median((measured / spectrum_hz)[measured > 0])
    return np.where(measured > 0, measured, typical * spectrum_hz)


def volume_per_load(readings: Readings) -> NDArray[np.float64]:
    """Return 0 for a cell whose training days do not tell."""
    load = readings.load[:, : readings.holdout_start]
    if readings.volume is None:
        return np.zeros(len(load))
    volume = readings.volume[:, : readings.holdout_start]
    both = ~np.isnan(load + volume)
    loads, volumes = (part.sum(axis=1, where=both, dtype=np.float64) for part in (load, volume))
    return np.divide(volumes, loads, out=np.zeros(len(load)), where=loads > 0)
