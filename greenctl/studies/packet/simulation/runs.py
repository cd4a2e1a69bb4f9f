"""A batch of runs of one network: their memory, their seeds and their clocks."""

from collections.abc import Callable

import numpy as np

from greenctl.studies.packet.kernel.state import NEEDS_ROOM, Records, Sim
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS, GuardMargins
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.streams import Split, stream_keys, traffic_sources

POINT_STRETCH = 1.5
"""A cell that sends slowly must allow for the users and the interference that are yet to come."""

_OWN_FIELDS = Sim._fields[Sim._fields.index("run") :]
_FIXED_FIELDS = ("packets", "sinrs", "quotes", "options", "lists")


class Runs:
    """`count` independent runs on the traffic of one split. `restart` begins each."""

    def __init__(self, initial: InitialState, seed: int, split: Split, count: int = 1) -> None:
        self.initial, self.seed, self.split, self.count = initial, seed, split, count
        sources, traces = traffic_sources(initial.network, split)
        own = {name: np.stack([getattr(initial.sim, name)] * count) for name in _OWN_FIELDS}
        self.sim = initial.sim._replace(sources=sources, traces=traces, **own)
        self._margins: GuardMargins | None = None

    def twin(self) -> "Runs":
        """Return a batch like this one, with memory of its own."""
        return Runs(self.initial, self.seed, self.split, self.count)

    def restart(
        self, index: int, replication: int, mode: int, margins: GuardMargins = GUARD_SETTINGS[0]
    ) -> None:
        """Put a run at slot 0 of a replication. The runs of a batch share the last margins."""
        if margins != self._margins:
            self._margins = margins
            self.sim = self.sim._replace(links=self.initial.guarded_links(margins))
        for name in _OWN_FIELDS:
            if name not in _FIXED_FIELDS:
                _as_bytes(getattr(self.sim, name)[index : index + 1])[:] = _as_bytes(
                    getattr(self.initial.sim, name)
                )
        run, users = self.sim.run[index], self.sim.users[index]
        keys = stream_keys(self.seed, self.split, replication, 2 + len(users))
        run["fading_key"], run["policy_key"], users["key"] = keys[0], keys[1], keys[2:]
        run["mode"], run["margin"] = mode, margins.margin
        run["stretch"] = POINT_STRETCH * margins.stretch
        self._place_in_traces(users)

    def _place_in_traces(self, users: Records) -> None:
        for kind, source in enumerate(self.sim.sources):
            if source["trace_span"]:
                replaying = users["type"] == kind
                offset = users["key"][replaying] * 2.0**-64 * source["trace_span"]
                times = self.sim.traces["time"][source["trace_first"] : source["trace_end"]]
                position = source["trace_first"] + np.searchsorted(times, offset)
                users["trace_start"][replaying] = -offset
                users["trace_position"][replaying] = position

    def run_to(self, stop: int, advance: Callable[[Sim, int], int]) -> None:
        """Call a kernel entry on each run, and again whenever it needs room for more packets."""
        self.sim.run["stop"] = stop
        for index in range(self.count):
            while advance(self.sim, index) == NEEDS_ROOM:
                self.make_room()

    def make_room(self) -> None:
        packets = self.sim.packets
        self.sim = self.sim._replace(packets=np.hstack([packets, np.zeros_like(packets)]))


def _as_bytes(records: Records) -> Records:
    """Copying records as bytes is many times faster than field by field."""
    return records.reshape(-1).view(np.uint8)
