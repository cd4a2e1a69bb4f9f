"""What the queues at the start and the end of a measured run mean for its energy and its QoS."""

from collections.abc import Mapping

import numpy as np

from greenctl.studies.packet.kernel.state import Records, Sim
from greenctl.studies.packet.simulation.floor import least_bit_costs
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Flags, Floats, Ints

END_COUNTS = ("overdue", "unfinished", "unfinished_throughput", "is_stuck")


def _overdue(batch: Sim) -> Ints:
    """Return [run, U] the queued packets that are past their deadline."""
    users, overdue = batch.users, np.zeros(batch.users.shape, np.int64)
    for index, run in enumerate(batch.run):
        packets = batch.packets[index, : run["fresh_packet"]]
        owner = packets["user"][packets["user"] >= 0]
        age = run["now"] - packets["time"][packets["user"] >= 0]
        np.add.at(overdue[index], owner, age > users["deadline"][index, owner])
    return overdue


def count_ends(runs: Runs, counts: Mapping[str, Records], slots: int) -> dict[str, Records]:
    """Return END_COUNTS as [run, U] and the others as [run, C], given what `slots` counted."""
    sim, users = runs.sim, runs.sim.users
    now, everyone = sim.run["now"][:, None], np.arange(users.shape[1])
    heads = np.take_along_axis(sim.packets, users["head"].clip(0), axis=1)
    links = sim.links[everyone, users["serving_link"]]

    def by_cell(values: Floats) -> Floats:
        pairs = zip(links["cell"].clip(0), values, strict=True)
        return np.array([np.bincount(*pair, sim.cells.shape[1]) for pair in pairs])

    # Bits left behind cost what their link takes, and bits found earn back only the least that
    # they can have cost. No cell is charged for more than sending all the time.
    added = counts["queued_bits"]
    charge = by_cell(added * np.where(added > 0, links["bit_cost"], least_bit_costs(runs.initial)))
    flat_out = sim.points["power"].max(axis=1)[sim.cells["radio"]] * slots
    has_queue = users["queued"] > 0
    return {
        "overdue": _overdue(sim),
        "unfinished": users["queued"].copy(),
        "unfinished_throughput": has_queue
        * (heads["bits"] - heads["left"])
        / np.maximum(now - heads["time"], 1),
        "is_stuck": (has_queue & (now - users["backlog_since"] >= slots / 2)).astype(int),
        "backlog_energy": np.minimum(charge, (flat_out - counts["energy"].sum(axis=2)).clip(0)),
        "offered_bits": by_cell(counts["arrived_bits"] - counts["dropped_bits"]),
        "carried_bits": by_cell(counts["sent_bits"]),
    }


def find_overloads(
    initial: InitialState, totals: Mapping[str, Records], serving: Records, slots: int, runs: int
) -> Flags:
    """Return [C] whether a cell's queues grow without end, from the sums over `runs` replications.

    They do if its traffic needs more than all of its time. They also do if a user's queue never
    emptied in the second half of most replications, and grew by more than chance explains.
    """
    cells = initial.sim.cells
    sent_time = totals["sending"].sum(axis=1)
    needs_more = sent_time * totals["offered_bits"] > (1 + 1e-6) * slots * totals["carried_bits"]
    # A cell that has sent for a small part of a short run shows nothing about its capacity.
    is_overloaded = needs_more & (sent_time > slots / 2) & (cells["per_link"] == 0)
    grown = totals["queued"]
    is_growing = (2 * totals["is_stuck"] >= runs) & (
        grown > 1 + np.sqrt(totals["delivered"].clip(0))
    )
    is_overloaded[serving[is_growing]] = True
    return is_overloaded
