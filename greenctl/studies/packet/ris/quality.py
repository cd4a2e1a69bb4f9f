"""How good a controller is, beside the exact optimum and coordinate ascent on the same channels."""

import numpy as np

from greenctl.studies.packet.ris.channel import MAX_STEERED, SurfaceLinks
from greenctl.studies.packet.ris.controllers import Controller, best_settings
from greenctl.studies.packet.ris.pools import link_sets, steered_gains
from greenctl.studies.packet.ris.report import SurfaceMetrics

MAX_TRIPLES = 16


def measure_controller(
    links: SurfaceLinks, controller: Controller, draws: int, seed: np.random.SeedSequence
) -> SurfaceMetrics:
    """Steer each link alone, and some sets of three unless ascent would be compared with itself."""
    name, surface, count = links.controller, links.surface, len(links.snr)
    metrics = SurfaceMetrics(controller=name, elements=surface.elements, links=count)
    if not count:
        return metrics
    triples = link_sets(links, MAX_STEERED, 8 * MAX_TRIPLES if name in ("dccn", "random") else 0)
    triples = np.random.default_rng(seed).permutation(triples)[
        : min(count, MAX_TRIPLES, draws // 8)
    ]
    singles = link_sets(links, 1, count)

    def outcome(solve: Controller) -> tuple[np.ndarray, float]:
        rng = np.random.default_rng(seed)
        gain = steered_gains(links, solve, [singles, triples], draws, rng).astype(np.float64)
        joint = np.take_along_axis(gain[count:], triples[:, None], axis=2)
        sum_rate = np.log1p(links.snr[triples][:, None] * joint).sum()
        return gain[:count].mean(axis=1).diagonal(), sum_rate

    power, sum_rate = outcome(controller)
    best, best_rate = (power, sum_rate) if controller is best_settings else outcome(best_settings)
    measured = {
        "gain_db": float(np.mean(10 * np.log10(power))),
        "share_of_optimum": float(np.mean(power / best)),
        "share_of_ascent": float(sum_rate / best_rate) if best_rate else None,
    }
    return metrics.model_copy(update=measured)
