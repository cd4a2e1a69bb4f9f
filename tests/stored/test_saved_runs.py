"""Runs that were saved in a released format open whole, and their policies still decide alike."""

import json
from pathlib import Path

import pytest

import greenctl

RUNS = sorted(Path(__file__).parent.glob("format-*/*/"))


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_saved_run_opens_repeats_and_is_drawn(cli, examples, tmp_path, folder):
    saved = greenctl.open_run(folder)
    assert saved.report.to_dict() == json.loads((folder / "report.json").read_text("utf-8"))
    assert all(saved.read(name) for name in saved.files)

    # The counters' data does not travel with a run.
    scenario = examples / "fleet-counters.yaml" if saved.scenario.counters else saved.scenario
    # Handovers took no time when this run was saved.
    changes = {"handover.interruption_ms": 0} if folder.name == "ppo-with-dccn" else {}
    again = greenctl.evaluate(scenario, folder, set=changes)
    assert again.energy.mean_power_w == pytest.approx(saved.report.energy.mean_power_w, rel=0.01)
    assert again.qos.met == saved.report.qos.met

    assert cli("report", folder, "--out", tmp_path / "page").exit_code == 0
    assert "<svg" in (tmp_path / "page" / "report.html").read_text("utf-8")
