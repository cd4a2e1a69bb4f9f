"""A network laid out for the model of coupled loads, and solving plans on it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from greenctl.studies.packet.day.coupled import loads, moves, state
from greenctl.studies.packet.day.coupled.state import OFF, UNCOVERED, Array, Model, Prices
from greenctl.studies.packet.day.coverage import CoverageSample, can_serve
from greenctl.studies.packet.day.samples import is_sampled
from greenctl.studies.packet.day.steps import CellSteps
from greenctl.studies.packet.network.compile import Compilation
from greenctl.studies.packet.network.drops import Population
from greenctl.studies.packet.network.periods import PeriodNetworks
from greenctl.studies.packet.network.rates import faded_efficiency
from greenctl.studies.packet.network.signals import ChannelGains, Signals
from greenctl.support.arrays import Floats, Ints

CELLS_LISTED = 32
"""For each place and carrier. Weaker cells cannot serve it, and count by their mean."""
INTERFERERS = 4
PARTNERS, PARTNER_RANKS = 12, 3
"""A cell is traded against those that are most often among a place's strongest together with it."""
MOST_REMEMBERED = 200_000


@dataclass
class LoadModel:
    """Solves plans for any load. `share` is [G], each group's share of its stated traffic."""

    arrays: Model
    steps: CellSteps
    group: Ints
    """[P] each place's group of users."""
    files: Floats
    """[P] files a second at the stated traffic."""
    held_out: CoverageSample | None
    """The places on which coverage is counted, which are not those that `sweep` sees."""
    own_uncovered: float = 0.0
    """What the last plan solved loses of the places that `sweep` sees."""
    _totals: dict[bytes, Floats] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        periods: PeriodNetworks,
        steps: CellSteps,
        places: Population,
        coverage: tuple[CoverageSample, CoverageSample] | None = None,
    ) -> "LoadModel":
        """`coverage` has the places that guide a search, and those that check it."""
        compiled = periods.compilation
        users, kinds = compiled.population, compiled.network.user_types
        size = len(users.group_names) * len(kinds)
        real, drawn = (people.group * len(kinds) + people.type for people in (users, places))
        weight = np.bincount(real, minlength=size)[drawn] / np.bincount(drawn)[drawn]
        files = weight / np.array([kind.mean_gap_s for kind in kinds])[places.type]
        arrays = _arrays(periods, steps, places, coverage[0] if coverage else None)
        arrays.places["type"], arrays.places["users"] = places.type, weight
        return cls(arrays, steps, places.group, files, coverage[1] if coverage else None)

    @property
    def top(self) -> Ints:
        return self.steps.top

    @property
    def step_count(self) -> int:
        return self.steps.is_allowed.shape[1]

    @cached_property
    def barred_w(self) -> Floats:
        """[C, S] infinite for the steps that a cell does not have, and else 0."""
        return np.where(self.steps.is_allowed, 0, np.inf)

    @cached_property
    def off_saving_w(self) -> Floats:
        """[C] what each cell saves by going off when it carries nothing."""
        idle_w, unit = self.arrays.steps["idle_w"], self.arrays.cells["unit"][:-1]
        unit_w = (self.arrays.units["off_saving_w"] / np.bincount(unit))[unit]
        return np.maximum(idle_w[:-1, OFF + 1] - idle_w[:-1, OFF] + unit_w, 0)

    def rest_at(self, resting_w: Floats) -> None:
        """Let cells that can sleep draw no more than [C] watts while they do not send."""
        on = self.arrays.steps[:-1, OFF + 1 :]
        saved_w = np.maximum(on["idle_w"] - resting_w[:, None], 0)
        on["idle_w"] -= saved_w
        on["load_w"] += saved_w

    def by_type(self, share: Floats) -> tuple[Floats, Floats]:
        """Return [Y] the users that have traffic, and their files a second."""
        places, scale, count = self.arrays.places, share[self.group], len(self.arrays.types)
        users = np.bincount(places["type"], places["users"] * (scale > 0), count)
        files = np.bincount(places["type"], self.files * scale, count)
        return users.astype(float), files.astype(float)

    def offered_bps(self, share: Floats) -> float:
        return float(self.by_type(share)[1] @ self.arrays.types["size_bits"])

    def idle_w(self, steps: Ints) -> float:
        """Return a plan's power without traffic, which bounds it from below."""
        arrays = self.arrays
        on = np.bincount(arrays.cells["unit"][:-1], steps != OFF, len(arrays.units))
        saved_w = arrays.units["off_saving_w"][on == 0].sum()
        return float(arrays.steps["idle_w"][np.arange(len(steps)), steps].sum() - saved_w)

    def uncovered(self, steps: Ints) -> float:
        return self.held_out.loss(steps != OFF) if self.held_out else 0.0

    def solve(self, share: Floats, steps: Ints, rounds: int = loads.ROUNDS) -> Floats:
        """Return [M] a plan's metrics, and leave the model at that plan."""
        arrays = self.arrays
        for cleared in (arrays.histograms, arrays.metrics, arrays.totals, arrays.reach_count):
            cleared[:] = 0
        cells, places = arrays.cells, arrays.places
        cells["step"][:-1] = steps
        cells["load"] = cells["variance"] = places["share"] = arrays.units["cells_on"] = 0
        places["files"], places["cell"] = self.files * share[self.group], len(steps)
        cells["is_stale"] = arrays.settings["stale"] = arrays.settings["moved"] = 0
        loads.solve(arrays, rounds)
        totals = arrays.totals.copy()
        self.own_uncovered, totals[UNCOVERED] = totals[UNCOVERED], self.uncovered(steps)
        return totals

    def totals(self, share: Floats, steps: Ints) -> Floats:
        """Return what `solve` does, but from memory if it can."""
        key = share.tobytes() + steps.tobytes()
        if key not in self._totals:
            if len(self._totals) == MOST_REMEMBERED:
                self._totals.clear()
            self._totals[key] = self.solve(share, steps)
        return self._totals[key]

    def sweep(self, prices: Prices, random: np.random.Generator, extra_w: Floats) -> Ints:
        """Return the plan after one round of local search from the plan last solved."""
        # Only a few partners are tried each time, and the closest are the most likely to be.
        by_chance = random.random(self._partners.shape) * np.arange(1, PARTNERS + 1)
        partners = np.take_along_axis(self._partners, by_chance.argsort(axis=1), 1)
        moves.sweep(self.arrays, prices, random.permutation(len(partners)), partners, extra_w)
        return self.arrays.cells["step"][:-1].copy()

    @cached_property
    def _partners(self) -> Ints:
        """[C, PARTNERS] padded with -1. A radio unit's other cells come first."""
        arrays, count = self.arrays, len(self.top)
        starts = arrays.carrier_starts
        rank = np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))
        strongest = arrays.heard[:, rank < PARTNER_RANKS]
        place, column = np.nonzero(strongest["can_serve"])
        together = _incidence(place, strongest["cell"][place, column], count)
        unit = _incidence(arrays.cells["unit"][:-1], np.arange(count), count)
        pairs = (together.T @ together + len(strongest) * (unit.T @ unit)).tocoo()
        order = np.lexsort((-pairs.data, pairs.row))
        order = order[(pairs.row != pairs.col)[order]]
        own, other = pairs.row[order], pairs.col[order]
        position = np.arange(len(own)) - np.searchsorted(own, own)
        partners, kept = np.full((count, PARTNERS), -1), position < PARTNERS
        partners[own[kept], position[kept]] = other[kept]
        return partners


def _incidence(rows: Any, cells: Any, count: int) -> csr_array:
    return csr_array((np.ones(len(rows)), (rows, cells)), shape=(rows.max(initial=0) + 1, count))


def _arrays(
    periods: PeriodNetworks, steps: CellSteps, places: Population, coverage: CoverageSample | None
) -> Model:
    scenario, compiled = periods.scenario, periods.compilation
    tx, network = compiled.transmitters, compiled.network
    count, kinds = len(steps.cells), network.user_types
    unit, whole_w, muted_w = periods.radio_units
    cells = np.zeros(count + 1, state.CELL)
    for name, values in {
        "top": steps.top,
        "carrier": tx.cells.carrier,
        "unit": unit,
        "per_link": tx.cells.per_link,
        "bias": tx.bias,
    }.items():
        cells[name][:-1] = values
    units = np.zeros(unit.max() + 1, state.UNIT)
    units["off_saving_w"] = np.bincount(unit, muted_w - whole_w)
    types = np.array([(kind.size_bits, kind.deadline_s) for kind in kinds], state.TYPE)
    settings = np.zeros(1, state.SETTINGS)
    settings["wait_s"] = network.slot_s / 2
    settings["least_bps"] = 1e6 * (scenario.qos.min_throughput_mbps or 1)
    settings["interferers"] = INTERFERERS * compiled.deployment.channel.interference
    settings["is_sampled"] = is_sampled(scenario)
    heard, carrier_starts = _heard(compiled, places)
    reach = (coverage.reach if coverage else csr_array((0, count))).tocsc()
    metrics = state.BY_TYPE + state.PER_TYPE * len(kinds)
    return Model(
        settings=settings,
        cells=cells,
        steps=_step_table(periods, steps, muted_w),
        units=units,
        types=types,
        places=np.zeros(len(heard), state.PLACE),
        heard=heard,
        carrier_starts=carrier_starts,
        carrier_radiated=np.zeros(len(carrier_starts) - 1),
        radiated=np.zeros(count),
        efficiency=faded_efficiency(replace(network.rate, min_sinr=0.0), state.SINR_GRID)[0],
        histograms=np.zeros((count + 1, len(kinds), state.BINS, 2)),
        metrics=np.zeros((count + 1, metrics)),
        totals=np.zeros(metrics),
        reach_starts=reach.indptr.astype(np.int64),
        reach=reach.indices.astype(np.int32),
        reach_weight=coverage.weight if coverage else np.zeros(0),
        reach_count=np.zeros(reach.shape[0], np.int32),
        near_starts=np.zeros(count + 1, np.int64),
        near=np.zeros(heard.size, np.int32),
        journal=np.zeros(2 * len(heard), state.MOVED),
        stale=np.zeros(count + 1, np.int64),
    )


def _step_table(periods: PeriodNetworks, steps: CellSteps, muted_w: Floats) -> Array:
    """Take each step's figures from the network that the kernel would run, at its nominal point."""
    full = periods.compilation.transmitters
    table = np.zeros((len(steps.cells) + 1, steps.top.max() + 1), state.STEP)
    table["idle_w"][:-1, OFF] = muted_w
    for step in range(OFF + 1, table.shape[1]):
        tx = periods.transmitters(states=steps.held_states(np.minimum(step, steps.top)))
        sending_w = np.array([radio.points[radio.nominal_point].active_w for radio in tx.radios])
        idle_w = np.where(
            [radio.can_idle for radio in tx.radios], [r.level_w[0] for r in tx.radios], sending_w
        )
        column = table[:-1, step]
        column["idle_w"], column["load_w"] = np.stack([idle_w, sending_w - idle_w])[
            :, tx.cells.radio
        ]
        column["rate_hz"], column["noise_w"] = tx.cells.rate_scale_hz, tx.noise_w * tx.layers
        column["tx_ratio"] = tx.radiated_w / full.tx_w
        column["signal_gain"] = tx.tx_w * tx.beam_gain / full.tx_w
    return table


def _heard(compiled: Compilation, places: Population) -> tuple[Array, Ints]:
    """Return [P, N] each carrier's strongest cells, and [K + 1] where each carrier begins."""
    gains = ChannelGains(compiled.deployment, compiled.transmitters)
    carriers = range(compiled.transmitters.cells.carrier.max() + 1)
    batches = []
    for tiers in gains.batches(places):
        pairs = list(zip(gains.tiers, tiers, strict=True))
        by_carrier = [
            _strongest(compiled, [signals for tier, signals in pairs if tier.carrier == carrier])
            for carrier in carriers
        ]
        batches.append(np.hstack(by_carrier, dtype=state.HEARD))
    widths = [heard.shape[1] for heard in by_carrier]
    return np.vstack(batches, dtype=state.HEARD), np.cumsum([0, *widths])


def _strongest(compiled: Compilation, tiers: list[Signals]) -> Array:
    tx = compiled.transmitters
    cell = np.hstack([tier.cell for tier in tiers])
    power_w = np.hstack([tier.gain for tier in tiers]) * tx.tx_w[cell]
    serves = np.hstack([can_serve(compiled, tier) for tier in tiers])
    order = np.argsort(-power_w * (tx.bias * tx.beam_gain / tx.noise_w)[cell], axis=1)
    power_w = np.take_along_axis(power_w, order, 1)
    rest_w = np.cumsum(power_w[:, ::-1], axis=1)[:, ::-1] - power_w
    order = order[:, :CELLS_LISTED]
    heard = np.zeros(order.shape, state.HEARD)
    heard["cell"], heard["can_serve"] = (np.take_along_axis(a, order, 1) for a in (cell, serves))
    heard["power_w"], heard["rest_w"] = power_w[:, :CELLS_LISTED], rest_w[:, :CELLS_LISTED]
    return heard
