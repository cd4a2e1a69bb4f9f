"""`greenctl sweep`."""

from typing import Annotated

import typer

from greenctl.cli import options, sweeping
from greenctl.scenario.changes import split_argument


def command(
    file: options.File,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH=A,B,C",
            help="Try these values, or a range such as 10..50:10. Repeat it for a grid.",
        ),
    ] = None,
    pareto: Annotated[
        bool,
        typer.Option(
            "--pareto",
            help="Find the front of power against QoS. Alone, it varies the deadline or limit.",
        ),
    ] = False,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The front's measure of QoS: delay (the default), throughput, p99 or late for "
            "packet traffic, and otherwise shortfall.",
        ),
    ] = None,
    policies: sweeping.Policies = None,
    algos: sweeping.Algos = None,
    variants: sweeping.Variants = None,
    fixed: sweeping.Fixed = False,
    seeds: sweeping.Seeds = None,
    sets: options.Set = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: sweeping.Scheduler = None,
    out: sweeping.Out = None,
    output_format: options.Format = "text",
    study: options.Study = None,
    strict: options.Strict = False,
) -> None:
    """Run a grid of settings, on this machine or a cluster.

    By default each point runs the file's variants, or the fixed policies if it has none. Every
    point is checked first, and each is saved as it finishes, under runs/ or in --out. The same
    command resumes a sweep that was stopped.
    """
    from greenctl.runs.sweeps.axes import axis_from_argument
    from greenctl.runs.sweeps.grid import Request

    if not (vary or pareto or against or seeds):
        raise typer.BadParameter("give --vary PATH=A,B,C, --seeds N or --pareto")
    for argument in vary or ():
        if split_argument(argument) is None:
            raise typer.BadParameter(f"{argument!r} is not PATH=A,B,C", param_hint="--vary")
    request = Request(
        "sweep",
        options.changes(sets, seed),
        [axis_from_argument(argument) for argument in vary or ()],
        sweeping.seeds(seeds),
        policies=sweeping.names(policies),
        algos=sweeping.names(algos),
        variants=sweeping.names(variants),
        fixed=fixed,
        study=study,
        pareto=pareto or against is not None,
        against=against,
        strict=strict,
    )
    sweeping.perform_and_report(file, request, out, jobs, scheduler, output_format)
