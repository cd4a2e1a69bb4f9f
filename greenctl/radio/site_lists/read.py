"""A site list's cells, with what its user should know of how it was read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from greenctl.radio.site_lists.bands import Carrier, RowBand, pick_carrier
from greenctl.radio.site_lists.columns import CARRIER_KEYS, Columns, open_site_list
from greenctl.radio.site_lists.grouping import ListedCell, Sites
from greenctl.radio.site_lists.positions import NARROW_HINT
from greenctl.radio.site_lists.remarks import (
    Defaults,
    defaults_taken,
    out_of_service,
    what_was_read,
)
from greenctl.radio.site_lists.rows import Row, read_rows
from greenctl.scenario import limits
from greenctl.scenario.models.layout import SiteList
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import counted, listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.sources import files_in
from greenctl.tables.stamps import Stamps, stamps_of

_FILE = ("layout", "site_list", "file")


@dataclass(frozen=True)
class Request:
    """What a layout asks of its site list."""

    carriers: tuple[Carrier, ...]
    templates: int
    """The cells of a sector, where rows do not pick them."""
    defaults: Defaults


@dataclass(frozen=True)
class Reading:
    cells: list[ListedCell]
    notes: list[str]
    warnings: list[Problem]


def read_site_list(sites: SiteList, request: Request) -> Reading:
    """Return the cells, site by site in the table's order. Raises ProblemsFound."""
    try:
        return _read_once(sites.model_dump_json(), stamps_of(files_in(sites.file)), request)
    except TableError as error:
        raise ProblemsFound(error.problem(_FILE)) from error


@lru_cache(maxsize=8)  # for the same reasons as a trace
def _read_once(settings: str, stamps: Stamps, request: Request) -> Reading:
    sites = SiteList.model_validate_json(settings)
    table, columns, sample = open_site_list(sites)
    source, hint = str(table.path), "delete rows that do not belong, or choose rows with `where`"
    warnings = [Problem("site-list-rows", _FILE, text, hint, "warning") for text in table.doubts]
    warnings += out_of_service(sample, columns, sites)
    rows: Iterable[Row] = read_rows(table, columns, sites)
    picked: dict[RowBand, Carrier | None] = {}
    if headers := [*columns.get("earfcn", ()), *columns.get("band", ())]:
        rows = list(rows)
        bands = Counter(row.band for row in rows)
        picked = {band: pick_carrier(band, request.carriers) for band in bands}
        warnings += _about_bands(source, headers, bands, picked, request, sites)
        if not any(picked.values()):
            picked = {}
            columns = {key: names for key, names in columns.items() if key not in CARRIER_KEYS}
    cells, doubles, repeats = _cells(source, rows, picked, columns, sites, request)
    if doubles:
        message = (
            f"{source} has {counted(len(doubles), 'row')} on a carrier that the sector has "
            f"already, left out: {listed(list(dict.fromkeys(doubles)))}"
        )
        hint = "for a second carrier in a band, add a cell with its EARFCN as key to `layout.cells`"
        warnings.append(Problem("site-list-rows", _FILE, message, hint, "warning"))
    if not any(cell.name for cell in cells):
        columns.pop("cell", None)
    remark, default_warnings = defaults_taken(sample, columns, sites, request.defaults, cells)
    notes = [what_was_read(sample, columns, sites), *remark]
    if repeats:
        notes.append(f"Counted once: {counted(repeats, 'further row')} of a sector already listed.")
    return Reading(cells, notes, warnings + default_warnings)


def _cells(
    source: str,
    rows: Iterable[Row],
    picked: dict[RowBand, Carrier | None],
    columns: Columns,
    sites: SiteList,
    request: Request,
) -> tuple[list[ListedCell], list[str], int]:
    """Return the cells, the rows that are cells of their own but found their carrier taken, and
    how many others repeat an earlier row."""
    found, doubles, count = Sites("azimuth_deg" in columns), [], 0
    band_of, repeats = {}, 0
    each = (1 if picked else request.templates) * (1 if found.has_azimuths else sites.sectors)
    for row in rows:
        if (carrier := picked.get(row.band)) is None and picked:
            continue
        earlier = found.add(row.antenna, carrier.key if carrier else None)
        if earlier is None:
            count, band_of[row.antenna] = count + each, row.band
        elif picked and (
            band_of[earlier].channel != row.band.channel
            or (found.has_azimuths and earlier.name != row.antenna.name)
        ):
            doubles.append(row.antenna.name or f"{row.antenna.site} {row.band}".strip())
        else:
            repeats += 1
        if count > limits.CELLS:
            message = f"{source} gives more cells than the limit of {limits.CELLS:,}"
            raise TableError(message, NARROW_HINT, "limit")
    is_row_a_cell = "cell" in columns and (bool(picked) or request.templates == 1)
    return _distinctly_named(found.cells(sites.sectors), is_row_a_cell), doubles, repeats


def _distinctly_named(cells: list[ListedCell], keep: bool) -> list[ListedCell]:
    """Put the site before names such as 1, 2 and 3, and drop any that still repeat."""
    names = [cell.name * keep for cell in cells]
    uses = Counter(filter(None, names))
    if 2 * len(uses) <= uses.total():
        names = [name and f"{c.sector.site}-{name}" for c, name in zip(cells, names, strict=True)]
        uses = Counter(names)
    return [replace(c, name=name * (uses[name] == 1)) for c, name in zip(cells, names, strict=True)]


def _about_bands(
    source: str,
    headers: list[str],
    bands: Counter[RowBand],
    picked: dict[RowBand, Carrier | None],
    request: Request,
    sites: SiteList,
) -> Iterator[Problem]:
    left_out = [band for band, _ in bands.most_common() if picked[band] is None]
    keys = {carrier.key for carrier in picked.values() if carrier}
    add = "add a cell for each to `layout.cells`"
    if not keys:
        message = f"no row of {source} is on a carrier of the layout: they have {listed(left_out)}"
        if sites.columns.band or sites.columns.earfcn:
            raise TableError(message, f"{add}, with that text as its key")
        message += ". Every sector gets all the layout's cells"
        hint = f"{add}, with that text as its key, or state `carriers: all`"
        yield Problem("site-list-bands", _FILE, message, hint, "warning")
        return
    if left_out:
        rows = counted(sum(bands[band] for band in left_out), "row")
        message = f"the layout has no carrier for {rows} of {source}, left out: {listed(left_out)}"
        hint = f"{add}, or choose rows with `where`"
        yield Problem("site-list-bands", _FILE, message, hint, "warning")
    unused = [one.key for one in request.carriers[: request.templates] if one.key not in keys]
    if unused and request.templates > 1:
        message = f"no row of {source} is on the carrier of {listed(unused)}, so no sector has it"
        hint = f"check {quoted(headers[0])}; `carriers: all` puts every cell in every sector"
        yield Problem("site-list-carrier", _FILE, message, hint, "warning")
