"""What a policy's replications counted, and the figures that follow from the counts."""

from dataclasses import dataclass

import numpy as np

from greenctl.support.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class RunLength:
    """How much to simulate."""

    slots: int
    warmup: int
    replications: int = 1


@dataclass(frozen=True)
class Measurement:
    """Counts after the warm-up, in slots and watt-slots, summed over the replications.

    A group is all users, and then each UE type. A file is a packet that was delivered, dropped or
    still queued at the end; its throughput is the bits that it got over the time that it had.
    """

    slots: int
    replication_w: Floats
    """[replication] the whole network's mean power."""
    replication_late: Floats
    """[replication, group] packets."""
    replication_files: Floats
    """[replication, group]."""
    replication_throughput: Floats
    """[replication, group] the sum over those files, in bits a slot."""
    part_files: Floats
    """[part, U], where a part is a replication or, if there are many, several of them."""
    part_throughput: Floats
    """[part, U]."""
    group_packets: Floats
    """[group] the packets whose fate is known."""
    state_time: Floats
    """[C, state]: moving, in an SSB, at each level, and then sending at each operating point."""
    state_energy: Floats
    """[C, state]."""
    backlog_energy: Floats
    """[C] the charge for the bits that were left queued, less that for those found queued."""
    utilization: Floats
    """[C] the share of the downlink's time and bandwidth that carried data."""
    is_overloaded: Flags
    """[C] whether the queues grow without end."""
    surface_w: Floats
    """[S]."""
    users: dict[str, Floats]
    """[U] by the names in USER_COUNTS and END_COUNTS."""
    cells: dict[str, Floats]
    """[C] by the names in CELL_COUNTS."""
    delays: Ints
    """[UE type, bin]."""

    @property
    def power_w(self) -> float:
        return float(self.replication_w.mean())

    @property
    def cell_w(self) -> Floats:
        return (self.state_energy.sum(axis=1) + self.backlog_energy) / self.slots

    @property
    def offered_bits(self) -> Floats:
        """[U] the bits that arrived and were not dropped."""
        return self.users["arrived_bits"] - self.users["dropped_bits"]

    @property
    def late(self) -> Floats:
        """[U] packets finished late, dropped, or past their deadline at the end."""
        return self.users["late"] + self.users["dropped"] + self.users["overdue"]

    @property
    def packets(self) -> Floats:
        """[U] the packets whose fate is known."""
        return self.users["delivered"] + self.users["dropped"] + self.users["overdue"]

    @property
    def late_shares(self) -> Floats:
        """[group]."""
        return self.replication_late.sum(axis=0) / np.maximum(self.group_packets, 1)

    @property
    def late_share(self) -> float:
        return float(self.late_shares[0])

    @property
    def late_share_bounds(self) -> Floats:
        """[group] the share of late packets plus two standard errors; they come in bursts."""
        late, total = self.replication_late, self.replication_late.sum(axis=0)
        variance = np.maximum(total, len(late) * late.var(axis=0, ddof=1) if len(late) > 1 else 0)
        return (total + 2 * np.sqrt(variance)) / np.maximum(self.group_packets, 1)
