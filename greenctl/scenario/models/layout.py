"""Layouts: many sites and cells from a few lines."""

from typing import Annotated

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Integer, Name, Number, Section
from greenctl.scenario.models.cells import CellTemplate, Distance
from greenctl.support.problems import KeyPath

Sectors = Annotated[Integer, Field(ge=1, le=12)]


class HexGrid(Section):
    """Sites on a hexagonal grid around the origin."""

    rings: Annotated[Integer, Field(ge=0, le=60)]
    """Rings around the centre site: 1 gives 7 sites, and 2 gives 19."""
    isd_m: Annotated[Number, Field(ge=1, le=1e5)]
    """Distance between neighbouring sites."""
    sectors: Sectors = 3
    """Sectors at each site, the first facing 60 degrees. A single one is omnidirectional."""
    wrap_around: bool = True
    """Whether the grid repeats in every direction, so that it has no edge."""


class SiteColumns(Section):
    """The headers of a site list."""

    name: Name | None = None
    """The column of site names. By default one such as `site_id`, or else sites are numbered."""
    latitude: Name | None = None
    """The column of WGS 84 latitudes in degrees. By default `latitude` or `lat`."""
    longitude: Name | None = None
    """The column of WGS 84 longitudes in degrees. By default `longitude`, `lon` or `lng`."""
    azimuth_deg: Name | None = None
    """The column of azimuths, which makes each row one sector. By default one with `azimuth`
    or `bearing` in its name."""
    height_m: Name | None = None
    """The column of antenna heights above ground. By default one such as `Antenna Height`."""
    tilt_deg: Name | list[Name] | None = None
    """The column of downtilts, or several to add up. By default those with `tilt` in their name."""


class Origin(Section):
    """A point on the Earth."""

    latitude: Annotated[Number, Field(ge=-90, le=90)]
    """Degrees north."""
    longitude: Annotated[Number, Field(ge=-180, le=180)]
    """Degrees east."""


class SiteList(Section):
    """Sites from a table. Rows at one position are one site."""

    file: FilePath
    """The table, as text or a workbook."""
    columns: SiteColumns = SiteColumns()
    """The table's headers."""
    where: dict[Name, Name] = {}
    """Keeps only the rows that have these values in these columns."""
    sheet: Name | None = None
    """The workbook's sheet. By default the one that has the columns."""
    encoding: Name | None = None
    """The file's text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    sectors: Sectors = 3
    """Sectors at each site, where the table has no azimuths. A single one is omnidirectional."""
    origin: Origin | None = None
    """The point where `x_m` and `y_m` are 0. By default the middle of the sites."""
    within_m: Distance | None = None
    """Keeps only the sites this near to the origin."""


class Layout(Section):
    """Generated sites and their cells, beside any under `sites` and `cells`."""

    hex: HexGrid | None = None
    """A hexagonal grid. Its cells are named as site1-2: the second sector of the first site."""
    site_list: SiteList | None = None
    """A table of sites, instead of `hex`."""
    cell: CellTemplate | None = None
    """The cell placed in each sector."""
    cells: dict[Name, CellTemplate] = {}
    """Further cells placed in each sector, one for each carrier. The key ends each cell's name, and
    is what `covered_by` takes here; `cell` stands for the one above."""

    @property
    def templates(self) -> dict[KeyPath, CellTemplate]:
        """The cells of each sector, by their place in the file."""
        first: dict[KeyPath, CellTemplate] = {("layout", "cell"): self.cell} if self.cell else {}
        return first | {("layout", "cells", name): cell for name, cell in self.cells.items()}
