"""The HTML page of runs and sweeps, and its figures as files."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from greenctl import __version__
from greenctl.reporting.briefing import Briefing, shown
from greenctl.reporting.chart import FORMATS, WIDE, Chart
from greenctl.reporting.html_text import Grid, Paragraph, blocks
from greenctl.runs.page.views import RunView, SweepView, open_views
from greenctl.runs.sweeps import charts as sweeps
from greenctl.runs.sweeps import text as sweep_text
from greenctl.studies import STUDIES
from greenctl.study import Charts
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent
from greenctl.support.saving import write_file
from greenctl.support.wording import quoted, suggestion, visible
from greenctl.tables.write import csv_bytes

PAGE = "report.html"
MOST_ROWS = 2_000
"""Of a briefing's table. The workbook has them all."""
MOST_EMBEDDED_BYTES = 1_500_000
_SIGNATURE = b'<meta name="generator" content="greenctl'


@dataclass(frozen=True)
class _Figure:
    chart: Chart
    stem: str
    svg: Markup
    csv_base64: str | None


@dataclass(frozen=True)
class _Section:
    name: str
    title: str
    warnings: Sequence[str]
    verdict: list[Paragraph | Grid]
    evidence: list[Paragraph | Grid]
    charts: list[Chart]
    briefing: Briefing | None = None
    briefing_charts: int = 0
    """So many of the first charts are the briefing's."""
    figures: list[_Figure] = field(default_factory=list)


def write_report(
    folders: Sequence[Path],
    out: Path | None = None,
    export: Sequence[str] = (),
    cells: Sequence[str] = (),
    progress: Progress = silent,
    workbook: Path | None = None,
) -> Path:
    """Write the page, and return its path. `out` is an .html file, or a folder for one."""
    for kind in (kind for kind in export if kind not in FORMATS):
        raise InputError(f"figures cannot be {quoted(kind)}: {suggestion(kind, FORMATS)}")
    views = open_views(folders)
    page = out or folders[0]
    page = page if page.suffix.lower() in (".html", ".htm") and not page.is_dir() else page / PAGE
    _check_ours(page)
    _check_cells(views, cells)
    if workbook is not None:
        from greenctl.runs.page.workbook import check_target, workbook_bytes

        check_target(workbook)
        if len(views) > 1:
            raise InputError("a workbook holds one run or sweep: name one folder")
        write_file(workbook, workbook_bytes(views[0]))
    sections = [_section(view, cells) for view in views]
    charts = [(section, chart) for section in sections for chart in section.charts]
    files: dict[str, bytes] = {}
    for index, (section, chart) in enumerate(charts):
        progress("drawing", index / len(charts), chart.title)
        stem = _stem(f"{section.name}-{chart.name}" if len(sections) > 1 else chart.name, files)
        images, data = chart.images(["svg", *export], section.name), csv_bytes(chart.data)
        files |= {f"{stem}.csv": data} | {f"{stem}.{kind}": images[kind] for kind in export}
        embedded = base64.b64encode(data).decode() if len(data) <= MOST_EMBEDDED_BYTES else None
        section.figures.append(_Figure(chart, stem, _inline(images["svg"]), embedded))
    write_file(page, _html(sections).encode())
    for name, content in files.items() if export else ():
        write_file(figures_folder(page) / name, content)
    return page


def figures_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-figures")


def _check_ours(page: Path) -> None:
    if page.is_file():
        with page.open("rb") as file:
            start = file.read(1000)
        if start and _SIGNATURE not in start:
            raise InputError(
                f"`{page}` is not a page of greenctl's, and is not replaced: use --out"
            )


def _check_cells(views: Sequence[RunView | SweepView], cells: Sequence[str]) -> None:
    runs = (view for view in views if isinstance(view, RunView) and view.plot_data)
    known = {name: None for view in runs for name in _study_charts(view).choices(view.plot_data)}
    for cell in (cell for cell in cells if cell not in known):
        hint = suggestion(cell, known) or "only a single run has figures by cell"
        raise InputError(f"there are no figures of a cell {quoted(cell)}: {hint}")


def _study_charts(view: RunView) -> Charts:
    return STUDIES[view.run.report.study].charts()


def _section(view: RunView | SweepView, cells: Sequence[str]) -> _Section:
    charts: Iterator[Chart]
    briefing = view.briefing if isinstance(view, RunView) else None
    first = _filled(briefing.charts()) if briefing else []
    if isinstance(view, RunView) and briefing and view.plot_data is None:
        return _Section(view.name, briefing.title, (), [], [], first, briefing, len(first))
    if isinstance(view, SweepView):
        sweep = view.sweep
        title = f"{sweep.scenario}: {'comparison' if sweep.kind == 'compare' else 'sweep'}"
        words, warnings = sweep_text.render(sweep), sweep.warnings
        charts = sweeps.charts(sweep, view.overlaid)
    else:
        report = view.run.report
        title, words, warnings = (
            f"{report.scenario}: {report.policy}",
            STUDIES[report.study].text(report),
            report.warnings,
        )
        study = _study_charts(view)
        own = study.choices(view.plot_data)
        charts = study.charts(report, view.plot_data, [cell for cell in cells if cell in own])
    parts = list(blocks(words))
    verdict = list(takewhile(lambda part: isinstance(part, Paragraph), parts))
    evidence, drawn = parts[len(verdict) :], first + _filled(charts)
    return _Section(
        view.name, title, warnings or (), verdict, evidence, drawn, briefing, len(first)
    )


def _filled(charts: Iterable[Chart]) -> list[Chart]:
    """Widen the last narrow figure if it has no neighbour."""
    found = list(charts)
    narrow = [index for index, chart in enumerate(found) if not chart.is_wide]
    if len(narrow) % 2:
        found[narrow[-1]] = replace(found[narrow[-1]], size=(WIDE[0], found[narrow[-1]].size[1]))
    return found


def _stem(name: str, files: dict[str, bytes]) -> str:
    """Return a file name that is safe everywhere, and that no earlier figure has."""
    safe = re.sub(r"\W+", "-", name.lower()).strip("-")[-60:]
    numbered = (f"{safe}-{number}" if number > 1 else safe for number in count(1))
    return next(stem for stem in numbered if f"{stem}.csv" not in files)


def _inline(svg: bytes) -> Markup:
    """Return matplotlib's SVG, in which it has escaped all text, as part of a page."""
    whole = svg.decode()
    head, tag, rest = whole[whole.index("<svg") :].partition(">")
    return Markup(
        re.sub(r' xmlns\S*="[^"]*"', "", head) + tag + re.sub(r'<g id="[^"]*"', "<g", rest)
    )


def _html(sections: Sequence[_Section]) -> str:
    environment = Environment(
        loader=PackageLoader("greenctl.runs.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    page = environment.get_template("page.html")
    return page.render(sections=sections, version=__version__, shown=shown, most_rows=MOST_ROWS)
