"""Coordinate ascent on the sum rate of several links: a local optimum, and DCCN's yardstick."""

import numpy as np

from greenctl.studies.packet.ris.channel import Channels, Complexes, Settings
from greenctl.studies.packet.ris.elements import Responses, nearest_settings
from greenctl.support.arrays import Floats
from greenctl.support.jit import compiled

MAX_SWEEPS = 100
MIN_IMPROVEMENT = 1 + 1e-12
MIN_SWEEP_GAIN = 2**0.001


def ascent_settings(channels: Channels, responses: Responses) -> Settings:
    """Give each element in turn its best setting, until a sweep gains under 0.001 bit/s/Hz.

    It maximises sum_l log2(1 + snr_l |h_0l + sum_g h_lg r[k_g]|^2) over the [B, G] settings k.
    The start adds up the links' own alignments with their direct paths, with equal weights.
    """
    strength = np.abs(channels.cascade).mean(axis=2) + np.finfo(np.float32).tiny
    weights = np.exp(-1j * np.angle(channels.direct)) / strength
    wanted = -np.angle((weights[:, None] @ channels.cascade)[:, 0])
    settings = nearest_settings(wanted, len(responses))
    _ascend(channels.direct, channels.cascade, channels.snr, responses, settings)
    return settings


@compiled(fastmath=True)
def _ascend(
    direct: Complexes, cascade: Complexes, snr: Floats, responses: Responses, settings: Settings
) -> None:
    cases, links, elements = cascade.shape
    total = np.empty(links, np.complex128)
    for case in range(cases):
        for link in range(links):
            total[link] = direct[case, link]
            for element in range(elements):
                total[link] += cascade[case, link, element] * responses[settings[case, element]]
        # The product of 1 + SNR ranks settings as the sum of its logarithms does.
        best = 1.0
        for link in range(links):
            best *= 1 + snr[case, link] * (total[link].real ** 2 + total[link].imag ** 2)
        for _ in range(MAX_SWEEPS):
            before = best
            for element in range(elements):
                old = new = settings[case, element]
                for setting in range(len(responses)):
                    step, score = responses[setting] - responses[old], 1.0
                    for link in range(links):
                        received = total[link] + cascade[case, link, element] * step
                        score *= 1 + snr[case, link] * (received.real**2 + received.imag**2)
                    if score > best * MIN_IMPROVEMENT:
                        best, new = score, setting
                if new != old:
                    step = responses[new] - responses[old]
                    for link in range(links):
                        total[link] += cascade[case, link, element] * step
                    settings[case, element] = new
            if best < before * MIN_SWEEP_GAIN:
                break
