"""Recognising an export that has a row for each counter."""

from dataclasses import replace

from greenctl.studies.counters.ingest.draft.cells import counter_column, find_cell_columns
from greenctl.studies.counters.ingest.draft.sample import (
    Choices,
    Sample,
    follows,
    joint,
    narrowed,
    sample_of,
)
from greenctl.studies.counters.ingest.draft.times import find_periods
from greenctl.support.wording import listed, quoted
from greenctl.tables.errors import TableError
from greenctl.tables.pivot import pivoted


def with_counter_columns(sample: Sample, choices: Choices) -> tuple[Sample, dict[str, str]]:
    """Return the sample with a column for each counter, and the `pivot` that this took, if any."""
    if counter_column(sample, list(filter(sample.is_text, sample.names))) is None:
        return sample, {}
    periods = find_periods(sample, choices)
    apart = find_cell_columns(sample, periods, Choices())
    name = counter_column(sample, apart)
    if name is None or name in choices.cell:
        return sample, {}
    others = [n for n in sample.names if n not in (*periods.columns, name)]
    series = joint(*map(sample.codes, apart))
    varying = [n for n in others if not follows(sample.numbers(n), series)]
    values = narrowed(varying, lambda n: sample.matching(r"\bval(ue)?\b|result", [n]))
    if len(values) != 1:
        message = (
            f"{sample.table.path} has a row for each counter under {quoted(name)}, and"
            f" {f'any of {listed(values)}' if values else 'no column'} may hold the values"
        )
        raise TableError(message, "export one column of values", "table-column")
    cell = joint(sample.file, *(sample.codes(n) for n in apart if n != name))
    keys = [*periods.columns, *(n for n in others if follows(sample.codes(n), cell))]
    pivot = {"name": name, "value": values[0]}
    frame = sample.table.frame
    tables = [
        pivoted(
            replace(sample.table, frame=frame.filter(sample.file == file)), keys, name, values[0]
        )
        for file in range(sample.file.max() + 1)
    ]
    return sample_of([table for table in tables if table.header == tables[0].header]), pivot
