"""The packet study's report for the terminal: the verdict, then the evidence."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from greenctl.reporting.amounts import four_digits, yearly
from greenctl.reporting.console import BAD, CAUTION, FAINT, GOOD, plain, table
from greenctl.reporting.energy import Energy, saving_pct
from greenctl.reporting.report import StateUse
from greenctl.studies.packet.report import CellUse, PacketQos, PacketReport, Throughputs
from greenctl.studies.packet.ris import text as ris_text
from greenctl.support.wording import listed

SHOWN_CELLS = 8
SHOWN_MISSES = 5
SHOWN_POINTS = 3


def _late(value: float) -> str:
    return f"{value:.3f}%" if 0 < value < 1 else f"{value:.3g}%"


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2g}" if 0 < value < 1 else f"{value:,.1f}"


def _loss(service: Throughputs) -> str:
    loss_pct, width = service.throughput_loss_pct, service.throughput_loss_ci95_pct
    if loss_pct is None:
        return "-"
    return f"{loss_pct:.1f}%" + (f" ±{width:.1f}" if width and width >= 0.05 else "")


def _throughput(qos: PacketQos) -> Iterator[Text]:
    if qos.throughput_mbps is None or qos.throughput_loss_pct is None:
        return
    side = "below" if qos.throughput_loss_pct >= 0 else "above"
    loss = f", {abs(qos.throughput_loss_pct):.1f}% {side} no-sleep" * bool(qos.throughput_loss_pct)
    if qos.max_throughput_loss_pct is not None:
        loss += f" (limit {qos.max_throughput_loss_pct:g}%)"
    yield plain(f"User-perceived throughput (UPT): {_figure(qos.throughput_mbps)} Mbit/s{loss}")


def _verdict(report: PacketReport) -> Iterator[Text]:
    energy, qos = report.energy, report.qos
    change = "saves" if energy.saving_pct >= 0 else "costs"
    yield Text.assemble(
        plain(f"{report.scenario}: {report.policy} {change} {abs(energy.saving_pct):.1f}%", "bold"),
        f" against no-sleep ({four_digits(energy.no_sleep_power_w)}",
        f" to {four_digits(energy.mean_power_w)} {energy.unit})",
    )
    yield Text.assemble(
        ("QoS met", GOOD) if qos.met else ("QoS NOT met", BAD),
        f": {_late(qos.late_pct)} of {qos.packets:,} packets late (limit {qos.max_late_pct:g}%)",
        f", {qos.dropped_packets:,} of them dropped" if qos.dropped_packets else "",
    )
    yield from _throughput(qos)
    for sentence in (qos.missed or [])[:SHOWN_MISSES]:
        yield plain(sentence, BAD)
    if qos.uncovered_users:
        lost = "their packets are late, and their throughput counts as 0"
        yield plain(f"No cell covers {listed(qos.uncovered_users)}: {lost}", CAUTION)
    if report.training and report.training.interrupted:
        yield plain("Training was interrupted: this is the best checkpoint so far", CAUTION)
    elif report.training and report.training.did_harm:
        yield plain(
            "Training raised the power: unless that was to keep QoS, it needs more `steps`", CAUTION
        )
    yield from against_rules(report)


def against_rules(report: PacketReport) -> Iterator[Text]:
    if not report.baselines:
        return
    name = report.better_baseline or "tuned"
    rival = report.baselines[name]
    gap = abs(saving_pct(report.energy.mean_power_w, rival.energy.mean_power_w))
    by = f"{gap:.1f}%" if gap >= 1 else f"{gap:.2f}%"
    is_noise = abs(rival.excess_power_w) <= (rival.excess_power_ci95_w or 0)
    noise = ", which is within sampling noise" if is_noise else ""
    if report.better_baseline and not report.qos.met:
        yield plain(f"The fixed policy {name} is better: it meets QoS", CAUTION)
    elif report.better_baseline and rival.excess_power_w <= 0:
        text = f"{report.policy} draws {by} less, which is not worth the throughput that it loses"
        yield plain(f"The fixed policy {name} is better: {text}", CAUTION)
    elif report.better_baseline:
        text = f"The fixed policy {name} is better: {report.policy} draws {by} more{noise}"
        yield plain(text, CAUTION)
    elif not any(baseline.qos.met for baseline in report.baselines.values()):
        yield plain("No fixed policy meets QoS here, not even no-sleep", CAUTION)
    else:
        side = "more" if rival.excess_power_w > 0 else "less"
        missing = "" if rival.qos.met else ", which misses QoS"
        worth = ", for throughput that is worth it" * (rival.excess_power_w > 0)
        yield plain(f"{report.policy} draws {by} {side} than {name}{missing or noise or worth}")


def _policies(report: PacketReport) -> Table:
    power = f"power {report.energy.unit}"
    lost = ["uncovered"] * bool(report.qos.uncovered_user_count)
    throughputs = "UPT", "UPT p5", "UPT loss"
    result = table("policy", power, "± 95%", "saving", *throughputs, *lost, "late", "QoS")
    rows: dict[str, tuple[Energy, PacketQos]] = {report.policy: (report.energy, report.qos)}
    for name, baseline in reversed((report.baselines or {}).items()):
        rows[name] = (baseline.energy, baseline.qos)
    for name, (energy, qos) in rows.items():
        spread = energy.mean_power_ci95_w
        result.add_row(
            plain(name),
            four_digits(energy.mean_power_w),
            "-" if spread is None else f"{spread:,.0f}" if spread >= 10 else f"{spread:.2g}",
            f"{energy.saving_pct:.1f}%",
            _figure(qos.throughput_mbps),
            _figure(qos.user_throughput_p5_mbps),
            _loss(qos),
            *(f"{qos.uncovered_user_count or 0:,}" for _ in lost),
            _late(qos.late_pct),
            "met" if qos.met else plain("missed", BAD),
            style="bold" if name == report.policy else None,
        )
    energy = report.energy
    for name, power_w in (("floor", energy.floor_power_w), ("full load", energy.full_load_power_w)):
        if power_w is not None:
            saving = saving_pct(power_w, energy.no_sleep_power_w)
            result.add_row(
                name, four_digits(power_w), "", f"{saving:.1f}%" * (saving >= 0), style=FAINT
            )
    return result


def _all_cells(cells: list[CellUse], states: list[str]) -> CellUse:
    def total(state: str) -> StateUse:
        uses = [cell.states[state] for cell in cells if state in cell.states]
        time_pct = sum(use.time_pct for use in uses) / len(cells)
        return StateUse(time_pct=time_pct, energy_j=sum(use.energy_j for use in uses))

    return CellUse(
        mean_power_w=sum(cell.mean_power_w for cell in cells),
        states={state: total(state) for state in states},
        wakes_per_s=0,
    )


def _cells(report: PacketReport) -> Table:
    cells = report.cells
    used = (name for cell in cells.values() for name, use in cell.states.items() if use.time_pct)
    used_states = set(used)
    known = dict.fromkeys(name for cell in cells.values() for name in cell.states)
    states = [state for state in known if state in used_states]
    rows, title = list(cells.items()), "Cells: % of time / % of energy"
    if len(rows) > SHOWN_CELLS:
        rows = sorted(rows, key=lambda row: -row[1].mean_power_w)[: SHOWN_CELLS // 2]
        title += f" (the {len(rows)} that draw most, and all)"
        rows.append((f"all {len(cells):,}", _all_cells(list(cells.values()), states)))
    result = table("cell", f"power {report.energy.unit}", *states, title=title)
    for name, cell in rows:
        energy_j = sum(use.energy_j for use in cell.states.values()) or 1
        shares = {
            state: f"{use.time_pct:.0f} /{100 * use.energy_j / energy_j:3.0f}"
            for state, use in cell.states.items()
            if use.time_pct
        }
        result.add_row(
            plain(name), four_digits(cell.mean_power_w), *(shares.get(s, "-") for s in states)
        )
    return result


def _delays(qos: PacketQos) -> Table:
    delays = ("deadline ms", "mean ms", "p99 ms", "late")
    lost = ["uncovered"] * bool(qos.uncovered_user_count)
    result = table("UE type", *delays, "UPT Mbit/s", "UPT p5", "UPT loss", *lost)
    for name, kind in (qos.by_ue_type or {}).items():
        result.add_row(
            plain(name),
            f"{kind.deadline_ms:g}",
            *map(_figure, (kind.delay_mean_ms, kind.delay_p99_ms)),
            _late(kind.late_pct),
            *map(_figure, (kind.throughput_mbps, kind.user_throughput_p5_mbps)),
            _loss(kind),
            *(f"{kind.uncovered_user_count or 0:,}" for _ in lost),
        )
    return result


def _use(report: PacketReport) -> Iterator[Text]:
    """Yield what the policy did with the downlink, the operating points and the users."""
    if report.load:
        moves = report.qos.handovers_per_user_s
        handovers = f"; {moves:.2g} handovers a user and second" if moves else ""
        yield plain(f"Downlink in use: {report.load.utilization_pct:.1f}%{handovers}")
    sending: Counter[str] = Counter()
    for cell in report.cells.values():
        for name, pct in (cell.point_pct or {}).items():
            sending[name] += pct * cell.states["active"].time_pct  # type: ignore[assignment]
    if total := sending.total():
        used = [(name, 100 * time / total) for name, time in sending.most_common(SHOWN_POINTS)]
        shares = "; ".join(f"{pct:.0f}% at {name}" for name, pct in used if pct >= 0.5)
        yield plain(f"Sending time: {shares}")


def _notes(report: PacketReport) -> Iterator[Text]:
    guard, worst = report.guard, report.qos.worst_user
    yield from _use(report)
    if worst:
        delay = f", mean delay {worst.delay_mean_ms:,.1f} ms" if worst.delay_mean_ms else ""
        yield plain(f"Worst user: {worst.name}, {_late(worst.late_pct)} late{delay}")
    if guard:
        barred = guard.barred_sleeps_per_s
        yield plain(
            f"Deadline guard: forced {guard.forced_wakes_pct:.0f}% of wake-ups "
            f"({guard.forced_wakes_per_s:,.1f} a second)"
            + (f", barred {barred:,.1f} sleeps a second" if barred else "")
        )
    yield plain(f"A year, extrapolated: {yearly(report.energy)}")
    if training := report.training:
        effort = f"Training: {training.steps:,} steps in {training.seconds:.0f} s"
        if training.untrained_power_w and training.trained_power_w:
            before, after = (
                four_digits(training.untrained_power_w),
                four_digits(training.trained_power_w),
            )
            effort += f", from {before} to {after} {report.energy.unit} on validation traffic"
        yield plain(effort)
    for sentence in report.assumptions or []:
        yield plain(sentence, FAINT)
    replications = len(report.replication_power_w)
    duration = f"{replications} x {report.simulated_s / replications:,.4g} s"
    yield plain(f"Seed {report.seed}; evaluated on {duration} of traffic not used before", FAINT)


def render(report: PacketReport) -> RenderableType:
    surfaces = [ris_text.render(report.ris), ""] if report.ris else []
    tables: list[RenderableType] = [
        _policies(report),
        "",
        _cells(report),
        "",
        _delays(report.qos),
        "",
    ]
    return Group(*_verdict(report), "", *tables, *surfaces, *_notes(report))
