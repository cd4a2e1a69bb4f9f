"""Each user's candidate cells, and the cells that disturb each of those links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.channel import Channel
from greenctl.scenario.models.surfaces import Surface
from greenctl.studies.packet.network.deployment import Deployment
from greenctl.studies.packet.network.drops import Population
from greenctl.studies.packet.network.packet_network import Links, RateModel
from greenctl.studies.packet.network.propagation import linear
from greenctl.studies.packet.network.signals import CELLS_HEARD, ChannelGains, Signals
from greenctl.studies.packet.network.transmitters import Transmitters
from greenctl.support.arrays import Flags, Floats, Ints

CANDIDATES, MOST_CANDIDATES = 4, 8
CANDIDATE_WINDOW_DB = 12


@dataclass(frozen=True)
class Coverage:
    """[C, Z] by cell and zoom level. A radio with fewer levels repeats its largest."""

    radius_m: Floats
    least_snr: Floats
    """At the nominal level."""

    @staticmethod
    def of(transmitters: Transmitters, channel: Channel, rate: RateModel) -> "Coverage":
        stated_db = channel.coverage_snr_db
        least_snr = max(rate.min_sinr, 0 if stated_db is None else linear(stated_db))
        width = max(len(radio.zooms) for radio in transmitters.radios)
        rows = [
            [(zoom.radius_m or np.inf, least_snr / zoom.signal_ratio) for zoom in radio.zooms]
            for radio in transmitters.radios
        ]
        table = np.array([row + row[-1:] * (width - len(row)) for row in rows])
        by_cell = table[transmitters.cells.radio]
        by_cell[transmitters.cells.rate_scale_hz == 0, :, 1] = np.inf
        return Coverage(by_cell[..., 0], by_cell[..., 1])

    def covers(self, cell: Ints, zoom: int, distance_m: Floats, snr: Floats) -> Flags:
        return (distance_m <= self.radius_m[:, zoom][cell]) & (snr > self.least_snr[:, zoom][cell])

    def min_zoom(self, cell: Ints, distance_m: Floats, snr: Floats) -> Ints:
        """Return the level from which on all cover the user."""
        least = np.zeros_like(cell)
        for zoom in range(self.radius_m.shape[1]):
            least[~self.covers(cell, zoom, distance_m, snr)] = zoom + 1
        return least


def find_links(
    deployment: Deployment,
    transmitters: Transmitters,
    users: Population,
    rate: RateModel,
    cells_heard: int = CELLS_HEARD,
    surfaces: Sequence[Surface] = (),
) -> tuple[Links, Floats]:
    """Return the links under full control, and each user's wall gain on its best carrier."""
    gains = ChannelGains(deployment, transmitters, cells_heard, surfaces)
    return links_from(gains.batches(users), transmitters, deployment.channel, rate)


def links_from(
    signals: Iterable[list[Signals]], transmitters: Transmitters, channel: Channel, rate: RateModel
) -> tuple[Links, Floats]:
    """Return what `find_links` does, from batches of users' signals, tier by tier."""
    coverage = Coverage.of(transmitters, channel, rate)
    batches = [_links_of(tiers, transmitters, coverage, channel) for tiers in signals]
    links = Links(*_joined([batch for batch, _ in batches], axis=0))
    return keep_links(links, links.cell >= 0), np.concatenate([wall for _, wall in batches])


def keep_links(links: Links, keep: Flags, most: int = MOST_CANDIDATES) -> Links:
    """Return up to `most` of the [U, K] links to `keep`, in their order and padded."""
    order = np.argsort(~keep, axis=1, kind="stable")[:, : np.clip(keep.sum(axis=1).max(), 1, most)]
    user = np.arange(len(keep))[:, None]
    kept = {field.name: getattr(links, field.name)[user, order] for field in fields(Links)}
    for name, values in kept.items():
        values[~keep[user, order]] = -1 if name in ("cell", "interferer") else 0
    return Links(**kept)


def _joined(parts: list[Links] | list[Signals], axis: int) -> list[NDArray]:
    names = [field.name for field in fields(parts[0])]
    return [np.concatenate([getattr(part, name) for part in parts], axis) for name in names]


def _largest(values: Floats, count: int) -> Ints:
    """Return the columns of each row's largest values, falling, and ties to the earlier."""
    if values.shape[1] <= 4 * count:
        return np.argsort(-values, axis=1, kind="stable")[:, :count]
    columns = np.sort(np.argpartition(-values, count, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(values, columns, 1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, 1)


def _links_of(
    tiers: list[Signals], transmitters: Transmitters, coverage: Coverage, channel: Channel
) -> tuple[Links, Floats]:
    heard = Signals(*_joined(tiers, axis=1))
    received_w = heard.gain * (transmitters.tx_w * transmitters.beam_gain)[heard.cell]
    noise_w = (transmitters.noise_w * transmitters.layers)[heard.cell]
    aided_w = received_w * heard.aid
    covered = coverage.covers(heard.cell, -1, heard.distance_m, aided_w / noise_w)
    starts = np.cumsum([0, *(tier.cell.shape[1] for tier in tiers[:-1])])
    user = np.arange(len(heard.cell))[:, None]
    columns, usable = _candidates(
        heard.cell, aided_w, covered, starts, transmitters, coverage, channel.interference
    )
    cell, noise_w = heard.cell[user, columns], noise_w[user, columns]
    snr = received_w[user, columns] / noise_w
    aided_snr = aided_w[user, columns] / noise_w
    disturbing_w = heard.gain * transmitters.radiated_w[heard.cell]
    interferer, interferer_w, distant_w = (
        _interferers(
            heard.cell, disturbing_w, cell, transmitters.cells.carrier, channel.interferers
        )
        if channel.interference
        else (np.zeros((*cell.shape, 0), int), np.zeros((*cell.shape, 0)), np.zeros(cell.shape))
    )
    links = Links(
        cell=np.where(usable, cell, -1),
        snr=snr,
        aided_snr=aided_snr,
        path_gain=heard.gain[user, columns],
        min_zoom=coverage.min_zoom(cell, heard.distance_m[user, columns], aided_snr),
        interferer=interferer,
        interferer_snr=interferer_w / noise_w[..., None],
        distant_snr=distant_w / noise_w,
    )
    return links, heard.wall_gain[user, columns][:, 0]


def _candidates(
    cell: Ints,
    received_w: Floats,
    covered: Flags,
    tier_starts: Ints,
    transmitters: Transmitters,
    coverage: Coverage,
    interference: bool,
) -> tuple[Ints, Flags]:
    """Return the [B, K] columns of the best cells, best first, and which of them are usable."""
    strength = received_w * (transmitters.bias / transmitters.noise_w)[cell] * covered
    # On one carrier this ranks by strength. Across carriers it lets a wide one beat a narrow one.
    shannon_rate = _widest_by_carrier(transmitters)[cell] * np.log1p(strength)
    widths = np.diff(tier_starts, append=cell.shape[1])

    def tier_best(values: Floats) -> Floats:
        return np.repeat(np.maximum.reduceat(values, tier_starts, axis=1), widths, axis=1)

    has_radius = np.isfinite(coverage.radius_m[:, -1])
    strongest = tier_best(strength)
    in_window = has_radius[cell] | (strength * linear(CANDIDATE_WINDOW_DB) >= strongest)
    if not interference:
        in_window |= 2 * shannon_rate >= tier_best(shannon_rate)
    usable = covered & in_window
    # Each tier's best cell goes first, so that a coverage layer can always take a user over.
    above_any_rate = 2 * shannon_rate.max(axis=1, keepdims=True)
    priority = shannon_rate + above_any_rate * (strength == strongest)
    count = min(max(CANDIDATES, 2 * len(widths)), MOST_CANDIDATES)
    chosen = _largest(priority * usable, MOST_CANDIDATES if has_radius.any() else count)
    user = np.arange(len(cell))[:, None]
    columns = chosen[user, _largest((shannon_rate * usable)[user, chosen], chosen.shape[1])]
    return columns, usable[user, columns]


def _widest_by_carrier(transmitters: Transmitters) -> Floats:
    carrier = transmitters.cells.carrier
    widest = np.zeros(carrier.max() + 1)
    np.maximum.at(widest, carrier, transmitters.peak_scale_hz)
    return widest[carrier]


def _interferers(
    heard: Ints, received_w: Floats, cell: Ints, carrier: Ints, most: int
) -> tuple[Ints, Floats, Floats]:
    """Return each [B, K] link's strongest other cells, their powers, and the sum of the rest."""
    count = min(most, np.bincount(carrier).max() - 1)
    interferer = np.full((*cell.shape, count), -1)
    power_w, distant_w = np.zeros(interferer.shape), np.zeros(cell.shape)
    for number in np.unique(carrier[cell]):
        on_carrier = carrier[heard[0]] == number
        cells, all_w = heard[:, on_carrier], received_w[:, on_carrier]
        top = _largest(all_w, count + 1)
        top_cell, top_w = np.take_along_axis(cells, top, 1), np.take_along_axis(all_w, top, 1)
        np.put_along_axis(all_w, top, 0, 1)

        user, link = np.nonzero(carrier[cell] == number)
        is_own = top_cell[user] == cell[user, link, None]
        others = np.argsort(is_own, axis=1, kind="stable")
        others_w = np.take_along_axis(top_w[user] * ~is_own, others, 1)
        others_cell = np.where(others_w > 0, np.take_along_axis(top_cell[user], others, 1), -1)
        interferer[user, link, : top.shape[1]] = others_cell[:, :count]
        power_w[user, link, : top.shape[1]] = others_w[:, :count]
        rest_w = all_w.sum(axis=1)[user] + others_w[:, count:].sum(axis=1)
        # A link's own cell is among the rest when it is weaker than all those listed.
        weak = np.flatnonzero(~is_own.any(axis=1))
        is_weak_own = cells[user[weak]] == cell[user[weak], link[weak], None]
        rest_w[weak] -= (all_w[user[weak]] * is_weak_own).sum(axis=1)
        distant_w[user, link] = rest_w
    return interferer, power_w, distant_w
