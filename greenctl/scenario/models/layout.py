"""Layouts: many sites and cells from a few lines."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Integer, Name, Number, Section
from greenctl.scenario.models.cells import CellTemplate, Distance
from greenctl.scenario.models.counters import Names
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
    """The headers of a site list. One that is not stated is taken where there is no doubt."""

    name: Name | None = None
    """The column of site names. By default one such as `site_id`, or else sites are numbered."""
    latitude: Names | None = None
    """The column of latitudes, or those of their degrees, minutes, seconds and hemisphere. With
    `epsg`, the column of northings."""
    longitude: Names | None = None
    """The same for longitudes. With `epsg`, the column of eastings."""
    position: Name | None = None
    """One column with both, such as `48.1, 11.5` or `POINT (11.5 48.1)`."""
    azimuth_deg: Name | None = None
    """The column of azimuths, which makes each row one sector. By default one with `azimuth`
    or `bearing` in its name."""
    height_m: Name | None = None
    """The column of antenna heights above ground. By default one such as `Antenna Height`."""
    tilt_deg: Names | None = None
    """The column of downtilts, or several to add up. By default those with `tilt` in their name."""
    cell: Name | None = None
    """The column of the operator's cell names. By default one such as `Cell Name`."""
    band: Name | None = None
    """The column that gives each row's band, such as `B3`, `n78`, `L1800` or `1800`."""
    earfcn: Names | None = None
    """The columns of downlink EARFCNs or NR-ARFCNs. Where a row has one, it picks the carrier."""
    rat: Name | None = None
    """The column of technologies, such as `LTE` or `5G`. Rows of 2G and 3G pick no carrier."""


class Origin(Section):
    """A point on the Earth."""

    latitude: Annotated[Number, Field(ge=-90, le=90)]
    """Degrees north."""
    longitude: Annotated[Number, Field(ge=-180, le=180)]
    """Degrees east."""


class SiteList(Section):
    """Sites from a table. Rows at one position are one site."""

    file: FilePath
    """The table: text, a workbook or Parquet, also in a zip archive."""
    columns: SiteColumns = SiteColumns()
    """The table's headers."""
    where: dict[Name, Name] = {}
    """Keeps only the rows that have these values in these columns."""
    sheet: Name | None = None
    """The workbook's sheet, or the archive's file. By default the one that has the columns."""
    encoding: Name | None = None
    """The file's text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    epsg: Annotated[Integer, Field(ge=1024, le=999_999)] | None = None
    """The EPSG code of the positions' projection, such as 2154. By default they are in WGS 84."""
    carriers: Literal["by-row", "all"] = "by-row"
    """`by-row` lets a row's band or EARFCN pick its carrier, and its name name the cell. `all`
    puts every cell of the layout in every sector."""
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
    is what `covered_by` takes here; `cell` stands for the one above. Where the rows of a site list
    give bands, a sector has only the cells of its rows."""

    @property
    def templates(self) -> dict[KeyPath, CellTemplate]:
        """The cells of each sector, by their place in the file."""
        first: dict[KeyPath, CellTemplate] = {("layout", "cell"): self.cell} if self.cell else {}
        return first | {("layout", "cells", name): cell for name, cell in self.cells.items()}
