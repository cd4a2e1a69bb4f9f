"""Running a policy for a number of replications, on all cores, and summing what they counted."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event

import numba
import numpy as np

from greenctl.studies.packet.kernel.state import IN_LEVEL, Records
from greenctl.studies.packet.policies.protocol import Policy
from greenctl.studies.packet.simulation.edges import END_COUNTS, count_ends, find_overloads
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.measurement import Measurement, RunLength
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Floats, Ints

__all__ = ["Measurement", "RunLength", "by_group", "measure", "surface_energy"]

USER_COUNTS = (
    *("delivered", "late", "dropped", "queued", "handovers"),
    *("arrived_bits", "sent_bits", "dropped_bits", "queued_bits"),
    *("delay_sum", "throughput_sum"),
)
CELL_COUNTS = ("wakes", "guard_wakes", "guard_bars")
MOST_PARTS = 20

# Short enough that Ctrl-C is answered at once.
CELL_SLOTS_PER_CALL = 3_000_000

Counts = dict[str, Records]


def by_group(initial: InitialState, counts: Records) -> Floats:
    """Return the sum of [U] `counts` over all users, and then over each UE type."""
    sim = initial.sim
    return np.append(counts.sum(), np.bincount(sim.users["type"], counts, len(sim.sources)))


def surface_energy(initial: InitialState, steering_slots: Ints, slots: int | Ints) -> Floats:
    """Return the watt-slots of [run, surface]."""
    pools = initial.network.surfaces
    if pools is None:
        return np.zeros(steering_slots.shape)
    steering = pools.power_w * np.where(pools.always_on, slots, steering_slots)
    return steering + pools.controller_w * slots


def _counts(runs: Runs) -> Counts:
    sim = runs.sim
    # The kernel counts all the time awake as idle, so the sending moves out of that account.
    sent_energy = sim.sending * sim.points["power"][sim.cells["radio"]]
    time, energy = sim.usage["time"].copy(), sim.usage["energy"].copy()
    time[..., IN_LEVEL] -= sim.sending.sum(axis=2)
    idling = sim.sending.sum(axis=2) * sim.cells["awake_power"]
    energy[..., IN_LEVEL] -= np.where(sim.cells["can_idle"], idling, sent_energy.sum(axis=2))
    return {
        **{name: sim.users[name].copy() for name in USER_COUNTS},
        **{name: sim.cells[name].copy() for name in CELL_COUNTS},
        "time": np.concatenate([time, sim.sending], axis=2),
        "energy": np.concatenate([energy, sent_energy], axis=2),
        "sending": sim.sending.copy(),
        "steering": sim.surfaces["steering_slots"].copy(),
        "delays": sim.delays.copy(),
    }


def _count_batch(runs: Runs, policy: Policy, length: RunLength, first: int, quit: Event) -> Counts:
    step = max(CELL_SLOTS_PER_CALL // len(runs.initial.sim.cells), 1)

    def counts_at(stop: int) -> Counts:
        for slot in (*range(int(runs.sim.run["now"][0]) + step, stop, step), stop):
            if not quit.is_set():
                policy.run_to(runs, slot)
        return _counts(runs)

    for index in range(runs.count):
        policy.begin(runs, index, first + index)
    before, after = counts_at(length.warmup), counts_at(length.warmup + length.slots)
    counts = {name: after[name] - before[name] for name in after}
    counts |= count_ends(runs, counts, length.slots)
    counts["surfaces"] = surface_energy(runs.initial, counts["steering"], length.slots)
    counts["serving_link"] = runs.sim.users["serving_link"].copy()
    return {name: value[: length.replications - first] for name, value in counts.items()}


def _count_batches(runs: Runs, policy: Policy, length: RunLength) -> Iterator[Counts]:
    """Yield the batches in their order, so that the sums do not depend on the number of threads."""
    firsts, quit = range(0, length.replications, runs.count), Event()
    threads = min(vars(numba.config)["NUMBA_NUM_THREADS"], len(firsts))
    if threads == 1 or not policy.is_compiled:
        yield from (_count_batch(runs, policy, length, first, quit) for first in firsts)
        return
    idle: SimpleQueue[Runs] = SimpleQueue()
    for number in range(threads):
        idle.put(runs.twin() if number else runs)

    def count(first: int) -> Counts:
        own = idle.get()
        try:
            return _count_batch(own, policy, length, first, quit)
        finally:
            idle.put(own)

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(count, firsts)
        finally:
            quit.set()


def measure(runs: Runs, policy: Policy, length: RunLength) -> Measurement:
    """Run the replications, `runs.count` at a time."""
    initial, sim = runs.initial, runs.initial.sim
    totals: Counts = {}
    energy: list[float] = []
    groups: list[list[Floats]] = []
    parts = np.zeros((2, min(length.replications, MOST_PARTS), len(sim.users)))
    for counts in _count_batches(runs, policy, length):
        serving_link = counts.pop("serving_link")[0]
        spent = counts["energy"].sum(axis=2) + counts["backlog_energy"]
        energy.extend(spent.sum(axis=1) + counts["surfaces"].sum(axis=1))
        late = counts["late"] + counts["dropped"] + counts["overdue"]
        files = counts["delivered"] + counts["dropped"] + counts["unfinished"]
        throughput = counts["throughput_sum"] + counts["unfinished_throughput"]
        for of_run in zip(late, files, throughput, strict=True):
            parts[:, len(groups) % MOST_PARTS] += of_run[1:]
            groups.append([by_group(initial, of_users) for of_users in of_run])
        totals = {name: totals.get(name, 0) + value.sum(axis=0) for name, value in counts.items()}
    slots, by_replication = length.slots * length.replications, np.array(groups)
    serving = sim.links["cell"][np.arange(len(sim.users)), serving_link]
    return Measurement(
        slots=slots,
        replication_w=np.array(energy) / length.slots,
        replication_late=by_replication[:, 0],
        replication_files=by_replication[:, 1],
        replication_throughput=by_replication[:, 2],
        part_files=parts[0],
        part_throughput=parts[1],
        group_packets=by_group(
            initial, totals["delivered"] + totals["dropped"] + totals["overdue"]
        ),
        state_time=totals["time"],
        state_energy=totals["energy"],
        backlog_energy=totals["backlog_energy"],
        utilization=(totals["sending"] * sim.points["band"][sim.cells["radio"]]).sum(axis=1)
        / slots,
        is_overloaded=find_overloads(initial, totals, serving, slots, length.replications),
        surface_w=totals["surfaces"] / slots,
        users={name: totals[name] for name in (*USER_COUNTS, *END_COUNTS)},
        cells={name: totals[name] for name in CELL_COUNTS},
        delays=totals["delays"],
    )
