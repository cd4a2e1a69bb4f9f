"""What DCCN's networks are told about a case. A link that is absent has zeros throughout."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.ris.channel import MAX_STEERED, Channels, Complexes
from greenctl.support.jit import compiled
from greenctl.support.perceptron import Singles

PRESENT, DIRECT_SHARE, LOG_PEAK_SNR = range(LINK_FEATURES := 3)
HARMONICS = 4
FIRST_CORRELATION = MAX_STEERED * LINK_FEATURES
FIRST_HARMONIC = FIRST_CORRELATION + MAX_STEERED * (MAX_STEERED - 1)
CASE_FEATURES = FIRST_HARMONIC + MAX_STEERED * 2 * HARMONICS
"""New features go last, since a saved network reads as many as it was trained on."""


@dataclass(frozen=True)
class CaseFeatures:
    """A case in terms that do not depend on the number of elements."""

    frame: Complexes
    """[B, L] scales a link's cascade to unit power, with its direct path at phase zero."""
    features: Singles
    """[B, CASE_FEATURES] for each link its association, the direct path's share of the largest
    amplitude, and the log of the largest SNR; then the correlation of each pair of cascades;
    then each cascade's harmonics, mean_g |c_g| e^(j n arg c_g), which tell how its phases cluster.
    """


def describe(channels: Channels) -> CaseFeatures:
    """Return the default networks' view of the cases."""
    frame = np.zeros_like(channels.direct)
    features = np.zeros((len(frame), CASE_FEATURES), np.float32)
    _describe(channels.direct, channels.cascade.view(np.float32), channels.snr, frame, features)
    return CaseFeatures(frame, features)


def link_spectra(features: Any) -> tuple[Any, Any]:
    """Return [B, L, 1] the direct path's share, and [B, L, 2 HARMONICS] the harmonics of the rest.

    It takes arrays and tensors alike.
    """
    shares = features[:, DIRECT_SHARE:FIRST_CORRELATION:LINK_FEATURES, None]
    harmonics = features[:, FIRST_HARMONIC:].reshape(len(features), MAX_STEERED, -1)
    return shares, harmonics * (1 - shares)


def flatten(channels: Channels) -> Singles:
    """Return the paper's view: the association and each channel coefficient, at unit power."""
    cases, links, elements = channels.cascade.shape
    rows = np.zeros((cases, MAX_STEERED, elements + 2), np.complex64)
    rows[:, :links, 0] = channels.snr > 0
    rows[:, :links, 1] = channels.direct
    rows[:, :links, 2:] = channels.cascade * np.abs(describe(channels).frame)[..., None]
    return rows.view(np.float32).reshape(cases, -1)


@compiled(fastmath=True)
def _describe(
    direct: Complexes, parts: Singles, snr: NDArray[np.float64], frame: Complexes, out: Singles
) -> None:
    cases, links = direct.shape
    elements = parts.shape[2] // 2
    for case in range(cases):
        for link in range(links):
            if snr[case, link] == 0:
                continue
            row, power = parts[case, link], np.float32(0)
            for part in range(len(row)):
                power += row[part] * row[part]
            path = direct[case, link]
            size = np.sqrt(path.real**2 + path.imag**2)
            rms = np.sqrt(power / elements)
            largest = size + elements * rms
            frame[case, link] = (path.conjugate() / size if size > 0 else 1) * (1 / rms)
            out[case, LINK_FEATURES * link + PRESENT] = 1
            out[case, LINK_FEATURES * link + DIRECT_SHARE] = size / largest
            out[case, LINK_FEATURES * link + LOG_PEAK_SNR] = (
                np.log(snr[case, link] * largest**2) / 10
            )
            turn = frame[case, link] * rms
            harmonics = _harmonics(row)
            for order in range(HARMONICS):
                mean = harmonics[order] * turn ** (order + 1) / (elements * rms)
                column = FIRST_HARMONIC + 2 * (HARMONICS * link + order)
                out[case, column], out[case, column + 1] = mean.real, mean.imag
            for other in range(link):
                peer, real, imag = parts[case, other], np.float32(0), np.float32(0)
                for at in range(elements):
                    real += row[2 * at] * peer[2 * at] + row[2 * at + 1] * peer[2 * at + 1]
                    imag += row[2 * at + 1] * peer[2 * at] - row[2 * at] * peer[2 * at + 1]
                shared = complex(real, imag) * frame[case, link] * frame[case, other].conjugate()
                column = FIRST_CORRELATION + link * (link - 1) + 2 * other
                out[case, column] = shared.real / elements
                out[case, column + 1] = shared.imag / elements


@compiled(fastmath=True, inline="always")
def _harmonics(row: Singles) -> tuple[complex, complex, complex, complex]:
    """Return sum_g |c_g| e^(j n arg c_g) for n = 1 to 4, in real numbers, which vectorise."""
    x1 = y1 = x2 = y2 = x3 = y3 = x4 = y4 = np.float32(0)
    for at in range(len(row) // 2):
        x, y = row[2 * at], row[2 * at + 1]
        inverse = np.float32(1) / np.sqrt(x * x + y * y + np.float32(1e-30))
        cos, sin = x * inverse, y * inverse
        x1, y1 = x1 + x, y1 + y
        x, y = x * cos - y * sin, x * sin + y * cos
        x2, y2 = x2 + x, y2 + y
        x, y = x * cos - y * sin, x * sin + y * cos
        x3, y3 = x3 + x, y3 + y
        x4, y4 = x4 + x * cos - y * sin, y4 + x * sin + y * cos
    return complex(x1, y1), complex(x2, y2), complex(x3, y3), complex(x4, y4)
