"""`verify` on generated trials whose truth is known: its intervals, and its claims of harm."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result
from examples.data.make_trial_data import Design, Trial, simulate, write

TRIALS = 100
LIMIT_PCT = 1
"""The example's `qos.max_shortfall_pct`."""


@dataclass(frozen=True)
class Verdict:
    error_kwh: float
    half_width_kwh: float
    saved_kwh: float
    false_harm: bool
    """A cell is named that the trial left within its limit."""
    clear_harm_found: bool | None
    """Of a cell that the trial put past its limits in over 5% of all periods."""


def scenario_of(trial: Trial, folder: Path) -> Path:
    """Write the example's scenario on another trial's data."""
    (folder / "data").mkdir(exist_ok=True)
    write(trial, folder / "data")
    path = folder / "trial.yaml"
    path.write_text((EXAMPLES / "fleet-trial.yaml").read_text("utf-8"), "utf-8")
    return path


def design_of(seed: int) -> Design:
    """Vary the size of the fleet, of the trial and of its effect. A quarter save nothing."""
    rng = np.random.default_rng([1, seed])
    sites = int(rng.integers(4, 15))
    return Design(
        seed=seed,
        sites=sites,
        changed_sites=int(rng.integers(1, sites - 1)),
        days_before=int(rng.choice([14, 21, 28])),
        days_after=int(rng.choice([7, 14])),
        hours=[(0, 1, 2, 3, 4, 5), (1, 2, 3, 4), (23, 0, 1, 2, 3, 4, 5, 6)][seed % 3],
        off_saves_w=[0, 20, 60, 150][seed % 4],
        night_load=0.25 if seed % 5 == 0 else 0,
    )


def judge(designs: Iterable[Design]) -> list[Verdict]:
    verdicts = []
    for design in designs:
        trial = simulate(design)
        with tempfile.TemporaryDirectory() as folder:
            result = greenctl.verify(scenario_of(trial, Path(folder)), design.since).verification
        clear = {cell for cell, pct in trial.overloaded_pct.items() if pct > 5}
        verdicts.append(
            Verdict(
                result.saved_kwh - trial.saved_kwh,
                result.saved_kwh_ci95,
                trial.saved_kwh,
                any(trial.overloaded_pct[cell] <= LIMIT_PCT for cell in result.harmed_cells),
                clear <= set(result.harmed_cells) if clear else None,
            )
        )
    return verdicts


def run() -> list[Result]:
    verdicts = judge(map(design_of, range(1000, 1000 + TRIALS)))
    covered = sum(abs(v.error_kwh) <= v.half_width_kwh for v in verdicts)
    found = [v.clear_harm_found for v in verdicts if v.clear_harm_found is not None]
    errors, widths = zip(*((abs(v.error_kwh), v.half_width_kwh) for v in verdicts), strict=True)
    return [
        Result("verify: the interval covers the truth", covered, f"of {TRIALS}", at_least=90),
        Result(
            "verify: harm is claimed falsely",
            sum(v.false_harm for v in verdicts),
            f"of {TRIALS}",
            at_most=5,
        ),
        Result("verify: clear harm is found", sum(found), f"of {len(found)}"),
        Result("verify: median error", float(np.median(errors)), "kWh"),
        Result("verify: median half-width", float(np.median(widths)), "kWh"),
    ]
