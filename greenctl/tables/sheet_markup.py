"""What openpyxl's quick reader does not tell of a sheet: merged cells, formulas, hidden rows."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, range_boundaries

_OF_INTEREST = re.compile(rb'<(?:\w+:)?(?:f[ >/]|mergeCell )| hidden="[1t]')
_LONGEST_TAG = 64


@dataclass(frozen=True)
class Markup:
    """Cells as (row, position), with rows counted from 1 and positions from 0."""

    merged: dict[tuple[int, int], int] = field(default_factory=dict)
    """The last row of the merged cell that starts at each of these."""
    unsaved: list[tuple[int, int]] = field(default_factory=list)
    """Formulas that no spreadsheet program has worked out."""
    hidden_rows: list[int] = field(default_factory=list)


def read_markup(archive: ZipFile, title: str) -> Markup:
    book, part = _sheet_part(archive, title)
    markup, zeros, has_results = Markup(), [], False
    if not _has_markup(archive, part):
        return markup
    with archive.open(part) as stream:
        tags = ("{*}row", "{*}mergeCell")
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            if element.get("ref"):
                column, row, _, last_row = range_boundaries(element.get("ref"))
                markup.merged[row, column - 1] = last_row
            if element.get("hidden") in ("1", "true"):
                markup.hidden_rows.append(int(element.get("r", 0)))
            for cell in (formula.getparent() for formula in element.iter("{*}f")):
                row, column = coordinate_to_tuple(cell.get("r", "A1"))
                value = cell.findtext("{*}v")
                if value == "0":
                    zeros.append((row, column - 1))
                elif value or cell.get("t") == "inlineStr" or (value, cell.get("t")) == ("", "str"):
                    has_results = True
                else:
                    markup.unsaved.append((row, column - 1))
            element.clear()
    # Some libraries save 0 for every formula, and leave the rest to whoever opens the file.
    if not has_results and book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        markup.unsaved.extend(zeros)
    return markup


def _has_markup(archive: ZipFile, part: str) -> bool:
    """Search the bytes first, which is many times quicker than parsing them."""
    tail = b""
    with archive.open(part) as stream:
        for block in iter(partial(stream.read, 1 << 20), b""):
            if _OF_INTEREST.search(tail + block):
                return True
            tail = block[-_LONGEST_TAG:]
    return False


def _sheet_part(archive: ZipFile, title: str) -> tuple[Any, str]:
    """Return the workbook's own part, and the name of a sheet's (ECMA-376, parts 1 and 2)."""
    parser = etree.XMLParser(resolve_entities=False)

    def linked(part: str, attribute: str, ending: str) -> str:
        folder, name = posixpath.split(part)
        links = etree.fromstring(archive.read(posixpath.join(folder, f"_rels/{name}.rels")), parser)
        targets = [x.get("Target", "") for x in links if x.get(attribute, "").endswith(ending)]
        return posixpath.normpath(posixpath.join(folder, targets[0])).lstrip("/")

    book_part = linked("", "Type", "/officeDocument")
    book = etree.fromstring(archive.read(book_part), parser)
    sheets = {sheet.get("name"): sheet for sheet in book.iter("{*}sheet")}
    link = [str(value) for key, value in sheets[title].items() if str(key).endswith("}id")]
    return book, linked(book_part, "Id", link[0])
