"""Choosing columns: one is taken where there is no doubt, and otherwise the user is asked."""

import re
from collections.abc import Iterable, Sequence

from greenctl.support.wording import listed
from greenctl.tables.errors import TableError
from greenctl.tables.layout import header_key
from greenctl.tables.table import Table


def words(header: str) -> str:
    """Return `pmPrbUsedDl` and `PM_PRB_USED_DL` as `pm prb used dl`."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_.]", " ", header)
    return " ".join(apart.lower().split())


def only_column(
    table: Table, what: str, candidates: Sequence[str], chooser: str, required: bool = True
) -> str | None:
    """Return the one candidate for `what`. Raises TableError, naming the option or key that
    chooses, if there are several, or none though one is `required`."""
    if len(candidates) > 1:
        message = f"{table.path} has several columns that may be {what}: {listed(candidates)}"
        raise TableError(message, f"name the right one with {chooser}", "table-column")
    if required and not candidates:
        message = f"{table.path} has no column that is clearly {what}"
        hint = f"name one of {listed(unused_columns(table, ()))} with {chooser}"
        raise TableError(message, hint, "table-column")
    return next(iter(candidates), None)


def unused_columns(table: Table, used: Iterable[str]) -> list[str]:
    """Return the table's named columns that are not among `used`."""
    taken = set(map(header_key, used))
    return [name for name in table.header if name and header_key(name) not in taken]
