"""`greenctl show`."""

from typing import Annotated

import typer

from greenctl.cli import options
from greenctl.reporting.console import show, show_json


def command(
    file: options.File,
    everything: Annotated[
        bool, typer.Option("--all", help="List every cell and user, however many.")
    ] = False,
    sets: options.Set = None,
    seed: options.Seed = None,
    output_format: options.Format = "text",
    strict: options.Strict = False,
) -> None:
    """Print the compiled network: coverage, link budgets, loads, sleep ladders and capacities."""
    from greenctl.runs.show import describe

    view = describe(options.load_scenario(file, sets, seed, strict))
    if output_format == "json":
        show_json(view.to_dict())
    else:
        show(view.text(everything))
