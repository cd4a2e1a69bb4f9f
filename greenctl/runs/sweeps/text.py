"""A comparison or a sweep for the terminal: the verdict, then a row for each setting."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.reporting.amounts import difference, four_digits, half_width
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.runs.sweeps.labels import baseline_of, label, shares_no_sleep, short_paths, value_text
from greenctl.runs.sweeps.report import COSTS, POWER, SAVING, Lever, Row, Sweep
from greenctl.runs.sweeps.verdict import verdict
from greenctl.studies import STUDIES
from greenctl.support.wording import counted

MOST_ROWS = 200
MOST_FAILURES = 10
MOST_MISSES = 5
Column = Callable[[Row], str | Text]


def render(sweep: Sweep) -> RenderableType:
    rows = _shown(sweep)
    tables = [_rows(sweep, rows)] if rows else []
    tables += [_levers(sweep.levers, sweep.unit)] if sweep.levers else []
    spaced = (part for each in tables for part in ("", each))
    return Group(*verdict(sweep), *_failures(sweep), *spaced, "", *_notes(sweep, rows))


def _failures(sweep: Sweep) -> Iterator[Text]:
    failed = [point for point in sweep.points if point.status == "failed"]
    for point in failed[:MOST_FAILURES]:
        lines = str(point.error).strip().split("\n")
        reason = ": ".join(dict.fromkeys((lines[0], lines[-1])))
        yield Text.assemble(
            ("failed: ", BAD), plain(f"{label(point)}, seed {point.seed}: {reason}")
        )
    if len(failed) > MOST_FAILURES:
        yield plain(f"{counted(len(failed) - MOST_FAILURES, 'more run')} failed", BAD)
    if pending := len(sweep.unfinished) - len(failed):
        yield plain(f"Unfinished: {counted(pending, 'run')} still to be made", CAUTION)


def _shown(sweep: Sweep) -> list[Row]:
    if len(sweep.rows) > MOST_ROWS and sweep.front_asked:
        return [row for row in sweep.rows if row.pareto][:MOST_ROWS]
    return sweep.rows[:MOST_ROWS]


def _rows(sweep: Sweep, rows: Sequence[Row]) -> Table:
    names = short_paths(sweep.paths)
    texts: list[tuple[str, Column]] = [(names[path], _value_column(path)) for path in sweep.paths]
    if any(row.name != row.policy for row in rows):
        texts.append(("variant", lambda row: row.name))
    texts.append(("policy", lambda row: row.policy))
    columns = [*texts, *_metric_columns(sweep, rows)]
    result = table(*(header for header, _ in columns), text_columns=len(texts))
    for row in rows:
        cells = (column(row) for _, column in columns)
        is_marked = not sweep.paths and row.name == row.best
        result.add_row(
            *(plain(cell) if isinstance(cell, str) else cell for cell in cells),
            style="bold" if is_marked else None,
        )
    return result


def _value_column(path: str) -> Column:
    return lambda row: value_text(row.values[path])


def _metric_column(path: str, form: str) -> Column:
    """A form that ends in ± shows the interval too, where there is one."""

    def text(row: Row) -> str:
        if row.at(path) is None:
            return "-"
        width = row.ci95.get(path) if form.endswith("±") else None
        interval = f" ± {half_width(width)}" if width else ""
        return form.removesuffix("±").format(row.at(path)) + interval

    return text


def _metric_columns(sweep: Sweep, rows: Sequence[Row]) -> Iterator[tuple[str, Column]]:
    yield f"power {sweep.unit}", lambda row: four_digits(row.power_w)
    # Where the saving has an interval, a second one would only widen the table.
    has_saving_interval = any(
        SAVING in row.ci95 if shares_no_sleep(sweep) else row.saving_vs_reference_ci95_pct
        for row in rows
    )
    if any(POWER in row.ci95 for row in rows) and not (sweep.paths and has_saving_interval):
        yield "± 95%", lambda row: half_width(row.ci95.get(POWER))
    if not shares_no_sleep(sweep):
        yield f"vs {rows[0].reference}", partial(_saving_against, rows[0].reference)
    else:
        yield "saving", _metric_column(SAVING, "{:.1f}%±")
    if not sweep.paths and len(rows) > 1 and any(row.best for row in rows):
        yield f"above best {sweep.unit}", _excess
    studies = (STUDIES[name] for name in dict.fromkeys(row.study for row in rows))
    columns = {path: each for study in studies for path, each in study.trade_off.columns.items()}
    for path, (header, form) in columns.items():
        if path in COSTS and COSTS[path].is_on_request and path != sweep.against:
            continue
        values = [row.at(path) for row in rows if row.at(path) is not None]
        # A count, such as of users without coverage, takes a column only where there are some.
        if any(values) or (values and not path.endswith("_count")):
            yield header, _metric_column(path, form)
    if sweep.paths and any(row.at("ris.net_saving_w") is not None for row in rows):
        yield "surface nets W", _metric_column("ris.net_saving_w", "{:+.3f}")
    yield "QoS", _qos
    if sweep.front_asked:
        yield "front", lambda row: "*" * row.pareto


def _saving_against(reference: str, row: Row) -> str:
    """Where the reference's run failed, a row has another one."""
    width = row.saving_vs_reference_ci95_pct
    interval = f" ± {half_width(width)}" if width else ""
    return f"{row.saving_vs_reference_pct:.1f}%{interval}" if row.reference == reference else "-"


def _excess(row: Row) -> str:
    if row.excess_power_w is None or row.name == row.best:
        return "-"
    return difference(row.excess_power_w, row.excess_power_ci95_w) if row.excess_power_w else "0"


def _qos(row: Row) -> Text:
    if row.met:
        return plain("met")
    share = f" {len(row.seeds_missing_qos)}/{len(row.seeds)}" if len(row.seeds) > 1 else ""
    return plain(f"missed{share}", BAD)


def _levers(levers: Sequence[Lever], unit: str) -> Table:
    headers = "lever", "without", "with", f"saves {unit}", "saving", "worth having"
    result = table(*headers, title="Levers, from rows that differ in nothing else", text_columns=3)
    for lever in levers:
        result.add_row(
            " + ".join(lever.levers),
            plain(lever.without),
            plain(lever.having),
            difference(lever.saving_w, lever.saving_ci95_w),
            f"{lever.saving_pct:.1f}%",
            _worth(lever),
        )
    return result


def _worth(lever: Lever) -> Text:
    if not lever.qos_met:
        return plain("QoS missed", BAD)
    if not lever.qos_met_without:
        return plain("yes, for QoS", GOOD)
    if lever.saving_w and abs(lever.saving_w) <= (lever.saving_ci95_w or 0):
        return plain("within noise", CAUTION)
    return plain("yes", GOOD) if lever.saving_w > 0 else plain("no", CAUTION)


def _notes(sweep: Sweep, rows: Sequence[Row]) -> Iterator[Text]:
    if not rows:
        return
    if hidden := len(sweep.rows) - len(rows):
        yield plain(f"The tables in the sweep's folder have {counted(hidden, 'more row')}.", FAINT)
    for row in [row for row in rows if row.missed][:MOST_MISSES]:
        yield plain(f"{label(row)}: {'. '.join((row.missed or [])[:2])}.", CAUTION)
    reference = baseline_of(rows[0]) if shares_no_sleep(sweep) else rows[0].reference
    note = f"Savings are against {reference}."
    if len(sweep.seeds) > 1:
        note += f" Means and intervals are over {len(sweep.seeds):,} seeds."
    elif any(row.ci95 for row in rows):
        note += f" Intervals are over the replications of seed {sweep.seeds[0]}."
    yield plain(note, FAINT)
    yield from (plain(sentence, FAINT) for sentence in sweep.assumptions or ())
    if any(row.is_bound for row in rows):
        yield plain("foresight knows the load in advance: it is a bound, not a rival.", FAINT)
    if len(sweep.seeds) == 1 and any(
        STUDIES[row.study].snapshot.is_sampled and row.training for row in rows
    ):
        yield plain("Each learner was trained once: --seeds 3 shows how training varies.", FAINT)
