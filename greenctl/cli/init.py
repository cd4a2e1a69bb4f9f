"""`greenctl init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from greenctl.reporting.console import plain, show, table, warn
from greenctl.runs import examples

DEFAULT_EXAMPLE = "three-cell"


def command(
    example: Annotated[
        str | None,
        typer.Argument(
            metavar="EXAMPLE",
            help=f"The example to write. By default {DEFAULT_EXAMPLE}.",
            autocompletion=lambda: list(examples.examples()),
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="By default EXAMPLE.yaml.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option("--from", metavar="TABLE", help="Draft a scenario for your own counters."),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the examples.")] = False,
) -> None:
    """Write a scenario to start from.

    The file is commented, and bound to the JSON Schema for editors. The files that it needs are
    written beside it. None of your files is replaced.
    """
    if listing:
        _list_examples()
        return
    if example and not file and (export or _is_a_new_file(example)):
        file, example = Path(example), None
    if export and example:
        raise typer.BadParameter("give an example or --from, not both")
    if export:
        written = examples.write_draft(export, file)
    else:
        written = examples.write_example((example or DEFAULT_EXAMPLE).removesuffix(".yaml"), file)
    for path in written.kept:
        warn(f"kept your {path}, which differs from the one that the example comes with")
    show(plain(f"Wrote {written.scenario}, with {', '.join(map(str, written.beside))}"))
    for note in written.notes:
        show(plain(note))
    show(plain(f"Next: greenctl validate {shlex.quote(str(written.scenario))}"))


def _is_a_new_file(argument: str) -> bool:
    is_example = argument.removesuffix(".yaml") in examples.examples()
    return argument.endswith((".yaml", ".yml")) and not is_example


def _list_examples() -> None:
    rows = table("Example", "What it is", text_columns=2)
    for name, path in examples.examples().items():
        rows.add_row(plain(name), plain(examples.summary(path)))
    show(rows)
