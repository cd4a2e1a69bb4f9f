"""Stepping runs in which every cell has an agent: the calls behind the parallel environments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.envs.arguments import StateFunction, step_slots
from greenctl.studies.packet.envs.network_state import NetworkState
from greenctl.studies.packet.kernel.agent_orders import Order
from greenctl.studies.packet.kernel.agent_signals import Ledger, QueueWatch, Signals
from greenctl.studies.packet.kernel.agents import BAD_ACTION, Agents, Schedule, step_agents
from greenctl.studies.packet.kernel.state import BY_CHOICE, NEEDS_ROOM, NEVER, Records
from greenctl.studies.packet.network.packet_network import CompiledRadio
from greenctl.studies.packet.policies.rules import wake_on_arrival
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.support.arrays import Ints
from greenctl.support.problems import InputError
from greenctl.support.wording import quoted

ACTION_PARTS = ("sleep", "point", "hold")
_NO_ACTIONS = np.zeros((0, 0, len(ACTION_PARTS)), np.int64)
_AN_ACTION = "three whole numbers: the sleep level, the operating point, and 1 to hold or 0"


@dataclass(frozen=True)
class AgentSettings:
    """What an environment shares with the evaluation of a policy that was written for it."""

    decision_ms: float | None
    guard: bool
    observation: StateFunction | None


def point_order(radio: CompiledRadio) -> list[int]:
    """Return the points by growing coverage, and in each zoom level from the full one down."""
    ranks = [(point.zoom, not point.is_full, -point.active_w) for point in radio.points]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


def _point_table(initial: InitialState) -> Ints:
    table = np.zeros(initial.sim.points.shape, np.int64)
    for row, radio in zip(table, initial.network.radios, strict=True):
        row[: len(radio.points)] = point_order(radio)
    return table


def _queue_watches(runs: Runs) -> Records:
    sim = runs.initial.sim
    watches, links = np.zeros(len(sim.users), QueueWatch), sim.links[:, 0]
    bits = sim.sources["bits"][sim.users["type"]]
    watches["cell"], watches["offered"] = links["cell"], bits * sim.users["rate"]
    # A packet waits half a slot for the next boundary.
    watches["ideal_throughput"] = bits / (0.5 + bits / links["mean_rate"])
    return watches


class AgentSteps:
    """Holds a batch of runs at their present decision. Users stay on `no-sleep`'s cells."""

    def __init__(self, runs: Runs, settings: AgentSettings) -> None:
        self.runs, self.settings = runs, settings
        initial, slot_s = runs.initial, runs.initial.network.slot_s
        self.step_slots = step_slots(settings.decision_ms, slot_s)
        self._rule, self._watches = wake_on_arrival(initial), _queue_watches(runs)
        self._schedule = (self.step_slots, 0, -1, bool(settings.guard), slot_s)
        cells = len(initial.sim.cells)
        self.action_shape = (runs.count, cells, len(ACTION_PARTS))
        self._agents = Agents(
            points=_point_table(initial),
            schedules=np.zeros(runs.count, Schedule),
            orders=np.zeros((runs.count, cells), Order),
            watches=np.zeros((runs.count, len(self._watches)), QueueWatch),
            ledgers=np.zeros((runs.count, 2, cells), Ledger),
            signals=np.zeros((runs.count, cells), Signals),
        )
        self._view()

    def _view(self) -> None:
        agents = self._agents
        self.signals = agents.signals.view(np.float32).reshape(*agents.signals.shape, -1)
        self.totals, self.next_decision = agents.ledgers[:, 0], agents.schedules["next_decision"]
        self.state = NetworkState(self.runs, self.signals, self.step_slots)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy's views must look into the copy's own arrays."""
        vars(self).update(state)
        self._view()

    def begin(self, index: int, replication: int) -> None:
        """Restart one run. A `step` with no actions then brings it to its first decision."""
        self._rule.begin(self.runs, index, replication, BY_CHOICE)
        run, agents = self.runs.sim.run[index], self._agents
        run["pins_users"], run["review_slots"] = True, 0
        agents.schedules[index], agents.watches[index] = self._schedule, self._watches
        agents.orders[index] = agents.ledgers[index] = 0

    def step(self, actions: Any = None, stop: int = NEVER) -> None:
        """Take [run, cell, part] actions, if any, and run to the next decision or to `stop`."""
        taken = _NO_ACTIONS if actions is None else self._as_array(actions)
        status = step_agents(self.runs.sim, self._agents, taken, stop)
        if status == BAD_ACTION:
            raise self._out_of_range(taken)
        while status == NEEDS_ROOM:
            self.runs.make_room()
            status = step_agents(self.runs.sim, self._agents, _NO_ACTIONS, stop)

    def _as_array(self, actions: Any) -> Ints:
        try:
            array = np.asarray(actions)
        except ValueError:
            raise InputError(f"each cell's action must be {_AN_ACTION}") from None
        if array.shape != self.action_shape or array.dtype.kind not in "iub":
            raise InputError(
                f"each cell's action must be {_AN_ACTION}; for all runs and cells that is the "
                f"shape {self.action_shape}, but these are {array.dtype} of shape {array.shape}"
            )
        return np.array(array, np.int64, order="C")

    def _out_of_range(self, actions: Ints) -> InputError:
        sim = self.runs.sim
        counts = (sim.levels.shape[1], sim.points.shape[1], 2)
        run, cell, part = np.argwhere((actions < -1) | (actions >= counts))[0]
        return InputError(
            f"the action of {quoted(self.runs.initial.network.cells.names[cell])} has "
            f"{actions[run, cell, part]} for `{ACTION_PARTS[part]}`, "
            f"which goes from 0 to {counts[part] - 1}"
        )

    def observe(self) -> NDArray[np.float32]:
        """Return [run, cell, ...] in a new array."""
        if self.settings.observation is None:
            return self.signals.copy()
        seen = np.array(self.settings.observation(self.state), np.float32)
        if seen.shape[:2] != self.action_shape[:2]:
            raise InputError(
                f"the `observation` function returned the shape {seen.shape}, which must "
                f"begin with the runs and the cells: {self.action_shape[:2]}"
            )
        return seen if seen.ndim > 2 else seen[..., None]


def in_order(actions: Mapping[str, Any], names: Sequence[str]) -> list[list[Any]]:
    """Return one run's actions, which are keyed by cell, as [1, cell, part]."""
    if not isinstance(actions, Mapping):
        raise InputError("the actions must be a dictionary with an action for each cell's name")
    try:
        return [[actions[name] for name in names]]
    except KeyError as error:
        raise InputError(f"the actions hold none for {quoted(error.args[0])}") from None
