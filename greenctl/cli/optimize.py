"""`greenctl optimize`."""

from typing import Annotated

import typer

from greenctl.cli import options
from greenctl.cli.running import perform_and_report
from greenctl.runs.run import optimization
from greenctl.runs.run_folder import default_folder
from greenctl.scenario.models.runs import Algo


def command(
    file: options.File,
    algo: Annotated[
        Algo | None,
        typer.Option(
            case_sensitive=False,
            help="The optimizer. By default ppo for packet traffic, and otherwise cart.",
        ),
    ] = None,
    sets: options.Set = None,
    seed: options.Seed = None,
    out: options.Out = None,
    output_format: options.Format = "text",
    study: options.Study = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The torch device to train on, such as cuda."),
    ] = None,
    strict: options.Strict = False,
) -> None:
    """Train a policy, report it beside the baselines, and save the run.

    The report is on traffic that training never saw. The run goes in a new folder under runs/,
    or in --out. Ctrl-C ends the training early, and keeps what has been learned.
    """
    learners = ("ppo", "dqn", "dccn") if device else ()
    devices = [f"optimizers.{learner}.device={device}" for learner in learners]
    scenario = options.load_scenario(file, [*(sets or ()), *devices], seed, strict)
    run = optimization(scenario, algo, study)
    perform_and_report(run, out or default_folder(scenario, str(run.algo)), output_format)
