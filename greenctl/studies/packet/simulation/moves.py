"""A radio's allowed moves and operating points, as the kernel's tables."""

from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.kernel.records import Level, Point, Route, Zoom
from greenctl.studies.packet.kernel.state import EPSILON, Records
from greenctl.studies.packet.network.packet_network import CompiledRadio


@dataclass(frozen=True)
class RadioTables:
    """In slots and watt-slots, padded to the largest radio."""

    levels: Records
    routes: Records
    points: Records
    zooms: Records
    level_count: Records
    """[radio] how many levels fit between two SSBs."""
    wake_cost: Records
    """[radio] the extra energy of one round trip to the deepest level."""


def _paths(radio: CompiledRadio) -> dict[tuple[int, int], list[int]]:
    """Return the fewest moves, as indices into `radio.moves`, between each two levels."""
    paths: dict[tuple[int, int], list[int]] = {}
    for origin in range(len(radio.level_w)):
        paths[origin, origin] = []
        reached = [origin]
        for level in reached:
            for number, move in enumerate(radio.moves):
                if move.source == level and move.destination not in reached:
                    paths[origin, move.destination] = [*paths[origin, level], number]
                    reached.append(move.destination)
    return paths


def _fill(
    radio: CompiledRadio, slot_s: float, levels: Records, routes: Records
) -> tuple[int, float]:
    """Fill one radio's rows. Return its number of usable levels, and its wake cost."""
    power, hold = np.array(radio.level_w), np.array(radio.hold_s) / slot_s
    count, paths = len(power), _paths(radio)
    energy = np.zeros((count, count))
    for (origin, goal), path in paths.items():
        moves = [radio.moves[number] for number in path]
        if moves:
            first, passed = moves[0], [move.destination for move in moves[:-1]]
            travel = sum(move.time_s for move in moves) / slot_s + hold[passed].sum()
            first_power = first.energy_j / first.time_s if first.time_s else 0.0
            routes[origin, goal] = (first.destination, first.time_s / slot_s, first_power, travel)
            energy[origin, goal] = sum(move.energy_j for move in moves) / slot_s
            energy[origin, goal] += hold[passed] @ power[passed]
    down, wake = routes["travel"][0, :count], routes["travel"][:count, 0]
    fits = (down + hold + wake) * slot_s <= radio.ssb_period_s - radio.ssb_s + EPSILON * slot_s
    usable = count if not radio.ssb_period_s or fits.all() else max(int(np.argmin(fits)), 1)
    extra = np.maximum(energy[0] + energy[:, 0] - (down + wake) * power, 0)
    for level in range(count):
        # A packet is seen only at the next boundary, so a move may begin after it has arrived,
        # and even an instant move costs the rest of the slot.
        waits = [
            max(
                (down[move.source] + hold[move.source]) % 1
                + move.time_s / slot_s
                + hold[move.destination],
                1,
            )
            + wake[move.destination]
            for move in (radio.moves[number] for number in paths[0, level])
        ]
        gain = power[level - 1] - power[level]
        break_even = (extra[level] - extra[level - 1]) / gain if level and gain > 0 else 0.0
        span = power[0] - power[usable - 1]
        shallowness = np.sqrt(max(power[level] - power[usable - 1], 0) / span) if span > 0 else 1.0
        levels[level] = (
            power[level],
            hold[level],
            wake[level],
            max(waits, default=1.0),
            extra[level],
            max(break_even, 0),
            shallowness,
        )
    # On average half of the last slot is spent awake with nothing to send.
    return usable, float(extra[usable - 1] + (power[0] - power[usable - 1]) / 2)


def _fill_points(radio: CompiledRadio, points: Records, zooms: Records) -> None:
    points[: len(radio.points)] = [
        (p.active_w, p.tx_ratio, p.signal_ratio, p.bandwidth_share, p.antenna_share, p.zoom)
        for p in radio.points
    ]
    first = np.searchsorted([point.zoom for point in radio.points], range(len(radio.zooms)))
    lowest = radio.static_point - first[radio.nominal_zoom]
    zooms[: len(first)] = [(at, radio.full_point(z), at + lowest) for z, at in enumerate(first)]


def radio_tables(radios: tuple[CompiledRadio, ...], slot_s: float) -> RadioTables:
    depth = max(len(radio.level_w) for radio in radios)
    levels = np.zeros((len(radios), depth), Level)
    routes = np.zeros((len(radios), depth, depth), Route)
    points = np.zeros((len(radios), max(len(radio.points) for radio in radios)), Point)
    zooms = np.zeros((len(radios), max(len(radio.zooms) for radio in radios)), Zoom)
    filled = []
    for row, radio in enumerate(radios):
        filled.append(_fill(radio, slot_s, levels[row], routes[row]))
        _fill_points(radio, points[row], zooms[row])
    counts, costs = zip(*filled, strict=True)
    return RadioTables(levels, routes, points, zooms, np.array(counts), np.array(costs))
