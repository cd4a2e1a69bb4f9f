"""`greenctl compare`."""

from greenctl.cli import options, sweeping


def command(
    file: options.File,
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
    """Set policies side by side on the same traffic.

    By default these are the file's variants, or the fixed policies if it has none. --algo alone
    sets learners beside the fixed policies. A comparison is saved with --out, and under runs/
    whenever it trains.
    """
    from greenctl.runs.sweeps.grid import Request

    request = Request(
        "compare",
        options.changes(sets, seed),
        seeds=sweeping.seeds(seeds),
        policies=sweeping.names(policies),
        algos=sweeping.names(algos),
        variants=sweeping.names(variants),
        fixed=fixed,
        study=study,
        strict=strict,
    )
    sweeping.perform_and_report(file, request, out, jobs, scheduler, output_format)
