"""The daily job, on a network that follows its plans."""

import re
import runpy
import sys

import pytest

from benchmarks.daily_job import simulate


def test_the_plan_survives_its_own_shutdowns(examples, tmp_path, monkeypatch, capsys):
    simulated = simulate(tmp_path, days=14, sectors=3, growth_pct=0, first_days=10)
    assert simulated.weekly_kwh >= 0.9 * simulated.first_week_kwh > 0
    assert simulated.shortfall_pct <= 1

    inventory = (tmp_path / "cells.csv").read_text().splitlines()
    (tmp_path / "cells.csv").write_text(
        "\n".join([inventory[0] + ",keep_on", *map("{},anchor".format, inventory[1:])])
    )
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "fleet.yaml"), str(tmp_path / "plans")])
    with pytest.raises(SystemExit):
        runpy.run_path(str(examples / "daily_job.py"), run_name="__main__")
    assert re.search(r"carrier0, working days: \S+ off -> always on", capsys.readouterr().out)
