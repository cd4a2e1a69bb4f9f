"""`greenctl evaluate`."""

from typing import Annotated

import typer

from greenctl.cli import options
from greenctl.cli.running import perform_and_report
from greenctl.runs.run import evaluation
from greenctl.studies import FIXED_POLICIES


def command(
    file: options.File,
    policy: Annotated[
        str,
        typer.Option(
            metavar="NAME|DIR",
            help=f"One of {', '.join(FIXED_POLICIES)}, or the folder of a saved run.",
            autocompletion=lambda: list(FIXED_POLICIES),
        ),
    ],
    sets: options.Set = None,
    seed: options.Seed = None,
    out: options.Out = None,
    output_format: options.Format = "text",
    study: options.Study = None,
    strict: options.Strict = False,
) -> None:
    """Evaluate a fixed policy or a saved run.

    With --out, the result is saved as a run folder.
    """
    scenario = options.load_scenario(file, sets, seed, strict)
    perform_and_report(evaluation(scenario, policy, study), out, output_format)
