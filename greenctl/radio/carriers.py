"""A carrier's resource blocks, numerology, frequency and duplex mode, in SI units."""

from dataclasses import dataclass

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import Band, Duplex


@dataclass(frozen=True)
class Carrier:
    """One entry of `bands`. What the entry neither states nor implies is None."""

    name: str
    band: str | None
    """The 3GPP band, as n78 or b20."""
    bandwidth_hz: float
    centre_hz: float | None
    frequency_range: str | None
    duplex: Duplex | None
    downlink_share: float
    spacing_hz: float | None
    numerology: int | None
    rbs: int | None

    def occupied_hz(self, rbs: int) -> float | None:
        """Return the width of `rbs` resource blocks, without guard bands."""
        subcarriers = rbs * spectrum.SUBCARRIERS_PER_RB
        return None if self.spacing_hz is None else subcarriers * self.spacing_hz


def compile_carrier(name: str, band: Band) -> Carrier:
    """Derive what follows from the band's name, width and spacing."""
    centre_mhz, spacing_khz = spectrum.centre_mhz(name, band), spectrum.spacing_khz(band)
    return Carrier(
        name=name,
        band=spectrum.band_name(name, band),
        bandwidth_hz=band.bandwidth_mhz * 1e6,
        centre_hz=None if centre_mhz is None else centre_mhz * 1e6,
        frequency_range=spectrum.frequency_range(name, band),
        duplex=spectrum.duplex(name, band),
        downlink_share=spectrum.downlink_share(name, band),
        spacing_hz=None if spacing_khz is None else spacing_khz * 1e3,
        numerology=spectrum.NUMEROLOGY.get(spacing_khz or 0),
        rbs=spectrum.resource_blocks(name, band),
    )
