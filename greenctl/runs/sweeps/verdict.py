"""The opening lines of a comparison or a sweep: what is best, and by how much."""

from collections.abc import Iterator

from rich.text import Text

from greenctl.reporting.amounts import difference, four_digits
from greenctl.reporting.console import BAD, CAUTION, GOOD, plain
from greenctl.runs.sweeps.labels import baseline_of, label, shares_no_sleep
from greenctl.runs.sweeps.report import COSTS, Row, Sweep, best_row
from greenctl.support.wording import counted


def verdict(sweep: Sweep) -> Iterator[Text]:
    best = best_row(sweep.rows)
    if not sweep.rows:
        yield plain(f"{sweep.scenario}: no run has finished", BAD)
    elif sweep.paths or sweep.front_asked:
        yield from _sweep_verdict(sweep, best)
    elif best is None:
        yield plain(f"{sweep.scenario}: none of these meets QoS", BAD)
    else:
        saving, reference = best.saving_vs_reference_pct, best.reference
        if shares_no_sleep(sweep):
            saving, reference = best.at("energy.saving_pct"), baseline_of(best)
        against = f", {abs(saving):.1f}% {'less' if saving >= 0 else 'more'} than {reference}"
        yield Text.assemble(
            plain(f"{sweep.scenario}: {best.name} {_merit(sweep, best)}", "bold"),
            plain(
                f": {four_digits(best.power_w)} {sweep.unit}" + against * (best.name != reference)
            ),
        )
        yield from _margin(sweep, best)
        yield from _surfaces(sweep, best)


def _draws_least(sweep: Sweep, best: Row) -> bool:
    return all(row.power_w >= best.power_w for row in sweep.rows if row.met and not row.is_bound)


def _merit(sweep: Sweep, best: Row) -> str:
    merit = "draws least" if _draws_least(sweep, best) else "is best for power and throughput"
    return f"{merit} while meeting QoS"


def _sweep_verdict(sweep: Sweep, best: Row | None) -> Iterator[Text]:
    powers = [row.power_w for row in sweep.rows]
    yield Text.assemble(
        plain(f"{sweep.scenario}: {counted(len(sweep.rows), 'setting')}", "bold"),
        f", from {four_digits(min(powers))} to {four_digits(max(powers))} {sweep.unit}",
    )
    if best is not None:
        merit = "Least power" if _draws_least(sweep, best) else "Best for power and throughput"
        yield plain(f"{merit} while meeting QoS: {label(best)}")
    if missing := sum(not row.met for row in sweep.rows):
        yield plain(f"QoS is missed in {missing:,} of them", CAUTION)
    front = sorted((row for row in sweep.rows if row.pareto), key=lambda row: -row.power_w)
    if sweep.front_asked and front:
        cost, unit = COSTS[sweep.against].label, COSTS[sweep.against].unit
        ends = (
            f"{four_digits(row.power_w)} {sweep.unit} at "
            f"{row.at(sweep.against):.3g}{' ' * (unit != '%')}{unit}"
            for row in (front[0], front[-1])
        )
        yield plain(f"Pareto front of power against {cost}: {' to '.join(dict.fromkeys(ends))}")


def _margin(sweep: Sweep, best: Row) -> Iterator[Text]:
    rivals = (row for row in sweep.rows if row.met and not row.is_bound)
    rivals = (row for row in rivals if row.best == best.name != row.name)
    if (second := min(rivals, key=lambda row: row.standing.power_w, default=None)) is None:
        return
    excess_w, width = second.excess_power_w or 0, second.excess_power_ci95_w
    if not excess_w:
        yield plain(f"{second.name} draws the same")
    elif width is not None and abs(excess_w) <= width:
        yield plain(f"{second.name} is within sampling noise of it", CAUTION)
    elif excess_w < 0:
        yield plain(
            f"{second.name} draws {difference(-excess_w, width)} {sweep.unit} less, "
            "which does not pay for the throughput that it loses"
        )
    else:
        more = f"{difference(excess_w, width)} {sweep.unit} more"
        yield plain(f"The next is {second.name}, which draws {more}")


def _surfaces(sweep: Sweep, best: Row) -> Iterator[Text]:
    """Say whether surfaces pay: from rows with and without them, or else from a row's own run."""
    levers = [lever for lever in sweep.levers if lever.levers == ["ris"]]
    having = [row for row in sweep.rows if row.at("ris.net_saving_w") is not None]
    if levers:
        lever = next((one for one in levers if best.name in (one.having, one.without)), levers[0])
        name, saving_w, width = lever.having, lever.saving_w, lever.saving_ci95_w
        without, needed = lever.without, lever.qos_met and not lever.qos_met_without
    elif having:
        row = min(having, key=lambda row: (not row.met, row.power_w))
        name, saving_w, width = (
            row.name,
            row.at("ris.net_saving_w"),
            row.ci95.get("ris.net_saving_w"),
        )
        without, needed = "without it", row.met and row.at("ris.qos_met_without") is False
    else:
        return
    pays = "pays" if saving_w > 0 else "does not pay"
    answer = "may or may not pay" if abs(saving_w) <= (width or 0) else pays
    change = f"{difference(abs(saving_w), width)} W {'less' if saving_w > 0 else 'more'}"
    yield Text.assemble(
        (f"The surface {answer} for itself", GOOD if answer == "pays" else CAUTION),
        plain(f": {name} draws {change} than {without}" + ", which misses QoS" * needed),
    )
