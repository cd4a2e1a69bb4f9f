"""How far a plan's saving may lie from the backtest's, by chance and by what is assumed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from greenctl.studies.counters.planning.backtest import Backtester, totals
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF, Hardware, Plan
from greenctl.studies.counters.planning.scoring import SHORT, Score, score_plan
from greenctl.studies.counters.report import Range, SavingRange

_LEAN_RADIO, _HUNGRY_RADIO = (0.7, 0.9, 0.5), (1.3, 0.3, 0.05)
"""A factor on `idle_w`, and `muted_w` and `off_w` as shares of it: sleep saves little, or much."""
_CONSEQUENCES = {
    "watts": "The range takes idle power 30% lower or higher, muted power at 30 to 90% of it, and"
    " power when off at 5 to 50%.",
    "layers": "The low end of the range has half as many.",
    "sleep_table": "The low end of the range has them stay at full capacity.",
    "width": "The low end of the range has covered carriers twice as wide.",
    "covered_by": "A carrier whose users cannot move must stay on; the range leaves that out.",
}


def assumptions(fleet: Fleet) -> list[str]:
    """Return a sentence for each value that the scenario marks as assumed."""
    texts: dict[str, list[str]] = {}
    for guess in fleet.inventory.assumed:
        texts.setdefault(guess.kind, []).append(guess.text)
    return [
        f"Assumed: {'; '.join(parts)}. {_CONSEQUENCES.get(kind, '')}".strip()
        for kind, parts in texts.items()
    ]


def saving_range(
    fleet: Fleet,
    tester: Backtester,
    score: Score,
    year: dict[str, float],
    half_width_pct: float | None,
) -> SavingRange | None:
    """Return the range for a plan as it stands. `year` has its yearly savings, by name."""
    kinds, start = {guess.kind for guess in fleet.inventory.assumed}, fleet.readings.holdout_start
    if half_width_pct is None and not kinds & _CONSEQUENCES.keys() - {"covered_by"}:
        return None
    cases = [(tester, score)]
    if kinds & {"watts", "layers", "sleep_table", "width"}:
        lean, hungry = (
            Backtester(replace(fleet, hardware=_with_watts(fleet.hardware, *radio)), start)
            if "watts" in kinds
            else tester
            for radio in (_LEAN_RADIO, _HUNGRY_RADIO)
        )
        cases += [(lean, lean.score(_timid(fleet, score.plan, kinds)))]
        cases += [(hungry, hungry.score(score.plan))]
    by_case = [{"saving_pct": t.saving_pct(s), **totals(t.yearly(s))} for t, s in cases]
    whole, ranges = {"saving_pct": 100, **totals(tester.yearly())}, {}
    for name, held_out in by_case[0].items():
        centre = year.get(name, held_out)
        values = [
            centre,
            *(case[name] * (centre / held_out if held_out else 1) for case in by_case),
        ]
        # Chance moves a smaller or a larger saving in proportion.
        chance = abs(whole[name]) * (half_width_pct or 0) / 100
        scale = [min(abs(value / centre), 3) if centre else 1 for value in values]
        ranges[name] = Range(
            low=min(value - chance * share for value, share in zip(values, scale, strict=True)),
            high=max(value + chance * share for value, share in zip(values, scale, strict=True)),
        )
    return SavingRange(**ranges)


def _with_watts(hardware: Hardware, idle: float, muted: float, off: float) -> Hardware:
    """Return other radios that draw the same at full load."""
    idle_w = hardware.awake_w[np.arange(len(hardware.top)), hardware.top]
    active_w, span_w = idle_w + hardware.load_w, np.maximum(idle_w - hardware.muted_w, 1e-9)
    new_idle_w = np.minimum(idle * idle_w, active_w)
    muted_share = (idle_w[:, None] - hardware.awake_w) / span_w[:, None]
    return hardware._replace(
        awake_w=new_idle_w[:, None] * (1 - muted_share * (1 - muted)),
        load_w=active_w - new_idle_w,
        muted_w=muted * new_idle_w,
        off_w=off * new_idle_w,
    )


def _timid(fleet: Fleet, plan: Plan, kinds: Collection[str]) -> Plan:
    """Take from a plan what it could not do if the assumed layers, states or widths are wrong."""
    hardware, start = fleet.hardware, fleet.readings.holdout_start
    top = hardware.top[:, None]
    if "width" in kinds:
        is_carrier = hardware.covers.lengths() > 0
        wider = hardware._replace(size=hardware.size * np.where(is_carrier, 2, 1))
        short = score_plan(replace(fleet, hardware=wider), plan, start).verdict == SHORT
        overloads = np.zeros_like(short)
        np.logical_or.at(overloads, hardware.covers.owners(), short[hardware.covers.items])
        new = (plan == OFF) & ~fleet.demand.was_off[:, start:]
        plan = np.where(overloads & new, top, plan)
    lowest = np.zeros_like(top)
    if "sleep_table" in kinds:
        lowest = top
    elif "layers" in kinds:
        too_small = hardware.capacity < 2 * hardware.capacity[:, :1] - 1e-9
        lowest = np.minimum(too_small.sum(axis=1, keepdims=True), top)
    return np.where(plan == OFF, plan, np.maximum(plan, lowest)).astype(np.int16)
