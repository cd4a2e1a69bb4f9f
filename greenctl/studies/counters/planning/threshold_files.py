"""A threshold rule as CSV, and as JSON in the attribute names of 3GPP TS 28.541."""

import json
from collections.abc import Iterator
from typing import Any

from greenctl.scenario.models.counters import minutes_of_day
from greenctl.studies.counters.planning.exports import settings
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import OFF
from greenctl.studies.counters.planning.threshold_search import duration_s
from greenctl.studies.counters.planning.thresholds import ThresholdRule
from greenctl.tables.write import csv_bytes

_STANDARD = "3GPP TS 28.541 Release 18: loadThreshold in %, timeDuration in s"
_INTRA_RAT = (
    "intraRatEsActivationOriginalCellLoadParameters",
    "intraRatEsActivationCandidateCellsLoadParameters",
    "intraRatEsDeactivationCandidateCellsLoadParameters",
)
_INTER_RAT = (
    "interRatEsActivationOriginalCellParameters",
    "interRatEsActivationCandidateCellParameters",
    "interRatEsDeactivationCandidateCellParameters",
)


def threshold_files(fleet: Fleet, rule: ThresholdRule) -> dict[str, bytes]:
    """Return both files. Loads are whole % of full load, and blank where none is safe."""
    saves, shuts = rule.step != fleet.hardware.top, rule.step == OFF

    def where(applies: Any, values: Any) -> list[Any]:
        return [value if a else None for value, a in zip(values, applies, strict=True)]

    activation, covering, deactivation = ([round(100 * x) for x in each] for each in rule[1:4])
    cells = range(len(saves))
    covers = [";".join(fleet.names[c] for c in fleet.hardware.covers.at(cell)) for cell in cells]
    columns = {
        "cell": fleet.names,
        "activation_pct": where(saves, activation),
        "covering_activation_pct": where(shuts, covering),
        "activation_duration_s": where(saves, [duration_s(fleet)] * len(cells)),
        "deactivation_pct": where(saves & ~shuts, deactivation),
        "covering_deactivation_pct": where(shuts, deactivation),
        **settings(fleet, list(cells), rule.step.tolist()),
        "covered_by": where(shuts, covers),
        "deactivation_duration_s": where(saves, [0] * len(cells)),
        "protected_hours": where(
            saves, [";".join(fleet.protected_hours(c)) or None for c in cells]
        ),
    }
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    document = {
        "standard": _STANDARD,
        "clock": "UTC" if fleet.readings.clock.zoned else "the export's, taken as UTC",
        "NRCellCU": list(_objects(fleet, rows)),
        # The standard has no attribute for layers, slots or bandwidth parts.
        "vendorSpecific": [
            {key: value for key, value in row.items() if value is not None}
            for row in rows
            if row["deactivation_pct"] is not None
        ],
    }
    text = json.dumps(document, indent=1, ensure_ascii=False) + "\n"
    return {"thresholds.csv": csv_bytes(columns), "thresholds.json": text.encode()}


def _objects(fleet: Fleet, rows: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A carrier has its own threshold. The two for a covering cell belong to that cell."""
    attributes: dict[int, dict[str, Any]] = {}
    for cell, row in enumerate(rows):
        if row["covered_by"] is None:
            continue
        own = attributes.setdefault(cell, {"desSwitch": True})
        for cover in fleet.hardware.covers.at(cell).tolist():
            rats = {_rat(fleet, cell), _rat(fleet, cover)}
            original, candidate, wake = _INTRA_RAT if len(rats) == 1 else _INTER_RAT
            own[original] = _parameters(row["activation_pct"], row["activation_duration_s"])
            attributes.setdefault(cover, {"desSwitch": True}).update(
                {
                    candidate: _parameters(
                        row["covering_activation_pct"], row["activation_duration_s"]
                    ),
                    wake: _parameters(
                        row["covering_deactivation_pct"], row["deactivation_duration_s"]
                    ),
                }
            )
        if spans := fleet.protected_hours(cell):
            in_utc = ",".join(_in_utc(fleet, span) for span in spans)
            own["esNotAllowedTimePeriod"] = {"startTimeandendTime": in_utc}
    for cell, own in sorted(attributes.items()):
        covers = fleet.hardware.covers.at(cell).tolist() if rows[cell]["covered_by"] else []
        yield {
            "id": fleet.names[cell],
            "DESManagementFunction": {"id": "1", "attributes": own},
            "NRCellRelation": [
                {"id": fleet.names[cover], "attributes": {"isESCoveredBy": "FULL"}}
                for cover in covers
            ],
        }


def _parameters(load_pct: int, seconds: int) -> dict[str, int]:
    return {"loadThreshold": load_pct, "timeDuration": seconds}


def _rat(fleet: Fleet, cell: int) -> str:
    return fleet.scenario.bands[fleet.inventory.cells[fleet.names[cell]].band].rat


def _in_utc(fleet: Fleet, span: str) -> str:
    """Convert by the offset at the export's end."""
    offset_min = int(fleet.readings.clock.offset_s[-1]) // 60
    times = (divmod((minute - offset_min) % 1440, 60) for minute in minutes_of_day(span) or ())
    return "-".join(f"{hour:02}:{minute:02}" for hour, minute in times)
