"""Which cells reach which places, and how much of the covered area a plan loses.

A place is covered if a cell that is on and sends SSBs reaches `qos.coverage_rsrp_dbm` there:

    RSRP = transmit power x path gain / (12 x resource blocks), without beam gain

Without that key, it is covered if such a cell could serve a user there.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.spectrum import SUBCARRIERS_PER_RB
from greenctl.studies.packet.day.samples import Sample, draw_places, is_sampled
from greenctl.studies.packet.network.compile import Compilation
from greenctl.studies.packet.network.drops import Population
from greenctl.studies.packet.network.links import Coverage
from greenctl.studies.packet.network.propagation import linear
from greenctl.studies.packet.network.signals import ChannelGains, Signals
from greenctl.support.arrays import Flags, Floats

USUAL_LOSS_PCT = 0.5
"""The limit where `qos.max_coverage_loss_pct` is not stated."""
LEAST_PLACES, PLACES_PER_CELL = 40_000, 100
EXPOSED_SHARE = 0.1
"""This share of the places, those that the fewest cells reach, is never thinned out."""


def loss_limit_pct(scenario: Scenario) -> float:
    stated = scenario.qos.max_coverage_loss_pct
    return USUAL_LOSS_PCT if stated is None else stated


def can_serve(compiled: Compilation, signals: Signals) -> Flags:
    """Return [B, N] whether each cell could send data to each place."""
    tx, cell = compiled.transmitters, signals.cell
    snr = signals.gain * (tx.tx_w * tx.beam_gain / (tx.noise_w * tx.layers))[cell]
    coverage = Coverage.of(tx, compiled.deployment.channel, compiled.network.rate)
    return coverage.covers(cell, -1, signals.distance_m, snr)


def _places(scenario: Scenario, compiled: Compilation, sample: Sample) -> Population:
    count = max(LEAST_PLACES, PLACES_PER_CELL * len(compiled.deployment.cells))
    return draw_places(scenario, compiled.deployment, sample, count)


def _reach(scenario: Scenario, compiled: Compilation, places: Population) -> Iterator[csr_array]:
    """Yield [B, C] whether each cell covers each place, in batches."""
    tx, cells = compiled.transmitters, compiled.deployment.cells
    has_ssb = np.array([cell.template.ssb for cell in cells])
    radius_m = np.array([radio.zooms[-1].radius_m or np.inf for radio in tx.radios])[tx.cells.radio]
    least_dbm = scenario.qos.coverage_rsrp_dbm
    element_w = tx.tx_w / (SUBCARRIERS_PER_RB * tx.rbs)

    def reaches(signals: Signals) -> Flags:
        if least_dbm is None:
            return can_serve(compiled, signals)
        is_strong = signals.gain * element_w[signals.cell] >= linear(least_dbm - 30)
        return is_strong & (signals.distance_m <= radius_m[signals.cell])

    for tiers in ChannelGains(compiled.deployment, tx).batches(places):
        cell = np.hstack([tier.cell for tier in tiers])
        covers = np.hstack([reaches(tier) for tier in tiers]) & has_ssb[cell]
        starts = np.append(0, covers.sum(axis=1).cumsum())
        entries = np.ones(starts[-1], np.float32), cell[covers], starts
        yield csr_array(entries, shape=(len(cell), len(cells)))


@dataclass(frozen=True)
class CoverageSample:
    """Q places that are covered with everything on."""

    reach: csr_array
    """[Q, C] 1 where a cell covers a place."""
    weight: Floats
    """[Q] each place's share of the covered area."""
    drawn: float
    """How many places stand behind it; infinite if they are all that there are."""

    @classmethod
    def draw(cls, scenario: Scenario, compiled: Compilation, sample: Sample) -> "CoverageSample":
        """Places that many cells reach are seldom lost, so few of them stand for the rest."""
        places = _places(scenario, compiled, sample)
        random = np.random.default_rng([scenario.simulation.seed, sample])
        parts, weights, exposed = [], [], math.inf
        for reach in _reach(scenario, compiled, places):
            counts = np.diff(reach.indptr)
            if is_sampled(scenario) and counts.any() and exposed == math.inf:
                exposed = float(np.quantile(counts[counts > 0], EXPOSED_SHARE)) + 2
            chance = np.minimum(exposed / np.maximum(counts, 1), 1) ** 2
            kept = np.flatnonzero((counts > 0) & (random.random(len(counts)) < chance))
            parts.append(reach[kept])
            weights.append(1 / chance[kept])
        weight = np.concatenate(weights)
        drawn = weight.sum() if is_sampled(scenario) else math.inf
        return cls(vstack(parts, format="csr"), weight / max(weight.sum(), 1), drawn)

    def loss(self, is_on: Flags) -> float:
        """Return the share of the places that none of the [C] cells which are on reaches."""
        return float(self.weight @ (self.reach @ is_on.astype(np.float32) == 0))


@dataclass(frozen=True)
class CoverageResult:
    """What plans lose on places that no search has seen."""

    position_m: Floats
    """[Q, 2]."""
    is_covered: Flags
    """[Q] with everything on."""
    is_lost: Flags
    """[Q, plan]."""

    @property
    def loss_pct(self) -> Floats:
        """[plan]."""
        return 100 * self.is_lost.sum(axis=0) / max(self.is_covered.sum(), 1)

    def lost_m(self, plan: int) -> Floats:
        return self.position_m[self.is_lost[:, plan]]


def judge_coverage(scenario: Scenario, compiled: Compilation, is_on: Flags) -> CoverageResult:
    """Count the places that each of the [plan, C] sets of cells leaves uncovered."""
    if is_on.all():
        return CoverageResult(np.zeros((0, 2)), np.zeros(0, bool), np.zeros((0, len(is_on)), bool))
    places = _places(scenario, compiled, Sample.EVALUATION_COVERAGE)
    sets = np.vstack([np.ones(is_on.shape[1]), is_on]).T.astype(np.float32)
    covered = np.vstack([reach @ sets > 0 for reach in _reach(scenario, compiled, places)])
    return CoverageResult(places.position_m, covered[:, 0], covered[:, :1] & ~covered[:, 1:])
