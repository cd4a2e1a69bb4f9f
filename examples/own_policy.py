"""Evaluate a policy written in Python. Usage: python own_policy.py [SCENARIO]"""

import sys
from pathlib import Path

import greenctl


def join_and_sleep(choice: greenctl.Choice) -> int:
    """Users join the cell where they add least energy; cells sleep as deep as the guard allows."""
    if choice.kind == "user":
        return int(choice.feature("link_added_energy").argmin())
    return int(choice.feature("level_shallowness").argmin())


path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("three-cell.yaml")
report = greenctl.evaluate(path, join_and_sleep, set={"simulation.duration_s": 10})
print(f"own policy: {report.energy.mean_power_w:.3f} W, {report.qos.late_pct:.2f}% late")
print(f"tuned:      {report.baselines['tuned'].energy.mean_power_w:.3f} W")
