"""A day's report for the terminal: the verdict, then the policies and a few periods."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.reporting.amounts import four_digits, yearly
from greenctl.reporting.console import BAD, FAINT, GOOD, plain, table
from greenctl.reporting.energy import Energy, saving_pct
from greenctl.studies.packet.day.report import Consumption, DayReport, Period
from greenctl.studies.packet.report import PacketQos, PacketReport
from greenctl.studies.packet.text import against_rules
from greenctl.support.wording import counted

SHOWN_PERIODS = 6
SHOWN_MISSES, SHOWN_ASSUMPTIONS = 3, 2
_QOS_HEADERS = ("UPT", "p5", "UPT loss", "late", "cover lost", "QoS")


def _amounts(used: Consumption, currency: str | None) -> str:
    parts = [f"{four_digits(used.kwh or 0)} kWh"]
    if used.cost is not None:
        parts.append(f"{used.cost:,.2f} {currency or 'in cost'}")
    if used.co2_kg is not None:
        parts.append(f"{four_digits(used.co2_kg)} kg of CO2")
    return ", ".join(parts)


def _verdict(report: PacketReport, day: DayReport) -> Iterator[Text]:
    saving, qos = report.energy.saving_pct, report.qos
    change = f"{'saves' if saving >= 0 else 'costs'} {abs(saving):.1f}%"
    yield Text.assemble(
        plain(f"{report.scenario}: {report.policy} {change}", "bold"),
        " of a day's energy against no-sleep",
    )
    if day.kwh is not None:
        without = f" (no-sleep: {_amounts(day.no_sleep, day.currency)})" * bool(day.levers)
        yield plain(f"A day: {_amounts(day, day.currency)}{without}")
    missed = sum(not period.met for period in day.periods)
    if qos.met:
        yield Text.assemble(("QoS met", GOOD), " in every period")
    else:
        yield Text.assemble(("QoS NOT met", BAD), f" in {missed} of {len(day.periods)} periods")
    for sentence in (qos.missed or [])[:SHOWN_MISSES]:
        yield plain(sentence, BAD)
    if len(day.levers) > 1:
        adds = ", ".join(f"{lever.name} {lever.adds_pct:+.1f}" for lever in day.levers)
        yield plain(f"Points of saving by lever: {adds}")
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
    title = "The day, with each QoS figure's worst period (UPT: user-perceived Mbit/s)"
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


def _notes(report: PacketReport, day: DayReport) -> Iterator[Text]:
    if day.shortest_off_h is not None:
        yield plain(
            f"Plan: {len(day.always_off or ()):,} of {len(report.cells):,} cells off all day; "
            f"at most {day.most_switches} switches a cell, and {day.shortest_off_h:g} h off at least"
        )
    if report.policy == "threshold":
        yield plain(
            f"Tuned: off if the covering cell would stay below {day.activation_pct:g}% load, "
            f"and back above {day.deactivation_pct:g}%"
        )
    if day.rules is not None:
        yield plain(f"CART learned {counted(day.rules, 'rule')} from load to state: see rules.txt")
    elif (training := report.training) and training.untrained_power_w and training.trained_power_w:
        gain = saving_pct(training.trained_power_w, training.untrained_power_w)
        yield plain(
            f"Training: {training.steps:,} steps in {training.seconds:.0f} s"
            f"{', interrupted' * bool(training.interrupted)}; "
            f"it changed the power by {-gain:+.1f}% on validation traffic"
        )
    yield plain(f"A year of such days: {yearly(report.energy)}")
    assumptions = report.assumptions or []
    for sentence in assumptions[:SHOWN_ASSUMPTIONS]:
        yield plain(sentence, FAINT)
    if more := assumptions[SHOWN_ASSUMPTIONS:]:
        yield plain(f"The report's `assumptions` has {len(more)} more.", FAINT)
    judged = f"{counted(len(day.periods), 'period')} judged on {report.qos.packets:,} packets"
    yield plain(f"Seed {report.seed}; {judged} not used before", FAINT)


def render(report: PacketReport) -> RenderableType:
    assert report.day is not None
    power = "mean units" if report.day.kwh is None else "mean W"
    tables = _policies(report, power), "", _periods(report.day)
    return Group(*_verdict(report, report.day), "", *tables, "", *_notes(report, report.day))
