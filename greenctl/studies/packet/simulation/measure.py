"""Running a policy for a number of replications, and what was counted."""

from dataclasses import dataclass

import numpy as np

from greenctl.studies.packet.kernel.loop import count_overdue
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.policies.rules import Policy
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Floats, Ints

USER_COUNTS = (
    *("delivered", "late", "dropped"),
    *("arrived_bits", "sent_bits", "dropped_bits"),
    *("delay_sum", "throughput_sum"),
)
CELL_COUNTS = ("wakes", "guard_wakes", "guard_bars")

# Short enough that Ctrl-C is answered at once.
CELL_SLOTS_PER_CALL = 3_000_000


@dataclass(frozen=True)
class RunLength:
    """How much to simulate."""

    slots: int
    warmup: int
    replications: int = 1


@dataclass(frozen=True)
class Measurement:
    """Counts after the warm-up, in slots and watt-slots, summed over the replications."""

    slots: int
    replication_w: Floats
    """[replication] the whole network's mean power."""
    replication_late: Floats
    """[replication, group], the groups being all users and then each UE type."""
    group_packets: Floats
    state_time: Floats
    """[C, state]."""
    state_energy: Floats
    surface_w: Floats
    """[S]."""
    users: dict[str, Floats]
    """[U] by the names in USER_COUNTS, and "overdue"."""
    cells: dict[str, Floats]
    """[C] by the names in CELL_COUNTS."""
    delays: Ints
    """[UE type, bin]."""

    @property
    def power_w(self) -> float:
        return float(self.replication_w.mean())

    @property
    def cell_w(self) -> Floats:
        return self.state_energy.sum(axis=1) / self.slots

    @property
    def late(self) -> Floats:
        """[U] packets finished late, dropped, or past their deadline at the end."""
        return self.users["late"] + self.users["dropped"] + self.users["overdue"]

    @property
    def packets(self) -> Floats:
        """[U] the packets whose fate is known."""
        return self.users["delivered"] + self.users["dropped"] + self.users["overdue"]

    @property
    def late_share(self) -> float:
        return float(self.late.sum() / max(self.packets.sum(), 1))

    @property
    def late_share_bounds(self) -> Floats:
        """[group] the share of late packets plus two standard errors; they come in bursts."""
        late, total = self.replication_late, self.replication_late.sum(axis=0)
        variance = np.maximum(total, len(late) * late.var(axis=0, ddof=1) if len(late) > 1 else 0)
        return (total + 2 * np.sqrt(variance)) / np.maximum(self.group_packets, 1)


def by_group(initial: InitialState, counts: Records) -> Floats:
    """Return the sum of [U] `counts` over all users, and then over each UE type."""
    sim = initial.sim
    return np.append(counts.sum(), np.bincount(sim.users["type"], counts, len(sim.sources)))


def _run(runs: Runs, policy: Policy, stop: int) -> None:
    step = max(CELL_SLOTS_PER_CALL // len(runs.initial.sim.cells), 1)
    for slot in (*range(int(runs.sim.run["now"][0]) + step, stop, step), stop):
        policy.run_to(runs, slot)


def _counts(runs: Runs) -> dict[str, Records]:
    sim = runs.sim
    return {
        **{name: sim.users[name].copy() for name in USER_COUNTS},
        **{name: sim.cells[name].copy() for name in CELL_COUNTS},
        "time": sim.usage["time"].copy(),
        "energy": sim.usage["energy"].copy(),
        "steering": sim.surfaces["steering_slots"].copy(),
        "delays": sim.delays.copy(),
    }


def surface_energy(initial: InitialState, steering_slots: Ints, slots: int | Ints) -> Floats:
    """Return the watt-slots of [run, surface]."""
    pools = initial.network.surfaces
    if pools is None:
        return np.zeros(steering_slots.shape)
    return pools.power_w * np.where(pools.always_on, slots, steering_slots)


def _count_batch(runs: Runs, policy: Policy, length: RunLength, first: int) -> dict[str, Records]:
    for index in range(runs.count):
        policy.begin(runs, index, first + index)
    _run(runs, policy, length.warmup)
    before = _counts(runs)
    _run(runs, policy, length.warmup + length.slots)
    counts = {name: after - before[name] for name, after in _counts(runs).items()}
    counts["overdue"] = np.zeros(runs.sim.users.shape, np.int64)
    count_overdue(runs.sim, counts["overdue"])
    counts["surfaces"] = surface_energy(runs.initial, counts["steering"], length.slots)
    return counts


def measure(runs: Runs, policy: Policy, length: RunLength) -> Measurement:
    """Run the replications, `runs.count` at a time."""
    totals: dict[str, Records] = {}
    energy: list[float] = []
    late: list[Floats] = []
    for first in range(0, length.replications, runs.count):
        counts = _count_batch(runs, policy, length, first)
        counts = {name: value[: length.replications - first] for name, value in counts.items()}
        energy.extend(counts["energy"].sum(axis=(1, 2)) + counts["surfaces"].sum(axis=1))
        missed = counts["late"] + counts["dropped"] + counts["overdue"]
        late += [by_group(runs.initial, each) for each in missed]
        totals = {name: totals.get(name, 0) + value.sum(axis=0) for name, value in counts.items()}
    slots = length.slots * length.replications
    return Measurement(
        slots=slots,
        replication_w=np.array(energy) / length.slots,
        replication_late=np.array(late),
        group_packets=by_group(
            runs.initial, totals["delivered"] + totals["dropped"] + totals["overdue"]
        ),
        state_time=totals["time"],
        state_energy=totals["energy"],
        surface_w=totals["surfaces"] / slots,
        users={name: totals[name] for name in (*USER_COUNTS, "overdue")},
        cells={name: totals[name] for name in CELL_COUNTS},
        delays=totals["delays"],
    )
