"""A comparison or a sweep for the terminal: the verdict, then a row for each setting."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.render.console import BAD, CAUTION, FAINT, GOOD, four_digits, plain, table
from greenctl.results.sweeps import POWER, Lever, Row, Setting, Sweep, Value
from greenctl.scenario.changes import split_path
from greenctl.scenario.wording import counted

MOST_ROWS = 200
MOST_FAILURES = 10
COST_NAMES = {
    "qos.delay_mean_ms": ("mean delay", "ms"),
    "qos.delay_p99_ms": ("99th-percentile delay", "ms"),
    "qos.late_pct": ("late packets", "%"),
    "qos.shortfall_pct": ("shortfall", "%"),
}
_QOS_COLUMNS = {
    "qos.late_pct": ("late", "{:.3f}%"),
    "qos.delay_mean_ms": ("mean ms", "{:,.1f}"),
    "qos.delay_p99_ms": ("p99 ms", "{:,.1f}"),
    "qos.shortfall_pct": ("short", "{:.2f}%"),
    "qos.worst_cell_shortfall_pct": ("worst cell", "{:.2f}%"),
}
Column = Callable[[Row], str | Text]


def render(sweep: Sweep) -> RenderableType:
    rows = _shown(sweep)
    tables = [_rows(sweep, rows)] if rows else []
    tables += [_levers(sweep.levers)] if sweep.levers else []
    spaced = (part for each in tables for part in ("", each))
    return Group(*_verdict(sweep), *_failures(sweep), *spaced, "", *_notes(sweep, rows))


def value_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def short_paths(paths: Sequence[str]) -> dict[str, str]:
    """Return the shortest ending of each path that tells it from the others."""
    keys = {path: split_path(path) or (path,) for path in paths}

    def ending(own: tuple[str, ...]) -> str:
        endings = (own[-size:] for size in range(1, len(own)))
        apart = (e for e in endings if sum(k[-len(e) :] == e for k in keys.values()) == 1)
        return ".".join(next((e for e in apart if not e[0].isdigit()), own))

    return {path: ending(own) for path, own in keys.items()}


def label(setting: Setting, paths: Sequence[str] | None = None, named: bool = True) -> str:
    """Return a setting's name, and its values at some paths: by default all."""
    short = short_paths(list(setting.values))
    values = (
        f"{short[p]} {value_text(setting.values[p])}" for p in short if paths is None or p in paths
    )
    return ", ".join([setting.name] * named + list(values))


def baseline_of(row: Row) -> str:
    """Return the policy that a row's own `energy.saving_pct` is against."""
    return "as-operated" if row.study == "counters" else "no-sleep"


def _spread(width: float | None) -> str:
    if width is None or width < 1e-9:
        return "-" if width is None else "0"
    return f"{width:,.{min(max(1 - math.floor(math.log10(width)), 0), 6)}f}"


def _difference(value: float, width: float | None) -> str:
    return four_digits(value) + (f" ± {_spread(width)}" if width else "")


def _verdict(sweep: Sweep) -> Iterator[Text]:
    meeting = (row for row in sweep.rows if row.met)
    best = min(meeting, key=lambda row: (row.is_bound, row.power_w), default=None)
    if not sweep.rows:
        yield plain(f"{sweep.scenario}: no run has finished", BAD)
    elif sweep.paths or sweep.front_asked:
        yield from _sweep_verdict(sweep, best)
    elif best is None:
        yield plain(f"{sweep.scenario}: none of these meets QoS", BAD)
    else:
        saving, reference = best.saving_vs_reference_pct, best.reference
        if shares_no_sleep(sweep):
            saving, reference = best.at("energy.saving_pct"), baseline_of(best)
        against = f", {abs(saving):.1f}% {'less' if saving >= 0 else 'more'} than {reference}"
        yield Text.assemble(
            plain(f"{sweep.scenario}: {best.name} draws least while meeting QoS", "bold"),
            plain(f": {four_digits(best.power_w)} W" + against * (best.name != reference)),
        )
        yield from _margin(sweep, best)
        yield from _surfaces(sweep, best)


def _sweep_verdict(sweep: Sweep, best: Row | None) -> Iterator[Text]:
    powers = [row.power_w for row in sweep.rows]
    yield Text.assemble(
        plain(f"{sweep.scenario}: {counted(len(sweep.rows), 'setting')}", "bold"),
        f", from {four_digits(min(powers))} to {four_digits(max(powers))} W",
    )
    if best is not None:
        yield plain(f"Least power while meeting QoS: {label(best)}")
    if missing := sum(not row.met for row in sweep.rows):
        yield plain(f"QoS is missed in {missing:,} of them", CAUTION)
    front = sorted((row for row in sweep.rows if row.pareto), key=lambda row: -row.power_w)
    if sweep.front_asked and front:
        cost, unit = COST_NAMES[sweep.against]
        ends = (
            f"{four_digits(row.power_w)} W at "
            f"{row.at(sweep.against):.3g}{' ' * (unit != '%')}{unit}"
            for row in (front[0], front[-1])
        )
        yield plain(f"Pareto front of power against {cost}: {' to '.join(dict.fromkeys(ends))}")


def _margin(sweep: Sweep, best: Row) -> Iterator[Text]:
    rivals = (row for row in sweep.rows if row.met and not row.is_bound)
    rivals = (row for row in rivals if row.best == best.name != row.name)
    if (second := min(rivals, key=lambda row: row.power_w, default=None)) is None:
        return
    excess_w, width = second.excess_power_w or 0, second.excess_power_ci95_w
    if not excess_w:
        yield plain(f"{second.name} draws the same")
    elif width is not None and excess_w <= width:
        yield plain(f"{second.name} is within sampling noise of it", CAUTION)
    else:
        yield plain(f"The next is {second.name}, which draws {_difference(excess_w, width)} W more")


def _surfaces(sweep: Sweep, best: Row) -> Iterator[Text]:
    """Say whether surfaces pay: from rows with and without them, or else from a row's own run."""
    levers = [lever for lever in sweep.levers if lever.levers == ["ris"]]
    having = [row for row in sweep.rows if row.at("ris.net_saving_w") is not None]
    if levers:
        lever = next((one for one in levers if best.name in (one.having, one.without)), levers[0])
        name, saving_w, width = lever.having, lever.saving_w, lever.saving_ci95_w
        without, needed = lever.without, lever.qos_met and not lever.qos_met_without
    elif having:
        row = min(having, key=lambda row: (not row.met, row.power_w))
        name, saving_w, width = (
            row.name,
            row.at("ris.net_saving_w"),
            row.ci95.get("ris.net_saving_w"),
        )
        without, needed = "without it", row.met and row.at("ris.qos_met_without") is False
    else:
        return
    pays = "pays" if saving_w > 0 else "does not pay"
    verdict = "may or may not pay" if abs(saving_w) <= (width or 0) else pays
    change = f"{_difference(abs(saving_w), width)} W {'less' if saving_w > 0 else 'more'}"
    yield Text.assemble(
        (f"The surface {verdict} for itself", GOOD if verdict == "pays" else CAUTION),
        plain(f": {name} draws {change} than {without}" + ", which misses QoS" * needed),
    )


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
    columns = [*texts, *_figure_columns(sweep, rows)]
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


def _figure_column(path: str, form: str) -> Column:
    return lambda row: "-" if row.at(path) is None else form.format(row.at(path))


def _figure_columns(sweep: Sweep, rows: Sequence[Row]) -> Iterator[tuple[str, Column]]:
    yield "power W", lambda row: four_digits(row.power_w)
    if any(POWER in row.ci95 for row in rows):
        yield "± 95%", lambda row: _spread(row.ci95.get(POWER))
    if not shares_no_sleep(sweep):
        yield f"vs {rows[0].reference}", partial(_saving_against, rows[0].reference)
    else:
        yield "saving", _figure_column("energy.saving_pct", "{:.1f}%")
    if not sweep.paths and len(rows) > 1 and any(row.best for row in rows):
        yield "above best W", _excess
    for path, (header, form) in _QOS_COLUMNS.items():
        if any(row.at(path) is not None for row in rows):
            yield header, _figure_column(path, form)
    if sweep.paths and any(row.at("ris.net_saving_w") is not None for row in rows):
        yield "surface nets W", _figure_column("ris.net_saving_w", "{:+.3f}")
    yield "QoS", _qos
    if sweep.front_asked:
        yield "front", lambda row: "*" * row.pareto


def shares_no_sleep(sweep: Sweep) -> bool:
    """Tell whether rivals' own savings can be compared. A variant's `set` changes its no-sleep."""
    baselines = {(row.place, row.at("energy.no_sleep_power_w")) for row in sweep.rows}
    return len(baselines) == len({row.place for row in sweep.rows})


def _saving_against(reference: str, row: Row) -> str:
    """Where the reference's run failed, a row has another one."""
    return f"{row.saving_vs_reference_pct:.1f}%" if row.reference == reference else "-"


def _excess(row: Row) -> str:
    if row.excess_power_w is None or row.name == row.best:
        return "-"
    return _difference(row.excess_power_w, row.excess_power_ci95_w) if row.excess_power_w else "0"


def _qos(row: Row) -> Text:
    if row.met:
        return plain("met")
    share = f" {len(row.seeds_missing_qos)}/{len(row.seeds)}" if len(row.seeds) > 1 else ""
    return plain(f"missed{share}", BAD)


def _levers(levers: Sequence[Lever]) -> Table:
    headers = "lever", "without", "with", "saves W", "saving", "worth having"
    result = table(*headers, title="Levers, from rows that differ in nothing else", text_columns=3)
    for lever in levers:
        result.add_row(
            " + ".join(lever.levers),
            plain(lever.without),
            plain(lever.having),
            _difference(lever.saving_w, lever.saving_ci95_w),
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
    reference = baseline_of(rows[0]) if shares_no_sleep(sweep) else rows[0].reference
    note = f"Savings are against {reference}."
    if len(sweep.seeds) > 1:
        note += f" Means and intervals are over {len(sweep.seeds):,} seeds."
    elif any(row.ci95 for row in rows):
        note += f" Intervals are over the replications of seed {sweep.seeds[0]}."
    yield plain(note, FAINT)
    if any(row.is_bound for row in rows):
        yield plain("foresight knows the load in advance: it is a bound, not a rival.", FAINT)
    if len(sweep.seeds) == 1 and any(row.study == "packet" and row.training for row in rows):
        yield plain("Each learner was trained once: --seeds 3 shows how training varies.", FAINT)
