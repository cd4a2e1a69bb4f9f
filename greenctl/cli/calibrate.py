"""`greenctl calibrate`."""

from greenctl.cli import options
from greenctl.reporting.console import FAINT, plain, show, show_json
from greenctl.runs.run_folder import default_folder
from greenctl.support.saving import check_free


def command(
    file: options.File,
    sets: options.Set = None,
    seed: options.Seed = None,
    out: options.Out = None,
    output_format: options.Format = "text",
    strict: options.Strict = False,
) -> None:
    """Fit the radios' power figures to measured energy.

    The figures are saved as calibrated.yaml, which a scenario can name under `extends`.
    """
    from greenctl.studies.counters.calibration.calibrate import YAML_FILE, calibrate
    from greenctl.studies.counters.calibration.text import render

    scenario = options.load_scenario(file, sets, seed, strict)
    folder = out or default_folder(scenario, "calibration")
    check_free(folder)
    result = calibrate(scenario)
    if output_format == "json":
        show_json(result.report.to_dict())
    else:
        show(render(result.report))
    result.save(folder)
    saved = f"Saved the figures in {folder / YAML_FILE}. To use them, name it last under `extends`."
    show(plain(saved, FAINT), stderr=True)
