"""A saved run of `tuned` with operating points, in relative units, opens whole and repeats."""

import json
from pathlib import Path

import pytest

import greenctl

FOLDER = Path(__file__).parent / "operating-points"


def test_a_saved_rule_opens_repeats_and_is_drawn(tmp_path):
    saved = greenctl.open_run(FOLDER)
    assert saved.report.to_dict() == json.loads((FOLDER / "report.json").read_text("utf-8"))
    again = greenctl.evaluate(saved.scenario, "tuned")
    assert again.energy.mean_power_w == pytest.approx(saved.report.energy.mean_power_w, rel=0.01)
    page = greenctl.report([FOLDER], out=tmp_path).read_text("utf-8")
    assert "User-perceived throughput" in page
    assert "Mean power (units)" in page
