"""3GPP performance files: the XML of TS 32.435 (measCollecFile) and TS 28.532 (measDataFile).

Both nest measData, measInfo and measValue. Counters are named either in one list (measTypes and
measResults) or one by one (measType and r, paired by their attribute p).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from lxml import etree

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError

Element = Any
"""An element of lxml, which has no public name for the type."""

_ROOTS = ("measCollecFile", "measDataFile")
_PIECE_BYTES = 1 << 20
_MOST_BYTES_BETWEEN_VALUES = 8 << 20
# Adding collect_ids=False would make libxml2 open a DTD outside the file.
_SAFELY: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
_SAFELY |= {"remove_comments": True, "remove_pis": True, "remove_blank_text": True}
_PARSER = etree.XMLParser(**_SAFELY)
_DURATION = re.compile(r"P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.0*)?S)?)?")


@dataclass(frozen=True)
class Group:
    """A measInfo: some counters of one managed element in one period."""

    element: str
    """The managed element's distinguished name."""
    label: str
    """Its userLabel."""
    start: str
    end: str
    duration_s: int
    counters: tuple[str, ...]
    numbers: tuple[str | None, ...] | None
    """Each counter's attribute p, or None where they are in one list."""


def measured_values(path: Path, blocks: Iterator[bytes]) -> Iterator[tuple[Group, Element]]:
    """Yield each measValue with its group."""
    info = data = group = None
    owner = sender = ("", "")
    try:
        for value in _values(path, blocks):
            if group is None or value.getparent() is not info:
                if group is None:
                    sender = _sender(value.getroottree().getroot())
                info = value.getparent()
                if info.getparent() is not data:
                    data = info.getparent()
                    owner = _managed_element(data, *sender)
                group = _group(path, info, *owner)
            yield group, value
    except etree.XMLSyntaxError as error:
        hint = "if it was still being written or copied, fetch it again or remove it"
        raise TableError(f"{path} is damaged XML: {error.msg}", hint, "table-file") from error


def _values(path: Path, blocks: Iterator[bytes]) -> Iterator[Element]:
    """Parse a small file at once, which is quicker, and hold only a piece of a large one."""
    first, second = next(blocks, b""), next(blocks, b"")
    if not second and len(first) <= _PIECE_BYTES:
        root = etree.fromstring(first, _PARSER)
        _check_root(path, root)
        yield from root.iter("{*}measValue")
        return
    parser: Any = etree.XMLPullParser(tag="{*}measValue", **_SAFELY)
    last, waiting = None, 0
    for block in chain([first, second], blocks):
        for start in range(0, len(block), _PIECE_BYTES):
            if last is not None:
                _forget_before(last)
            parser.feed(block[start : start + _PIECE_BYTES])
            waiting += _PIECE_BYTES
            for _, value in parser.read_events():
                if last is None:
                    _check_root(path, value.getroottree().getroot())
                last, waiting = value, 0
                yield value
            if waiting > _MOST_BYTES_BETWEEN_VALUES:
                raise _other_xml(path, "has no measured value in 8 MiB of XML")
    _check_root(path, parser.close())


def results(path: Path, group: Group, value: Element, places: list[int]) -> list[str | None]:
    """Return the results of the group's counters at `places`. Suspect ones are missing."""
    count = len(value)
    if count and str((flag := value[-1]).tag).endswith("suspect"):
        if (flag.text or "").strip().lower() in ("true", "1"):
            return [None] * len(places)
        count -= 1
    if (numbers := group.numbers) is not None:
        found = [value[place] for place in places if place < count]
        if [result.get("p") for result in found] == [numbers[place] for place in places]:
            return [result.text for result in found]
        by_number = {result.get("p"): result.text for result in value if result.get("p")}
        if by_number:
            return [by_number.get(numbers[place]) for place in places]
    texts = (value[0].text or "").split() if count else []
    if texts and len(texts) != len(group.counters):
        message = (
            f"{path}, line {value.sourceline}: {quoted(value.get('measObjLdn'))} has "
            f"{len(texts)} results for {len(group.counters)} counters"
        )
        raise TableError(message, "a missing result is written as NIL")
    return [texts[place] if texts else None for place in places]


def _forget_before(value: Element) -> None:
    for element in (value, *value.iterancestors()):
        if (parent := element.getparent()) is not None:
            del parent[: parent.index(element)]


def _check_root(path: Path, root: Element) -> None:
    if (name := str(root.tag).rpartition("}")[2]) not in _ROOTS:
        raise _other_xml(path, f"is XML of the kind {quoted(name)}")
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        message = f"{path} declares XML entities, which greenctl does not load"
        raise TableError(message, "remove its DOCTYPE", "table-file")


def _other_xml(path: Path, cause: str) -> TableError:
    hint = "the XML of TS 32.435 and TS 28.532 is read; save any other as CSV or .xlsx"
    return TableError(f"{path} {cause}, not a 3GPP performance file", hint, "table-file")


def _sender(root: Element) -> tuple[str, str]:
    """Return what a file's header puts before every distinguished name, and its sender's name."""
    header = next(root.iterchildren("{*}fileHeader"), root)
    sender = next(header.iterchildren("{*}fileSender"), header)
    return header.get("dnPrefix", ""), sender.get("localDn") or sender.get("senderName", "")


def _managed_element(data: Element, prefix: str, sender: str) -> tuple[str, str]:
    """Return the distinguished name and the label of a measData's element, or else the sender's."""
    element = next(data.iterchildren("{*}managedElement", "{*}measEntity"), data)
    name, label = element.get("localDn") or sender, element.get("userLabel", "")
    if "=" in name or not (name or label):
        name = f"{prefix},{name}".strip(",")
    return name, label


def _group(path: Path, info: Element, element: str, label: str) -> Group:
    period = next(info.iterchildren("{*}granPeriod"), info)
    end, duration = period.get("endTime", ""), period.get("duration", "")
    try:
        start, duration_s = _period(end, duration)
    except (ValueError, OverflowError):
        place = f"{path}, line {period.sourceline}"
        message = f"{place}: {quoted(duration)} until {quoted(end)} is not a period"
        hint = 'a granPeriod has duration="PT900S" endTime="2026-03-02T00:15:00+01:00"'
        raise TableError(message, hint) from None
    listing = next(info.iterchildren("{*}measType", "{*}measTypes"), None)
    if listing is not None and str(listing.tag).endswith("Types"):
        counters, numbers = tuple((listing.text or "").split()), None
    else:
        kinds = list(info.iterchildren("{*}measType"))
        counters = tuple([kind.text or "" for kind in kinds])
        numbers = tuple([kind.get("p") for kind in kinds])
    return Group(element, label, start, end, duration_s, counters, numbers)


@lru_cache(maxsize=4096)
def _period(end: str, duration: str) -> tuple[str, int]:
    """Return when a period starts, and its length in seconds."""
    match = _DURATION.fullmatch(duration.strip())
    if match is None:
        raise ValueError(duration)
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    # XML Schema allows 24:00:00 for the end of a day.
    moment = datetime.fromisoformat(end.strip().replace("T24:", "T00:"))
    moment += timedelta(days="T24:" in end)
    return (moment - length).isoformat(" "), int(length.total_seconds())
