"""`greenctl init`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from greenctl.reporting.console import plain, show, table, warn
from greenctl.runs import examples

DEFAULT_EXAMPLE = "three-cell"


def _reading(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="With --from, where it asks")


def _column(text: str) -> Any:
    return _reading("COLUMN", text)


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
    time: Annotated[
        list[str] | None, _column("The period's time. Repeat it for a date and an hour.")
    ] = None,
    cell: Annotated[
        list[str] | None, _column("The cell's name. Repeat it to join columns.")
    ] = None,
    load: Annotated[
        list[str] | None, _column("The downlink load. Repeat it to add columns up.")
    ] = None,
    sheet: Annotated[str | None, _reading("NAME", "A workbook's sheet.")] = None,
    encoding: Annotated[str | None, _reading("NAME", "The text encoding, such as gbk.")] = None,
    time_format: Annotated[
        str | None, _reading("FORMAT", "How dates are written, such as %d/%m/%Y.")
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
    stated = {"time": time, "cell": cell, "load": load, "sheet": sheet, "encoding": encoding}
    choices = {
        key: value for key, value in (stated | {"time_format": time_format}).items() if value
    }
    if choices and not export:
        raise typer.BadParameter(f"--{next(iter(choices)).replace('_', '-')} goes with --from")
    if export:
        written = examples.write_draft(export, file, **choices)
    else:
        written = examples.write_example((example or DEFAULT_EXAMPLE).removesuffix(".yaml"), file)
    for path in written.kept:
        warn(f"kept your {path}, which differs from the one that the example comes with")
    show(plain(f"Wrote {written.scenario}, with {', '.join(map(str, written.beside))}"))
    for note in written.notes:
        show(plain(note))
    name = shlex.quote(str(written.scenario))
    show(
        plain(f"Next: greenctl {f'optimize {name} --algo cart' if export else f'validate {name}'}")
    )


def _is_a_new_file(argument: str) -> bool:
    is_example = argument.removesuffix(".yaml") in examples.examples()
    return argument.endswith((".yaml", ".yml")) and not is_example


def _list_examples() -> None:
    rows = table("Example", "What it is", text_columns=2)
    for name, path in examples.examples().items():
        rows.add_row(plain(name), plain(examples.summary(path)))
    show(rows)
