"""Sectors: where antennas stand and point."""

from dataclasses import dataclass, replace

FIRST_AZIMUTH_DEG = 60
"""Three sectors then face neighbouring sites of a grid, as in TR 38.901's calibration."""


@dataclass(frozen=True)
class Sector:
    """One direction at one site. What is None follows the cell's antenna."""

    name: str
    site: str
    x_m: float
    y_m: float
    azimuth_deg: float | None = None
    """None is omnidirectional."""
    height_m: float | None = None
    tilt_deg: float | None = None


def even_sectors(site: Sector, count: int) -> list[Sector]:
    """Return `count` evenly spaced sectors at a site, or one omnidirectional one."""
    if count == 1:
        return [replace(site, name=site.site)]
    return [
        replace(
            site,
            name=f"{site.site}-{index + 1}",
            azimuth_deg=(FIRST_AZIMUTH_DEG + index * 360 / count) % 360,
        )
        for index in range(count)
    ]
