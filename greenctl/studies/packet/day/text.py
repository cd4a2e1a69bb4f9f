"""A day's report for the terminal: the verdict, then the policies and a few periods."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.reporting.amounts import four_digits
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.reporting.energy import Energy, saving_pct
from greenctl.studies.packet.day.report import Consumption, DayReport, Period
from greenctl.studies.packet.report import PacketQos, PacketReport
from greenctl.studies.packet.text import against_rules
from greenctl.support.wording import counted

SHOWN_PERIODS = 4
SHOWN_MISSES, SHOWN_ASSUMPTIONS = 3, 1
_QOS_HEADERS = ("UPT", "p5", "UPT loss", "late", "cover lost", "QoS")


def _amounts(used: Consumption, currency: str | None) -> str:
    parts = [f"{four_digits(used.kwh or 0)} kWh"]
    if used.cost is not None:
        parts.append(f"{used.cost:,.2f} {currency or 'in cost'}")
    if used.co2_kg is not None:
        parts.append(f"{four_digits(used.co2_kg)} kg of CO2")
    return ", ".join(parts)


def _saved(day: DayReport) -> Consumption:
    before = day.no_sleep.model_dump(exclude_none=True)
    return Consumption(**{name: value - getattr(day, name) for name, value in before.items()})


def _verdict(report: PacketReport, day: DayReport) -> Iterator[Text]:
    saving, qos = report.energy.saving_pct, report.qos
    change = f"{'saves' if saving >= 0 else 'costs'} {abs(saving):.1f}%"
    yield Text.assemble(
        plain(f"{report.scenario}: {report.policy} {change}", "bold"),
        " of a day's energy against no-sleep",
    )
    if day.kwh is not None:
        yield plain(f"A day uses {_amounts(day, day.currency)}")
        if saving > 0:
            yield plain(f"That saves {_amounts(_saved(day), day.currency)}")
    if len(day.levers) > 1:
        adds = ", ".join(f"{lever.name} {lever.adds_pct:z.1f}%" for lever in day.levers)
        yield plain(f"Saving by lever: {adds}")
    loss_pct, missed = qos.throughput_loss_pct or 0, sum(not period.met for period in day.periods)
    yield Text.assemble(
        ("QoS met", GOOD) if qos.met else ("QoS NOT met", BAD),
        f" in {missed} of {len(day.periods)} periods" if missed else " in every period",
        f"; users' throughput falls by up to {loss_pct:.0f}%" if loss_pct >= 0.5 else "",
    )
    for sentence in (qos.missed or [])[:SHOWN_MISSES]:
        yield plain(sentence, BAD)
    if report.training and report.training.interrupted:
        yield plain("Training was interrupted: this is the best checkpoint so far", CAUTION)
    if report.baselines and (report.better_baseline or "tuned" in report.baselines):
        yield from against_rules(report)


def _qos_cells(qos: PacketQos | Period) -> list[RenderableType]:
    def cell(value: float | None, form: str) -> str:
        return "-" if value is None else form.format(value)

    return [
        cell(qos.throughput_mbps, "{:,.1f}"),
        cell(qos.user_throughput_p5_mbps, "{:,.1f}"),
        cell(qos.throughput_loss_pct, "{:.1f}%"),
        cell(qos.late_pct, "{:.2f}%"),
        cell(qos.coverage_loss_pct, "{:.2f}%"),
        "met" if qos.met else plain("missed", BAD),
    ]


def _policies(report: PacketReport, power: str) -> Table:
    title = "The day, with each QoS figure from its worst period"
    result = table("policy", power, "saving", *_QOS_HEADERS, title=title)
    rows: dict[str, tuple[Energy, PacketQos]] = {report.policy: (report.energy, report.qos)}
    for name, baseline in reversed((report.baselines or {}).items()):
        rows[name] = baseline.energy, baseline.qos
    for name, (energy, qos) in rows.items():
        result.add_row(
            plain(name),
            four_digits(energy.mean_power_w),
            f"{energy.saving_pct:.1f}%",
            *_qos_cells(qos),
            style="bold" if name == report.policy else None,
        )
    return result


def _periods(day: DayReport) -> Table:
    """List periods from the quietest to the busiest load, and the first that misses a limit."""
    by_load = sorted(day.periods, key=lambda period: period.load_pct)
    count, last = min(SHOWN_PERIODS, len(by_load)), len(by_load) - 1
    shown = [by_load[round(n * last / max(count - 1, 1))] for n in range(count)]
    shown += [period for period in day.periods if not period.met][:1]
    has_states = any(period.cells_reduced for period in day.periods)
    cells = "off/reduced" if has_states else "cells off"
    result = table("from", "load", cells, "saving", *_QOS_HEADERS)
    for period in (period for period in day.periods if period in shown):
        result.add_row(
            period.start,
            f"{period.load_pct:.0f}%",
            f"{period.cells_off:,}" + f"/{period.cells_reduced:,}" * has_states,
            f"{saving_pct(period.power_w, period.no_sleep_power_w):.1f}%",
            *_qos_cells(period),
        )
    return result


def _plan(report: PacketReport, day: DayReport) -> Iterator[Text]:
    if day.always_off:
        yield plain(f"{len(day.always_off):,} of {len(report.cells):,} cells are off all day")
    if report.policy == "threshold" and day.shortest_off_h is None:
        yield plain("The rule finds no higher carrier that can go off within the limits")
    elif report.policy == "threshold":
        yield plain(
            f"A carrier goes off if the lowest would stay below {day.activation_pct:g}% load, "
            f"and back on above {day.deactivation_pct:g}%"
        )
    if day.rules is not None:
        yield plain(f"CART learned {counted(day.rules, 'rule')} from load to state: see rules.txt")
    elif (training := report.training) and training.untrained_power_w and training.trained_power_w:
        gain = saving_pct(training.trained_power_w, training.untrained_power_w)
        yield plain(
            f"Training: {training.steps:,} steps in {training.seconds:.0f} s changed the power by "
            f"{-gain:+.1f}% on validation traffic"
        )


def _notes(report: PacketReport, day: DayReport) -> Iterator[Text]:
    yield plain("UPT: user-perceived throughput in Mbit/s; p5: that of the slowest 5%", FAINT)
    assumptions = report.assumptions or []
    for sentence in assumptions[:SHOWN_ASSUMPTIONS]:
        yield plain(sentence, FAINT)
    if more := assumptions[SHOWN_ASSUMPTIONS:]:
        yield plain(f"report.json lists {counted(len(more), 'more assumption')}.", FAINT)
    judged = f"{counted(len(day.periods), 'period')} judged on {report.qos.packets:,} packets"
    yield plain(f"Seed {report.seed}; {judged} not used before", FAINT)


def render(report: PacketReport) -> RenderableType:
    assert report.day is not None
    power = "mean units" if report.day.kwh is None else "mean W"
    tables = _policies(report, power), "", _periods(report.day)
    lines = *_plan(report, report.day), *_notes(report, report.day)
    return Group(*_verdict(report, report.day), "", *tables, "", *lines)
