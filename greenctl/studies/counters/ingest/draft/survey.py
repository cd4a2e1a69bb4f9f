"""What an export holds: its columns, and then the whole of it as the study will read it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.counters import Counters, names_in
from greenctl.studies.counters.ingest.blanks import recurring_hours
from greenctl.studies.counters.ingest.draft.cells import find_cell_columns, find_descriptions
from greenctl.studies.counters.ingest.draft.counter_rows import with_counter_columns
from greenctl.studies.counters.ingest.draft.loads import MeasureFinder, Measures
from greenctl.studies.counters.ingest.draft.sample import Choices, Sample, joint, read_samples
from greenctl.studies.counters.ingest.draft.times import find_periods
from greenctl.studies.counters.ingest.file_sets import counterpart
from greenctl.studies.counters.ingest.grid import MIXED_STEPS
from greenctl.studies.counters.ingest.readings import Readings, read_counters, require_a_period
from greenctl.studies.counters.ingest.zeros import recur_or_last
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.wording import listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.object_names import own_name

_SETTINGS = ("channel", "width", "antennas")
_NEEDED = ("time", "cell", "load", "available")
_IN_OWN_UNITS = ("volume", "throughput_mbps", "availability", "downtime", "saving_modes")
_NEARLY_IDLE = 0.02


@dataclass
class Survey:
    """The keys of `counters` that read an export, and what else it has."""

    keys: dict[str, Any]
    settings: dict[str, str]
    """The columns of each cell's `channel`, `width`, `antennas` and `prbs`."""
    measures: Measures
    header: list[str]
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, Any]:
        return dict(self.keys["columns"])


def survey_export(export: Path, choices: Choices) -> Survey:
    """Find the columns. Raises TableError where there is doubt about one that is needed."""
    first, *others = read_samples(export, choices)
    survey = _survey(export, first, _for_sample(first, choices) if others else choices)
    aliases: dict[str, list[str]] = {}
    for sample in others:
        lacking = {
            key: names_in(names)
            for key, names in (survey.columns | survey.settings).items()
            if not all(map(sample.table.has, names_in(names)))
        }
        if lacking:
            other = _survey(export, sample, _for_sample(sample, choices))
            for name, alias in _counterparts(survey, other, lacking):
                aliases[name] = list(dict.fromkeys([*aliases.get(name, ()), alias]))
    survey.keys |= {"column_aliases": aliases} if aliases else {}
    if others:
        for name in (*choices.time, *choices.cell, *choices.load):
            if not any(_has(sample, name) for sample in (first, *others)):
                first.stated([name], "an option")
    return survey


def _has(sample: Sample, stated: str) -> bool:
    return sample.table.has(stated) or all(map(sample.table.has, stated.split(",")))


def _for_sample(sample: Sample, choices: Choices) -> Choices:
    """Where files have headers of their own, an option may name a column of each."""
    own: dict[str, Any] = {
        key: [n for n in getattr(choices, key) if _has(sample, n)]
        for key in ("time", "cell", "load")
    }
    return replace(choices, **own)


def _counterparts(
    survey: Survey, other: Survey, lacking: dict[str, list[str]]
) -> Iterator[tuple[str, str]]:
    """Pair the columns that other files lack with those that have the same job there."""
    for key, names in lacking.items():
        theirs = names_in((other.columns | other.settings).get(key))
        # A unit is in the header, so only headers that are alike in it can stand for each other.
        same_unit = key not in _IN_OWN_UNITS or all(counterpart(n, theirs, {}) for n in names)
        same_load = other.keys["load_unit"] == survey.keys["load_unit"] and (
            ("available" in survey.columns) == ("available" in other.columns)
        )
        if len(theirs) == len(names) and same_unit and (key != "load" or same_load):
            yield from ((n, alias) for n, alias in zip(names, theirs, strict=True) if n != alias)


def _survey(export: Path, sample: Sample, choices: Choices) -> Survey:
    sample, pivot = with_counter_columns(sample, choices)
    periods = find_periods(sample, choices)
    require_a_period(periods.clock_s)
    load = sample.stated(choices.load, "`--load`")
    sample.names = [name for name in sample.names if name not in load]
    names = find_cell_columns(sample, periods, choices)
    cell = joint(*map(sample.codes, names)) if names else np.zeros(len(sample.table), np.int64)
    described = find_descriptions(sample, cell, periods.columns) if names else {}
    taken = {*periods.columns, *names, *described.values()}
    rest = [name for name in sample.names if name not in taken]
    measures = MeasureFinder(sample, rest, cell, periods.clock_s).find(load)
    settings = {key: described.pop(key) for key in _SETTINGS if key in described}
    columns = {"time": periods.columns, "cell": names, **described, "load": measures.load}
    columns = {
        k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in columns.items() if v
    }
    columns |= {key: v for key, v in measures.others.items() if names or key != "volume"}
    keys = {"file": export, "sheet": choices.sheet, "encoding": choices.encoding}
    stated = keys | {
        "pivot": pivot,
        "columns": columns,
        "load_unit": measures.unit,
        "time_format": periods.time_format,
    }
    return Survey(
        {key: value for key, value in stated.items() if value},
        settings | ({"prbs": measures.prbs} if measures.prbs else {}),
        measures,
        sample.table.header,
    )


def read_whole(survey: Survey) -> Readings:
    """Read every row, giving up any column that fails and is not needed. Raises TableError."""
    while True:
        counters = Counters.model_validate(survey.keys | {"blank": "unknown"})
        try:
            readings = read_counters(counters, tuple(survey.settings.values()))
        except ProblemsFound as found:
            _work_around(survey, found.problems[0])
            continue
        if readings.clock.step_s < 60:
            survey.keys["period_min"] = 15
        elif _have_short_names(readings.names) and not counters.short_names:
            survey.keys["short_names"] = True
        else:
            return readings


def _have_short_names(cells: list[str]) -> bool:
    short = set(map(own_name, cells))
    return len(short) == len(cells) and short != set(cells)


def _work_around(survey: Survey, problem: Problem) -> None:
    if problem.code == MIXED_STEPS and "period_min" not in survey.keys:
        survey.keys["period_min"] = 60
        survey.notes.append(f"The rows are averaged over hours, since {problem.message}.")
        return
    if problem.code == "load-unit" and survey.keys["load_unit"] == "fraction":
        if survey.keys["columns"].pop("available", None) is None:  # The first files were quiet.
            survey.keys["load_unit"] = "percent"
            return
        survey.keys["load_unit"], survey.measures.is_unit_assumed = "peak", True
        survey.notes.append(f"The PRBs available are left out: {problem.message}.")
        return
    needed = {name for key in _NEEDED for name in names_in(survey.columns.get(key))}
    for columns in (survey.settings, survey.keys["columns"]):
        for key, names in columns.items():
            is_blamed = any(
                quoted(name) in problem.message for name in set(names_in(names)) - needed
            )
            if is_blamed and key not in _NEEDED:
                del columns[key]
                if key.startswith("uplink"):
                    columns.pop("uplink_load", None), columns.pop("uplink_available", None)
                remedy = f" ({problem.hint})" if problem.code == "column-unit" else ""
                survey.notes.append(f"No `{key}` is taken, since {problem.message}{remedy}.")
                return
    read = "; ".join(
        f"{key}: {listed(names_in(survey.columns[key]))}"
        for key in _NEEDED
        if key in survey.columns
    )
    hint = f"read with {read}. `--time`, `--cell` and `--load` choose other columns"
    if problem.hint and not problem.hint.startswith(("under `columns", "state `", "name the")):
        hint = f"{problem.hint.partition('; if the hour')[0]}; {hint}"
    raise TableError(problem.message, hint, problem.code)


def explain_gaps(readings: Readings, linked: NDArray[np.bool_]) -> dict[str, str]:
    """Return `blank` and `zero`, where the export needs them, as its values suggest."""
    clock, load, keys = readings.clock, readings.load, {}
    blank = np.isnan(load)
    if readings.availability is not None:
        blank &= ~(readings.availability < 1)
    recurring = recurring_hours(blank, clock)
    if (cells := recurring.any(axis=1)).any():
        # A timetable blanks the same hours of some cells. Lost files blank any hour, or all cells.
        timed = blank[cells] & recurring[cells][:, clock.hour[: clock.periods]]
        others_report = (~np.isnan(load)).any(axis=0)
        keys["blank"] = "off" if (timed & others_report).sum() > 0.8 * blank.sum() else "unknown"
    zero = load == 0
    if (cells := recur_or_last(zero, linked, clock)).any():
        # Load fades to nothing where a cell is idle, and drops to it where it is switched off.
        edge = np.diff(zero[cells], axis=1)
        beside = np.fmax(load[cells, 1:], load[cells, :-1])[edge]
        keys["zero"] = "idle" if 2 * (beside <= _NEARLY_IDLE).sum() > len(beside) else "off"
    return keys
