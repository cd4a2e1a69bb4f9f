"""The terminal: where output goes, how tables look, and how users' text stays text."""

import json
import sys
from typing import Any

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from greenctl.support.wording import inert, visible

GOOD, BAD, CAUTION, FAINT = "bold green", "bold red", "bold yellow", "dim"
PIPED_WIDTH = 120
_LOOK: dict[str, Any] = {
    "box": box.SIMPLE_HEAD,
    "show_edge": False,
    "pad_edge": False,
    "collapse_padding": True,
    "title_justify": "left",
}


def console(stderr: bool = False) -> Console:
    """Return a console that reads no markup or emoji codes in what it prints."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    width = PIPED_WIDTH if piped else None
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def plain(value: object, style: str = "") -> Text:
    """Return any value as one run of text, with its control characters spelled out."""
    return Text(visible(str(value)), style)


class _FittingTable(Table):
    """Where the figures do not fit side by side, they go on in a second table below."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widths = [
            1 + max(console.measure(cell).maximum for cell in (column.header, *column.cells))
            for column in self.columns
        ]
        is_text = [column.justify == "left" for column in self.columns]
        names = list(range([*is_text, False].index(False)))  # Text after the figures is no name.
        room = options.max_width - sum(widths[number] + 1 for number in names)
        parts, used = [list(names)], 0
        for number in range(len(names), len(widths)):
            used += widths[number] + 1
            if used > room + 2 > options.max_width / 3 and len(parts[-1]) > len(names):
                parts, used = [*parts, list(names)], widths[number] + 1
            parts[-1].append(number)
        for position, numbers in enumerate(parts):
            part = Table(title=Text(" ") if position else self.title, **_LOOK)
            columns = [self.columns[number] for number in numbers]
            for column in columns:
                part.add_column(column.header, justify=column.justify, overflow=column.overflow)
            for row, *cells in zip(self.rows, *(column.cells for column in columns), strict=True):
                part.add_row(*cells, style=row.style, end_section=row.end_section)
            yield part


def table(*headers: str, title: str | None = None, text_columns: int = 1) -> Table:
    """Return an empty table. The first `text_columns` align left, and the figures right."""
    result = _FittingTable(title=None if title is None else plain(title, "bold"), **_LOOK)
    for index, header in enumerate(headers):
        is_text = index < text_columns
        result.add_column(plain(header), justify="left" if is_text else "right", overflow="fold")
    return result


def show(result: RenderableType, stderr: bool = False) -> None:
    """Print a result. Bare text is never wrapped, so that paths in it stay whole."""
    target = console(stderr)
    if target.file.isatty():
        target.print(result, soft_wrap=isinstance(result, str | Text))
        return
    with target.capture() as captured:
        target.print(result, soft_wrap=isinstance(result, str | Text))
    print(inert(captured.get()), end="", file=target.file, flush=True)


def show_json(value: Any) -> None:
    """Print one JSON value, with names as they were typed."""
    lines = json.dumps(value, indent=2, ensure_ascii=False).replace("##[", "##\\u005b").split("\n")
    print("\n".join(visible(line, "\\u{:04x}") for line in lines))


def warn(message: str) -> None:
    """Print a warning to stderr."""
    show(Text.assemble(("warning: ", CAUTION), plain(message)), stderr=True)
