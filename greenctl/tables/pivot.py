"""Tables with a row for each counter, turned into tables with a column for each."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from greenctl.support.wording import quoted
from greenctl.tables.errors import TableError, nearest_or_all
from greenctl.tables.layout import ROW, header_key
from greenctl.tables.table import Table


def pivoted(
    table: Table, keys: Sequence[str], name: str, value: str, counters: Sequence[str] | None = None
) -> Table:
    """Return the columns `keys`, and a column of `value` for each counter under `name`.

    Without `counters`, all are taken. Repeated results stay rows of their own.
    """
    labels, codes = table.labels(name)
    spellings = {header_key(label): label for label in labels}
    for counter in (counter for counter in counters or () if header_key(counter) not in spellings):
        message = f"{table.path} has no column {quoted(counter)}, and no such {quoted(name)}"
        raise TableError(message, nearest_or_all(counter, labels), "table-column")
    positions = {header_key(key): place for place, key in enumerate(dict.fromkeys(keys))}
    header, unreadable = list(dict.fromkeys(keys)), {}
    by = [str(place) for place in positions.values()]
    columns = [pl.col(str(table.positions[key])).alias(str(at)) for key, at in positions.items()]
    counter_of_row = pl.Series(list(map(header_key, labels)), dtype=pl.Categorical).gather(codes)
    parts = []
    for counter in spellings.values() if counters is None else counters:
        place, own = len(header), table.frame.filter(counter_of_row == header_key(counter))
        try:  # Now, while a bad value's own row is known.
            replace(table, frame=own).numbers(value, required=False)
        except TableError as error:
            unreadable[place] = error
        results = pl.col(str(table.positions[header_key(value)])).alias(str(place))
        repeat = pl.int_range(pl.len()).over(by)
        parts.append(own.select(*columns, results, ROW).with_columns(repeat=repeat))
        header.append(counter)
        positions[header_key(counter)] = place
    if not parts:
        raise TableError(f"none of the columns is a counter under {quoted(name)} in {table.path}")
    frame = parts[0]
    for part in parts[1:]:
        frame = frame.join(part, [*by, "repeat"], "full", nulls_equal=True, coalesce=True)
        frame = frame.with_columns(pl.coalesce(ROW, f"{ROW}_right")).drop(f"{ROW}_right")
    frame = frame.drop("repeat").sort(ROW)
    return replace(
        table, header=header, positions=positions, frame=frame, units={}, unreadable=unreadable
    )
