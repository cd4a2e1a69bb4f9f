"""Checks that need the counters and the measured energy to be read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.counters.calibration.meters import ENERGY_ELSEWHEN, read_meters
from greenctl.studies.counters.planning.fleet import Fleet, compile_fleet
from greenctl.studies.counters.planning.windows import previous_windows
from greenctl.support.problems import KeyPath, Problem, ProblemsFound
from greenctl.support.wording import counted, listed


def check(scenario: Scenario) -> Iterator[Problem]:
    """Raises ProblemsFound where the tables cannot be used."""
    fleet = compile_fleet(scenario)
    yield from fleet.inventory.warnings
    yield from _assumed(fleet)
    previous_windows(fleet)
    yield from _warnings(fleet)
    if scenario.measured_energy is not None:
        try:
            read_meters(fleet, scenario.measured_energy)
        except ProblemsFound as found:
            # A newer export of counters can be planned for without newer energy.
            for problem in found.problems:
                yield (
                    replace(problem, severity="warning")
                    if problem.code == ENERGY_ELSEWHEN
                    else problem
                )


def _assumed(fleet: Fleet) -> Iterator[Problem]:
    texts: dict[KeyPath, list[str]] = {}
    for guess in fleet.inventory.assumed:
        texts.setdefault(guess.path, []).append(guess.text)
    for path, parts in texts.items():
        hint = "once the scenario states what is true of your network, delete this mark"
        yield Problem("assumed", path, f"results assume {'; '.join(parts)}", hint, "warning")


def _warnings(fleet: Fleet) -> Iterator[Problem]:
    readings = fleet.readings
    if readings.holdout_start == 0:
        message = "the held-out days take up the whole export, so there are none to train on"
        hint = "export more days, or lower `holdout_days`"
        yield Problem("no-training-days", ("counters",), message, hint, "warning")
    if conflicts := readings.quality.conflicting_periods:
        message = f"repeated rows differ in {counted(conflicts, 'period')}; the highest load counts"
        hint = "if clocks went back then, state `counters.timezone`"
        yield Problem("rows-differ", ("counters", "file"), message, hint, "warning")
    cells = list(fleet.inventory.cells.values())
    used = {cells[cell].radio for cell in np.flatnonzero(readings.already_off.any(axis=1))}
    if radios := sorted(name for name in used if fleet.scenario.radios[name].off_w is None):
        message = f"carriers that are already off count as muted: no `off_w` in {listed(radios)}"
        yield Problem("needs-off-power", ("counters", "blank"), message, None, "warning")
    if fleet.scenario.qos.min_throughput_mbps is not None:
        yield from _throughput_warnings(fleet)
    if fleet.counters.minimize == "cost" and fleet.rates.price_per_kwh is None:
        message = "`minimize: cost` needs `tariff.price_per_kwh`"
        yield Problem("needs-price", ("counters", "minimize"), message)
    if not len(fleet.switchable) and fleet.scenario.measured_energy is None:
        message = "no cell has a `sleep_table` or `covered_by`, so nothing can be switched off"
        yield Problem("nothing-to-switch", ("counters",), message, None, "warning")


def _throughput_warnings(fleet: Fleet) -> Iterator[Problem]:
    key = ("qos", "min_throughput_mbps")
    if fleet.throughput is None:
        message = "plans from counters cannot keep this limit without the users' throughput"
        hint = "name its column as `counters.columns.throughput_mbps`"
        yield Problem("needs-throughput", key, message, hint, "warning")
    elif len(unknown := fleet.switchable[np.isnan(fleet.throughput.slope[fleet.switchable])]):
        names = listed([fleet.names[cell] for cell in unknown])
        message = f"the training days show too little throughput for {names}, so no plan loads them"
        yield Problem("needs-throughput", key, message, None, "warning")
