"""Batches of decisions on training traffic, with the price of a late packet kept in step."""

import math

import numpy as np

from greenctl.studies.packet.kernel.learned import run_network
from greenctl.studies.packet.kernel.scoring import Weights
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.policies.learned import begin_choices, new_rollout_buffer
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.run_length import affordable_slots
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split

LEAST_ROWS = 32_768
ROWS_PER_CELL = 500
FIRST_BATCH_DIVISOR = 16
"""The first lessons are coarse and need few rows, so batches start small and grow."""
REPLICATION_BATCHES = 4
STRETCH_HORIZONS, STRETCH_PACKETS, MOST_STRETCHES = 20, 2000, 500
SSBS_PER_ROW = 100
OLD_SLOTS = 1e9
"""Beyond this, times within a slot lose precision."""
JAM = 3
"""A run is jammed when it holds this many times the packets that arrive within their deadlines."""
HORIZON_DEADLINES = 5
LATE_TARGET_SHARE = 0.6
LATE_COST_RANGE = (0.05, 100.0)
"""In units of the energy that one packet can cost."""


def _horizon(initial: InitialState) -> float:
    """Return the slots over which a cost is discounted by e: enough for a sleep to repay."""
    cells, levels = initial.sim.cells, initial.sim.levels
    in_reach = levels["wake"] < initial.sim.users["deadline"].max(initial=0)
    repays = levels["break_even"][in_reach].max(initial=0)
    deadlines = cells["deadline"][cells["covered_rate"] > 0]
    return max(HORIZON_DEADLINES * float(np.median(deadlines)) if len(deadlines) else 0, repays, 4)


class Experience:
    """Plays a network on training traffic."""

    def __init__(
        self,
        initial: InitialState,
        seed: int,
        late_limit: float,
        margins: GuardMargins,
        attainable: float,
    ) -> None:
        sim = initial.sim
        self.steps = self.spent_steps = self.slots = self._replications = self._restart_steps = 0
        self.has_choices = True
        self._margins = margins
        self._late_limit = late_limit
        self._late_target = attainable * (LATE_TARGET_SHARE if attainable <= late_limit else 1)
        self._runs = Runs(initial, seed, Split.TRAINING)
        self._buffer = new_rollout_buffer(
            self._runs, max(LEAST_ROWS, ROWS_PER_CELL * len(sim.cells))
        )
        self._buffer.cursor["horizon"] = _horizon(initial)
        self._packet_rate = max(sim.users["rate"].sum(), 1e-12)
        awake_slot = sim.zooms["power"][sim.cells["radio"], 0]
        self._packet_cost = float((sim.cells["wake_cost"] + awake_slot).mean())
        self._late_cost = 2.0
        self._base_cost = np.zeros(len(sim.cells))
        self._reward_scale = 0.0

    def gather(
        self, weights: Weights, softmax: bool = False, epsilon: float = 0.0
    ) -> tuple[Records, Records]:
        """Return the rows and features of the next batch. They are overwritten by the one after."""
        if not self._reward_scale:
            # A first batch only measures each cell's mean cost, and a second the rewards' size.
            self._play(weights, softmax, epsilon)
            rewards = self._play(weights, softmax, epsilon)["reward"]
            self._reward_scale = max(2 * float(rewards.std()) if len(rewards) else 0, 1e-9)
        rows = self._play(weights, softmax, epsilon)
        rows["reward"] /= self._reward_scale
        self.has_choices = rows["is_complete"].sum() > 1
        self.steps += len(rows)
        # A batch that found few choices uses up its full size, so that training always ends.
        self.spent_steps += self._batch_rows()
        return rows, self._buffer.features[: self._buffer.cursor["options"][0]]

    def _batch_rows(self) -> int:
        most = len(self._buffer.rows)
        return min(max(self.spent_steps // 4, most // FIRST_BATCH_DIVISOR), most)

    def _play(self, weights: Weights, softmax: bool, epsilon: float) -> Records:
        """Fill the buffer, going on to a new replication when one has grown old or jammed."""
        runs, cursor = self._runs, self._buffer.cursor[0]
        buffer = self._buffer._replace(rows=self._buffer.rows[: self._batch_rows()])
        cursor["rows"] = cursor["options"] = 0
        buffer.accounts["row"] = -1
        longest = affordable_slots(runs.initial, SSBS_PER_ROW * len(buffer.rows))
        stretch = STRETCH_HORIZONS * cursor["horizon"] + STRETCH_PACKETS / self._packet_rate
        stretch = math.ceil(min(stretch, longest, OLD_SLOTS))
        spent = np.zeros(3 + len(self._base_cost))
        for _ in range(MOST_STRETCHES):
            if self._is_over(stretch):
                begin_choices(runs, 0, self._replications, self._margins, self._late_limit)
                self._replications += 1
                self._restart_steps = self.spent_steps + REPLICATION_BATCHES * len(
                    self._buffer.rows
                )
                buffer.accounts["row"] = -1
            runs.sim.run["late_cost"] = self._late_cost * self._packet_cost
            runs.sim.cells["base_cost"] = self._base_cost
            now, before = int(runs.sim.run["now"][0]), self._totals()
            cursor["next_tick"] = now + 1
            runs.run_to(
                now + stretch,
                lambda sim, index: run_network(sim, index, weights, buffer, softmax, epsilon),
            )
            spent += self._totals() - before
            if cursor["rows"] == len(buffer.rows) or spent[0] >= longest:
                break
        slots, late, packets = spent[:3]
        self.slots += int(slots)
        self._base_cost = spent[3:] / max(slots, 1)
        self._reprice(late / max(packets, 1))
        return buffer.rows[: cursor["rows"]]

    def _is_over(self, stretch: int) -> bool:
        sim = self._runs.sim
        on_time = (sim.users["rate"] * sim.users["deadline"]).sum() + sim.users.size
        is_jammed = sim.run["now"][0] >= stretch and sim.users["queued"].sum() > JAM * on_time
        is_old = self.spent_steps >= self._restart_steps or sim.run["now"][0] >= OLD_SLOTS
        return bool(is_jammed or is_old)

    def _totals(self) -> Records:
        """Return the slots, late packets and delivered packets, then each cell's cost."""
        run, cells, users = self._runs.sim.run, self._runs.sim.cells[0], self._runs.sim.users[0]
        counts = [run["now"][0], users["late"].sum(), users["delivered"].sum()]
        return np.concatenate([counts, cells["energy"] + cells["cost_offset"]])

    def _reprice(self, late_share: float) -> None:
        """Move the penalty toward the one at which lateness meets its target (dual ascent)."""
        excess = np.clip(late_share / max(self._late_target, 1e-9) - 1, -1, 1)
        self._late_cost = float(np.clip(self._late_cost * math.exp(0.1 * excess), *LATE_COST_RANGE))
