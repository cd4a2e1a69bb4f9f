"""A terminal report as paragraphs and tables, so that a page says what the command said."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, console

_CLASSES = {GOOD: "good", BAD: "bad", CAUTION: "caution", FAINT: "faint", "bold": "strong"}
Spans = list[tuple[str, str]]
"""Stretches of text, each with its CSS class."""


@dataclass(frozen=True)
class Paragraph:
    spans: Spans


@dataclass(frozen=True)
class Grid:
    title: str
    headers: list[str]
    is_figure: list[bool]
    rows: list[tuple[str, list[Spans]]]
    """Each row's CSS class and cells."""


def blocks(part: RenderableType) -> Iterator[Paragraph | Grid]:
    if isinstance(part, Group):
        for inner in part.renderables:
            yield from blocks(inner)
    elif isinstance(part, Table):
        cells = zip(*(map(_spans, column.cells) for column in part.columns), strict=True)
        yield Grid(
            str(part.title or ""),
            [str(column.header) for column in part.columns],
            [column.justify == "right" for column in part.columns],
            [(_class(row.style), list(own)) for row, own in zip(part.rows, cells, strict=True)],
        )
    elif spans := _spans(part):
        yield Paragraph(spans)


def _spans(part: RenderableType) -> Spans:
    if not isinstance(part, str | Text):
        return [(segment.text, "") for segment in console().render(part)]
    text = Text(part) if isinstance(part, str) else part
    edges = sorted({edge for span in text.spans for edge in (span.start, span.end)})
    return [
        (piece.plain, _class(piece.spans[-1].style if piece.spans else text.style))
        for piece in text.divide(edges)
        if piece.plain
    ]


def _class(style: object) -> str:
    return _CLASSES.get(str(style), "")
