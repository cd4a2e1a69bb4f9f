"""Antenna patterns: a column of TR 38.901 elements (table 7.3-1) with electrical tilt."""

from dataclasses import dataclass

import numpy as np

from greenctl.radio.geometry import length
from greenctl.support.arrays import Floats, Ints

SECTOR_GAIN_DBI, DIPOLE_GAIN_DBI = 8.0, 2.15
_VERTICAL_BEAMWIDTH_DEG = 65
_MOST_ATTENUATION_DB = 30
_LEAST_ANGLE = 1e-9
_DEEPEST_NULL = 1e-4
"""Of the peak. An ideal array has exact nulls, which real ones and reflections fill."""


@dataclass(frozen=True)
class Antennas:
    """Every array is [C]."""

    azimuth_deg: Floats
    """NaN for an omnidirectional antenna."""
    beamwidth_deg: Floats
    gain_dbi: Floats
    height_m: Floats
    """NaN under a flat channel model, where only the horizontal pattern counts."""
    tilt_deg: Floats
    elements: Ints

    def gain_db(self, cell: Ints, offset_m: Floats, height_m: Floats) -> Floats:
        """Return the gain in dBi of `cell` toward points at [..., 2] `offset_m`, which broadcast.

        With phi the angle off the azimuth and theta the angle below the horizon, in degrees:

            element = gain_dbi - min(12 (phi / beamwidth)^2 + 12 (theta / 65)^2, 30)
            array   = sin^2(N x) / (N sin^2 x), with x = pi / 2 (sin theta - sin tilt)
        """
        bearing_deg = np.degrees(np.arctan2(offset_m[..., 0], offset_m[..., 1]))
        aside_deg = bearing_deg - self.azimuth_deg[cell]
        aside_deg -= 360 * np.rint(aside_deg / 360)
        below = np.arctan2(self.height_m[cell] - height_m, length(offset_m))
        # fmax turns the NaN of a missing pattern into no attenuation.
        horizontal = np.fmax(12 * (aside_deg / self.beamwidth_deg[cell]) ** 2, 0)
        vertical = np.fmax(12 * (np.degrees(below) / _VERTICAL_BEAMWIDTH_DEG) ** 2, 0)
        element = self.gain_dbi[cell] - np.minimum(horizontal + vertical, _MOST_ATTENUATION_DB)

        half_step = np.pi / 2 * (np.sin(below) - np.sin(np.radians(self.tilt_deg))[cell])
        half_step = np.fmax(np.abs(half_step), _LEAST_ANGLE)
        elements = self.elements[cell]
        array = (np.sin(elements * half_step) / np.sin(half_step)) ** 2 / elements
        return element + 10 * np.log10(np.maximum(array, _DEEPEST_NULL * elements))
