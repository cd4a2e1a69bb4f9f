"""Batches of decisions on training traffic, with the prices in the reward kept in step."""

import math
from collections.abc import Sequence

import numpy as np

from greenctl.studies.packet.kernel.learned import run_network
from greenctl.studies.packet.kernel.rewards import RolloutBuffer
from greenctl.studies.packet.kernel.scoring import Scorer
from greenctl.studies.packet.kernel.state import Records
from greenctl.studies.packet.policies.learned import begin_choices, new_rollout_buffer
from greenctl.studies.packet.policies.rules import Rule
from greenctl.studies.packet.policies.validator import Task
from greenctl.studies.packet.simulation.run_length import affordable_slots
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split

LEAST_ROWS = 32_768
ROWS_PER_CELL = 200
FIRST_BATCH_DIVISOR = 16
"""The first lessons are coarse and need few rows, so batches start small and grow."""
CALIBRATION_EPSILON = 0.1
REPLICATION_BATCHES = 4
STRETCH_HORIZONS, STRETCH_PACKETS, MOST_STRETCHES = 20, 2000, 500
SSBS_PER_ROW = 100
OLD_SLOTS = 1e9
"""Beyond this, times within a slot lose precision."""
JAM = 3
"""A run is jammed when it holds this many times the packets that arrive within their deadlines."""
LATE_TARGET_SHARE = 0.6
LATE_COST_RANGE = (0.05, 100.0)
"""In units of the energy that one packet can cost."""
MEMORY = 0.95
"""The weight that a user's typical cost and throughput keep from one batch to the next."""
PRICE_RANGE = 8
INTEGRAL_GAIN, PROPORTIONAL_GAIN = 0.5, 2.0
"""Throughput that is 1% short raises the price by 2% at once, and by 0.5% more with each batch."""
THROUGHPUT_MEMORY = 0.7

_USER_SUMS = ("delivered", "throughput_sum", "sent_bits", "send_cost", "late")


class Player:
    """Plays a network on one task's training traffic."""

    def __init__(self, task: Task, rule: Rule, attainable: float, reward_weight: float) -> None:
        sim, self.late_limit = task.initial.sim, task.limits.late_share
        self.rule, self.reward_weight, self.slots = rule, reward_weight, 0
        self._late_target = attainable * (LATE_TARGET_SHARE if attainable <= self.late_limit else 1)
        self._runs = Runs(task.initial, task.seed, Split.TRAINING)
        self._replications = self._rows_left = 0
        self._packet_rate = max(sim.users["rate"].sum(), 1e-12)
        awake_slot = sim.points["power"][sim.cells["radio"], sim.cells["point"]]
        self._packet_cost = float((sim.cells["wake_cost"] + awake_slot).mean())
        self._late_cost = 2.0
        self._base_cost = np.zeros(len(sim.cells))
        # Each user starts as if it had had one file at its link's rate.
        link = sim.links[np.arange(len(sim.users)), rule.serving_link]
        bits = sim.sources["bits"][sim.users["type"]]
        upt = bits / (0.5 + bits / link["mean_rate"])
        self._first = np.array([np.ones(len(bits)), upt, bits, bits * sim.users["nominal_cost"]])
        self._seen = np.zeros_like(self._first)
        self._first_price, self._throughput_target = rule.settings.price, 0.0
        self._recent_throughput, self._price_shift = np.zeros(2), 0.0

    def hold_throughput(self, factor: float) -> None:
        """From now on, steer the price toward `factor` times the throughput of the last batches."""
        got, nominal = self._recent_throughput
        self._throughput_target = factor * got / nominal if nominal else 0.0

    def play(self, scorer: Scorer, buffer: RolloutBuffer, softmax: bool, epsilon: float) -> None:
        """Fill the buffer, going on to a new replication when one has grown old or jammed."""
        runs, cursor = self._runs, buffer.cursor[0]
        cursor["rows"] = cursor["options"] = 0
        buffer.accounts["row"] = -1
        longest = affordable_slots(runs.initial, SSBS_PER_ROW * len(buffer.rows))
        stretch = STRETCH_HORIZONS * cursor["horizon"] + STRETCH_PACKETS / self._packet_rate
        stretch = math.ceil(min(stretch, longest, OLD_SLOTS))
        slots, cell_costs = 0, np.zeros(len(self._base_cost))
        user_sums = np.zeros((len(_USER_SUMS), runs.sim.users.size))
        for _ in range(MOST_STRETCHES):
            if self._is_over(stretch):
                begin_choices(runs, 0, self._replications, self.rule, self.late_limit, True)
                self._replications += 1
                self._rows_left = REPLICATION_BATCHES * max(len(buffer.rows), LEAST_ROWS)
                buffer.accounts["row"] = -1
            self._set_costs()
            now, cells_before, users_before = self._totals()
            cursor["next_tick"] = now + 1
            runs.run_to(
                now + stretch,
                lambda sim, index: run_network(sim, index, scorer, buffer, softmax, epsilon),
            )
            later, cells_after, users_after = self._totals()
            slots += later - now
            cell_costs += cells_after - cells_before
            user_sums += users_after - users_before
            if cursor["rows"] == len(buffer.rows) or slots >= longest:
                break
        self.slots += slots
        self._rows_left -= len(buffer.rows)
        self._base_cost = cell_costs / max(slots, 1)
        self._seen = MEMORY * self._seen + user_sums[:-1]
        self._reprice_lateness(user_sums[-1].sum() / max(user_sums[0].sum(), 1))
        # Against the links' rates, so that it does not matter whose files happened to arrive.
        self._reprice_throughput(user_sums[1].sum(), user_sums[0] @ self._first[1])

    def _set_costs(self) -> None:
        sim = self._runs.sim
        files, throughput, bits, cost = self._first + self._seen
        sim.run["learns"], sim.run["late_cost"] = True, self._late_cost * self._packet_cost
        sim.run["reward_price"] = self.reward_weight * sim.run["price"]
        sim.cells["base_cost"], sim.users["typical_rate"] = self._base_cost, throughput / files
        is_pinned = sim.run["pins_users"][0]
        sim.users["typical_cost"] = cost / bits if is_pinned else sim.users["nominal_cost"]

    def _is_over(self, stretch: int) -> bool:
        sim = self._runs.sim
        on_time = (sim.users["rate"] * sim.users["deadline"]).sum() + sim.users.size
        is_jammed = sim.run["now"][0] >= stretch and sim.users["queued"].sum() > JAM * on_time
        return bool(is_jammed or self._rows_left <= 0 or sim.run["now"][0] >= OLD_SLOTS)

    def _totals(self) -> tuple[int, Records, Records]:
        """Return the slot, each cell's cost, and [_USER_SUMS, U]."""
        run, cells, users = self._runs.sim.run, self._runs.sim.cells[0], self._runs.sim.users[0]
        sums = np.array([users[name] for name in _USER_SUMS])
        return int(run["now"][0]), cells["energy"] + cells["cost_offset"], sums

    def _reprice_throughput(self, got: float, nominal: float) -> None:
        """Steer the price to where throughput meets its target (Stooke et al., 2020)."""
        self._recent_throughput = THROUGHPUT_MEMORY * self._recent_throughput + (got, nominal)
        if not (self._throughput_target and nominal):
            return
        kept = self._recent_throughput[0] / self._recent_throughput[1]
        shortfall = float(np.clip(1 - kept / self._throughput_target, -0.1, 0.1))
        most = math.log(PRICE_RANGE)
        self._price_shift = min(max(self._price_shift + INTEGRAL_GAIN * shortfall, -most), most)
        factor = math.exp(self._price_shift + PROPORTIONAL_GAIN * shortfall)
        self.rule = self.rule.with_settings(price=factor * self._first_price)
        self._rows_left = 0

    def _reprice_lateness(self, late_share: float) -> None:
        """Move the penalty toward the one at which lateness meets its target (dual ascent)."""
        excess = np.clip(late_share / max(self._late_target, 1e-9) - 1, -1, 1)
        self._late_cost = float(np.clip(self._late_cost * math.exp(0.1 * excess), *LATE_COST_RANGE))


class Experience:
    """Gathers batches from its players in turn."""

    def __init__(
        self, tasks: Sequence[Task], players: Sequence[Player], horizon: float, width: int
    ) -> None:
        sims = [task.initial.sim for task in tasks]
        self.players, self.has_choices = players, True
        self.steps = self.spent_steps = self._batches = 0
        self._buffer = new_rollout_buffer(
            max(LEAST_ROWS, ROWS_PER_CELL * len(sims[0].cells)),
            max(len(sim.options) for sim in sims),
            len(sims[0].neighbourhoods),
            width,
        )
        self._buffer.cursor["horizon"] = horizon
        self._reward_scale = 1.0

    @property
    def slots(self) -> int:
        return sum(player.slots for player in self.players)

    def calibrate(self, scorer: Scorer) -> Records:
        """Measure the cells' mean costs and the size of the rewards. Return the features seen."""
        rewards, features = [], []
        for player in self.players:
            # The first two batches only settle the means that the rewards are taken against.
            for _ in range(3):
                rows, seen = self._play(player, scorer, False, CALIBRATION_EPSILON)
            rewards.append(rows["reward"][rows["is_complete"] > 0])
            features.append(seen.copy())
        earned = np.concatenate(rewards)
        self.has_choices = len(earned) > 1
        self._reward_scale = max(2 * float(earned.std()), 1e-9) if self.has_choices else 1
        return np.concatenate(features)

    def gather(
        self, scorer: Scorer, softmax: bool = False, epsilon: float = 0.0
    ) -> tuple[Records, Records]:
        """Return the rows and features of the next batch. They are overwritten by the one after."""
        player = self.players[self._batches % len(self.players)]
        rows, features = self._play(player, scorer, softmax, epsilon)
        rows["reward"] /= self._reward_scale
        self.steps += len(rows)
        # A batch that found few choices uses up its full size, so that training always ends.
        self.spent_steps += self._batch_size
        self._batches += 1
        return rows, features

    @property
    def _batch_size(self) -> int:
        most = len(self._buffer.rows)
        return min(max(self.spent_steps // 4, most // FIRST_BATCH_DIVISOR), most)

    def _play(
        self, player: Player, scorer: Scorer, softmax: bool, epsilon: float
    ) -> tuple[Records, Records]:
        buffer = self._buffer._replace(rows=self._buffer.rows[: self._batch_size])
        player.play(scorer, buffer, softmax, epsilon)
        cursor = buffer.cursor[0]
        return buffer.rows[: cursor["rows"]], buffer.features[: cursor["options"]]
