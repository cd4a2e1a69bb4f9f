"""A saved run or sweep as a workbook, in which numbers and dates are such and text stays text."""

import io
import math
import re
import textwrap
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from greenctl.reporting.briefing import Briefing, Sheet, shown
from greenctl.runs.page.views import RunView, SweepView
from greenctl.support.problems import InputError
from greenctl.support.wording import visible

MAX_ROWS = 1_048_575
_CREATOR = "greenctl"
_WIDEST, _LONGEST_TEXT, _MOST_COLUMNS = 70, 32_767, 200
_SUMMARY_WIDTHS = {"A": 32, "B": 16, "C": 10, "D": 16, "E": 16, "F": 20}
_LINE_POINTS = 15
_DATED = {"start", "end", "since", "until"}
"""The report's keys whose text is a date and time."""
_BOLD, _TEXT = Font("Calibri", 11, bold=True), Alignment(horizontal="left", indent=1)
_WRAPPED = Alignment(horizontal="left", vertical="top", indent=1, wrap_text=True)


def check_target(path: Path) -> None:
    """Raise InputError unless `path` is a workbook's name, and free or a workbook of ours."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"a workbook's name ends in .xlsx, and `{path}` does not")
    if path.is_file() and path.stat().st_size:
        try:
            with zipfile.ZipFile(path) as archive, archive.open("docProps/core.xml") as part:
                properties = part.read(10_000)
        except (zipfile.BadZipFile, KeyError):
            properties = b""
        # A spreadsheet program that saves it again puts its user's name under `lastModifiedBy`.
        if properties.count(f">{_CREATOR}<".encode()) < 2:
            raise InputError(f"`{path}` is not as greenctl wrote it, and is not replaced")


def workbook_bytes(view: RunView | SweepView) -> bytes:
    """Return the briefing, if the run has one, and then the whole report."""
    book = Workbook(write_only=True)
    book.properties.creator = book.properties.lastModifiedBy = _CREATOR
    sheets: list[Sheet] = []
    if isinstance(view, RunView) and view.briefing:
        _add_summary(book, view.briefing)
        sheets += view.briefing.sheets
    values = view.run.report.to_dict() if isinstance(view, RunView) else view.sweep.to_dict()
    for sheet in [*sheets, *_sheets_of(values)]:
        _add(book, sheet)
    with io.BytesIO() as file:
        book.save(file)
        return file.getvalue()


def _new_sheet(book: Workbook, title: str) -> Any:
    """Return a sheet that prints one page wide."""
    sheet = book.create_sheet(title)
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.oddHeader.center.text = "&A"  # the sheet's name
    return sheet


def _add_summary(book: Workbook, briefing: Briefing) -> None:
    sheet = _new_sheet(book, "Summary")
    for letter, width in _SUMMARY_WIDTHS.items():
        sheet.column_dimensions[letter].width = width
    rows: list[list[Any]] = []

    def add(*values: Any, decimals: int | None = None) -> None:
        rows.append([_cell(sheet, value, decimals) for value in values])

    def say(sentence: str, bold: bool = False) -> None:
        rows.append([cell := _cell(sheet, sentence, None, bold)])
        cell.alignment = _WRAPPED
        sheet.merged_cells.add(f"A{len(rows)}:{max(_SUMMARY_WIDTHS)}{len(rows)}")
        # No spreadsheet program fits a row's height to a merged cell.
        lines = textwrap.wrap(sentence, sum(_SUMMARY_WIDTHS.values()))
        sheet.row_dimensions[len(rows)].height = _LINE_POINTS * max(len(lines), 1)

    say(briefing.title, bold=True)
    say(briefing.headline)
    add()
    rows.append(_headers(sheet, ("Result", "Value", "Unit", "Low", "High"), ("", 0, "", 0, 0)))
    for amount in briefing.amounts:
        ends = (amount.low, amount.high)
        add(amount.label, amount.value, amount.unit, *ends, decimals=amount.decimals)
    for label, day in briefing.dates.items():
        add(label, day)
    notes = [f"{table.title}: {table.note}" for table in briefing.sheets if table.note]
    for heading, sentences in {**briefing.facts, "Notes on the sheets": notes}.items():
        if sentences:
            add()
            say(heading, bold=True)
        for sentence in sentences:
            say(sentence)
    for row in rows:
        sheet.append(row)


def _add(book: Workbook, table: Sheet) -> None:
    if len(table.rows) > MAX_ROWS:
        raise InputError(f"`{table.title}` has more rows than a sheet's limit of {MAX_ROWS:,}")
    sheet = _new_sheet(book, re.sub(r"[^\w .']", " ", table.title)[:29].strip("'"))
    decimals = list(table.decimals.values())
    for at, header in enumerate(table.decimals):
        lengths = (len(shown(row[at], decimals[at])) + 3 for row in table.rows[:200])
        width = min(max([len(header) + 5, 12, *lengths]), _WIDEST)
        sheet.column_dimensions[get_column_letter(at + 1)].width = width
    sheet.freeze_panes = "A2"
    sheet.print_title_rows = "1:1"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(decimals))}{len(table.rows) + 1}"
    sheet.append(_headers(sheet, table.decimals, table.rows[0]))
    for row in table.rows:
        sheet.append([_cell(sheet, *pair) for pair in zip(row, decimals, strict=True)])


def _headers(sheet: Any, headers: Iterable[str], first_row: Sequence[Any]) -> list[Any]:
    """Return headers that align as the values below them do, clear of the filter's button."""
    cells = [_cell(sheet, header, None, bold=True) for header in headers]
    for cell, value in zip(cells, first_row, strict=True):
        if not isinstance(value, str | None):
            cell.alignment = Alignment(horizontal="right", indent=2)
    return cells


def _cell(sheet: Any, value: Any, decimals: int | None, bold: bool = False) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or (isinstance(value, int | float) and decimals is None):
        return value
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, visible(value)[:_LONGEST_TEXT])
        # Otherwise `=...` is a formula and `#N/A` an error, now or once the cell is edited.
        cell.data_type, cell.quotePrefix = "s", value.startswith(("=", "+", "-", "@", "#"))
        cell.alignment = _WRAPPED if len(value) > _WIDEST else _TEXT
    else:
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = _format(value, decimals or 0)
    if bold:
        cell.font = _BOLD
    return cell


def _format(value: object, decimals: int) -> str:
    if isinstance(value, date):
        return "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    return "[hh]:mm" if isinstance(value, timedelta) else f"#,##0.{'0' * decimals}".rstrip(".")


def _sheets_of(values: dict[str, Any]) -> list[Sheet]:
    """Return a report's single values by path, and a sheet for each list of like records."""
    tables: list[Sheet] = []

    def singles(path: tuple[str, ...], value: Any) -> Iterator[list[Any]]:
        if (records := _records(value)) is not None and path:
            tables.append(_table(".".join(path), records))
        elif isinstance(value, dict | list):
            for key, inner in _items(value):
                yield from singles((*path, key), inner)
        else:
            yield [".".join(path), _typed(path, value)]

    rows = list(singles((), values))
    return [Sheet("Report", {"Field": None, "Value": None}, rows), *tables]


def _records(value: Any) -> dict[str, dict[str, Any]] | None:
    """Return the entries of a list or mapping, if all are records that share a field."""
    entries = dict(_items(value)) if isinstance(value, dict | list) else {}
    if not entries or not all(isinstance(entry, dict) for entry in entries.values()):
        return None
    return entries if set.intersection(*map(set, entries.values())) else None


def _table(title: str, records: dict[str, dict[str, Any]]) -> Sheet:
    flat = {name: dict(_flattened((), record)) for name, record in records.items()}
    fields = list(dict.fromkeys(field for record in flat.values() for field in record))
    fields = sorted(fields, key=lambda field: field.count("."))[:_MOST_COLUMNS]
    rows = [[name, *map(record.get, fields)] for name, record in flat.items()]
    return Sheet(title, dict.fromkeys(["Entry", *fields]), rows)


def _flattened(path: tuple[str, ...], value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in _items(value):
            yield from _flattened((*path, key), inner)
    else:
        yield ".".join(path), _typed(path, value)


def _items(value: dict[str, Any] | Sequence[Any]) -> Iterable[tuple[str, Any]]:
    return value.items() if isinstance(value, dict) else ((str(n), v) for n, v in enumerate(value))


def _typed(path: tuple[str, ...], value: Any) -> Any:
    if path[-1] in _DATED and re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d", str(value)):
        return datetime.fromisoformat(value[:16])
    return value
