"""Compiling a large network, and the error that keeping only neighbours makes."""

from functools import partial

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result, best_seconds
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.network.compile import compile_in_steps, compile_packet_network
from greenctl.studies.packet.network.links import find_links
from greenctl.studies.packet.network.periods import PeriodNetworks
from greenctl.studies.packet.network.rates import efficiency
from greenctl.studies.packet.network.signals import ChannelGains

PATTERNS = 20


def urban_macro(rings: int, users: int) -> Scenario:
    changes = {"layout.hex.rings": rings, "ue_groups.street.count": users}
    return greenctl.load(EXAMPLES / "urban-macro.yaml", set=changes)


def neighbour_errors(scenario: Scenario, sending_share: float) -> list[Result]:
    """Compare each user's SINR with that over all pairs, while random cells send."""
    steps = compile_in_steps(scenario, ())
    network, links, cells = steps.network, steps.network.links, len(steps.deployment.cells)
    gains = ChannelGains(steps.deployment, steps.transmitters, cells_heard=cells)
    gain = gains.signals(gains.tiers[0], steps.population, slice(None)).gain
    radio = steps.transmitters
    all_snr = (gain * radio.tx_w / radio.layers / radio.noise_w)[links.cell[:, 0] >= 0]
    own = np.arange(cells) == all_snr.argmax(axis=1)[:, None]
    sends = np.random.default_rng(0).random((cells, PATTERNS)) < sending_share
    exact = all_snr[own][:, None] / (1 + (all_snr * ~own) @ sends)

    best = np.flatnonzero(links.cell[:, 0] >= 0), 0
    listed = (links.interferer_snr[best][..., None] * sends[links.interferer[best]]).sum(axis=1)
    distant = links.distant_snr[best][:, None] * sends.mean(axis=0)
    kept = links.snr[best][:, None] / (1 + listed + distant)

    error_db = np.abs(10 * np.log10(kept / exact))
    rate_ratio = efficiency(network.rate, kept).mean() / efficiency(network.rate, exact).mean()
    case = f"{cells} cells, {sending_share:.0%} sending"
    return [
        Result(f"mean SINR error of neighbours, {case}", error_db.mean(), "dB", at_most=0.5),
        Result(f"99% SINR error of neighbours, {case}", np.percentile(error_db, 99), "dB"),
        Result(f"mean rate error of neighbours, {case}", 100 * (rate_ratio - 1), "%", -1, 1),
    ]


def period_over_compile(scenario: Scenario) -> float:
    """Return the time to derive a network with cells off, over that to draw its channel."""
    periods = PeriodNetworks(scenario)
    compiled = periods.compilation
    off = np.arange(len(compiled.deployment.cells)) % 3 == 0
    inputs = compiled.deployment, compiled.transmitters, compiled.population, compiled.network.rate
    derive_s = best_seconds(partial(periods.network, 0.5, off), repeats=3)
    return derive_s / best_seconds(partial(find_links, *inputs), repeats=2)


def run() -> list[Result]:
    sizes = urban_macro(10, 10_000), urban_macro(21, 42_000)
    # In turns, since the links of the last network are kept.
    turns = [
        [best_seconds(partial(compile_packet_network, each), repeats=1) for each in sizes]
        for _ in range(2)
    ]
    large_s, larger_s = map(min, zip(*turns, strict=True))
    errors = [
        result
        for scenario in (urban_macro(2, 2000), urban_macro(10, 2000))
        for sending_share in (0.1, 0.5, 1)
        for result in neighbour_errors(scenario, sending_share)
    ]
    return [
        Result("compile 993 cells x 10,000 users", large_s, "s"),
        Result(
            "compile time per user, 4,161 over 993 cells", larger_s / 4.2 / large_s, "x", None, 1.3
        ),
        Result("a period's network over a new one", period_over_compile(sizes[0]), "x", None, 0.3),
        *errors,
    ]
