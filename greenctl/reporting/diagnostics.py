"""Diagnostics as terminal text."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.text import Text

from greenctl.reporting.console import BAD, CAUTION, FAINT, plain
from greenctl.scenario.diagnostics import Diagnostic


def render(diagnostics: Iterable[Diagnostic]) -> Text:
    """Return each diagnostic with its source line, the place marked, and its hint."""
    return Text("\n").join(line for diagnostic in diagnostics for line in _lines(diagnostic))


def _lines(diagnostic: Diagnostic) -> Iterable[Text]:
    style = BAD if diagnostic.severity == "error" else CAUTION
    yield Text.assemble(
        plain(f"{diagnostic.place}: ", "bold"),
        (f"{diagnostic.severity}[{diagnostic.code}]", style),
        plain(f": {diagnostic.message}"),
    )
    gutter = f"{diagnostic.line:>5} | "
    if diagnostic.source_line.strip():
        source, (start, end) = diagnostic.source_line.replace("\t", " "), diagnostic.span
        indent, width = (
            cell_len(plain(part).plain) for part in (source[:start], source[start:end])
        )
        yield Text.assemble((gutter, FAINT), plain(source))
        marks = " " * indent + "^" * max(1, width)
        yield Text.assemble(("| ".rjust(len(gutter)), FAINT), (marks, style))
    if diagnostic.hint:
        yield Text.assemble(("= ".rjust(len(gutter)), FAINT), plain(f"hint: {diagnostic.hint}"))
