"""The packet study's model in plain Python: every cell and user, in every slot, in seconds."""

import math
from collections import deque

MASK = 2**64 - 1
TICK = 1e-11


def splitmix(key, counter):
    bits = (key + (counter + 1) * 0x9E3779B97F4A7C15) & MASK
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & MASK
    return bits ^ bits >> 31


def exponential(key, counter):
    return -math.log(((splitmix(key, counter) >> 32) + 0.5) / 2**32)


class Cell:
    def __init__(self, radio):
        self.radio, self.point = radio, radio.zooms[0]
        self.moves = {(move.source, move.destination): move for move in radio.moves}
        self.level, self.move, self.move_left, self.hold_left = 0, None, 0.0, 0.0
        self.energy_j = self.silent_until_s = self.ssb_left = 0.0
        self.awake_by_s = math.inf
        self.next_ssb_s = 0.0 if radio.ssb else math.inf

    def next_move(self, level, target):
        step = level + (1 if target > level else -1)
        for destination in (target, step, 0):
            if (level, destination) in self.moves:
                return self.moves[level, destination]
        raise AssertionError("no allowed move")

    def way_s(self, level, target):
        """Return the time from leaving a level until the target may be left."""
        time_s = 0.0
        while level != target:
            move = self.next_move(level, target)
            level = move.destination
            time_s += move.time_s + self.radio.hold_s[level]
        return time_s

    def goal(self, target, gap_s):
        """Return the level nearest to the target from which the cell is back for its window."""
        nearer = range(target, self.level, -1) if target > self.level else [target]
        for goal in nearer:
            there_s = self.way_s(self.level, goal)
            if goal == 0 or there_s + self.way_s(goal, 0) < gap_s + (TICK if there_s else -TICK):
                return goal
        return self.level

    def set_point(self, point, now_s):
        if point.antenna_share != self.point.antenna_share:
            self.silent_until_s = now_s + self.radio.antenna_switch_s
        self.point = point

    def follow_dtx(self, now_s, offset_s):
        """Return whether an on-duration is open. If not, be silent and then awake for the next."""
        dtx = self.radio.dtx
        since_s = (now_s - offset_s + TICK) % dtx.period_s - TICK
        is_open = since_s < dtx.length_s - TICK
        self.awake_by_s = math.inf if is_open else now_s - since_s + dtx.period_s
        self.silent_until_s = 0.0 if is_open else self.awake_by_s
        return is_open

    @property
    def idle_w(self):
        return self.radio.level_w[0] if self.radio.can_idle else self.point.active_w

    def pass_slot(self, target, now_s, slot_s):
        """Spend the slot up to the moment from which the cell can send. Return the time left."""
        left = slot_s
        while left > TICK:
            at_s = now_s + slot_s - left
            gap_s, time, power_w = min(self.next_ssb_s, self.awake_by_s) - at_s, 0.0, 0.0
            resting_w = self.radio.level_w[self.level] if self.level else self.idle_w
            if self.move:
                time = min(self.move_left, left)
                power_w = self.move.energy_j / self.move.time_s if time else 0
                self.move_left -= time
                if self.move_left <= 1e-15:
                    self.move, self.hold_left = None, self.radio.hold_s[self.level]
            elif self.ssb_left > 1e-15:
                time, power_w = min(self.ssb_left, left), self.radio.ssb.power_w
                self.ssb_left -= time
            elif self.hold_left > 1e-15:
                time, power_w = min(self.hold_left, left), resting_w
                self.hold_left -= time
            elif self.level == 0 and self.next_ssb_s - at_s < TICK:
                self.ssb_left = self.radio.ssb.length_s
                self.next_ssb_s += self.radio.ssb.period_s
            elif target == self.level == 0:
                if self.silent_until_s - at_s < TICK:
                    return left
                time, power_w = min(self.silent_until_s - at_s, left), resting_w
            else:
                goal, spare_s = self.goal(target, gap_s), gap_s - self.way_s(self.level, 0)
                if goal == self.level and spare_s > TICK:
                    time, power_w = min(spare_s, left), resting_w
                else:
                    self.move = self.next_move(self.level, 0 if goal == self.level else goal)
                    self.level, self.move_left = self.move.destination, self.move.time_s
            self.energy_j += power_w * time
            left -= time
        return 0.0


class User:
    def __init__(self, kind, key):
        self.kind, self.key, self.draws = kind, key, 0
        self.queue, self.delays = deque(), []
        self.link, self.resumes_s, self.handovers = 0, 0.0, 0
        self.next_s = self.gap_s()

    def gap_s(self):
        self.draws += 1
        return self.kind.mean_gap_s * exponential(self.key, self.draws - 1)

    def receive_before(self, time_s):
        while self.next_s < time_s:
            self.queue.append([self.next_s, self.kind.size_bits])
            self.next_s += self.gap_s()


class Reference:
    def __init__(self, network, fading_key, user_keys):
        self.network, self.fading_key, self.slot = network, fading_key, 0
        self.cells = [Cell(network.radios[radio]) for radio in network.cells.radio]
        kinds = [network.user_types[kind] for kind in network.users.type]
        self.users = [User(kind, key) for kind, key in zip(kinds, user_keys, strict=True)]

    def fade(self, user, cell):
        if not self.network.rate.rayleigh:
            return 1
        return exponential(splitmix(self.fading_key, user * len(self.cells) + int(cell)), self.slot)

    def rate(self, user, link, senders):
        links, model = self.network.links, self.network.rate
        cell = links.cell[user, link]
        others = zip(links.interferer[user, link], links.interferer_snr[user, link], strict=True)
        noise = 1 + sum(
            snr * self.cells[other].point.tx_ratio * self.fade(user, other)
            for other, snr in others
            if other in senders
        )
        point = self.cells[cell].point
        sinr = links.snr[user, link] * point.signal_ratio * self.fade(user, cell) / noise
        efficiency = min(model.attenuation * math.log2(1 + sinr), model.max_efficiency)
        scale_hz = self.network.cells.rate_scale_hz[cell] * point.bandwidth_share
        return scale_hz * efficiency * (sinr >= model.min_sinr)

    def send(self, rates, window_s, per_link):
        """Go from one finished packet to the next, and return the time spent sending."""
        end_s, left = (self.slot + 1) * self.network.slot_s, window_s
        while left > 0 and (waiting := [user for user in rates if self.users[user].queue]):
            speeds = {user: rates[user] / (1 if per_link else len(waiting)) for user in waiting}
            needs = [
                self.users[user].queue[0][1] / speeds[user] for user in waiting if speeds[user]
            ]
            time = min([*needs, left])
            left -= time
            for user in waiting:
                packet = self.users[user].queue[0]
                packet[1] -= time * speeds[user]
                if packet[1] < 1e-6:
                    self.users[user].delays.append(end_s - left - packet[0])
                    self.users[user].queue.popleft()
        return window_s - left

    def follow_rule(self, depths, follows_dtx):
        """Step under wake-on-arrival or cell DTX, at the least zoom that covers those who wait."""
        network, targets, points = self.network, [], []
        for number, (cell, depth) in enumerate(zip(self.cells, depths, strict=True)):
            own = [n for n in range(len(self.users)) if network.links.cell[n, 0] == number]
            zooms = [network.links.min_zoom[n, 0] for n in own if self.users[n].queue]
            now_s, offset_s = self.slot * network.slot_s, network.cells.dtx_offset_s[number]
            is_awake = cell.follow_dtx(now_s, offset_s) if follows_dtx else bool(zooms)
            targets.append(0 if is_awake else depth)
            points.append(cell.radio.full_point(max(zooms, default=0)))
        self.step(targets, points, [0] * len(self.users))

    def step(self, targets, points, serving):
        links, slot_s = self.network.links, self.network.slot_s
        now_s, windows, served = self.slot * slot_s, [], {}
        for cell, target, point in zip(self.cells, targets, points, strict=True):
            cell.set_point(cell.radio.points[point], now_s)
            windows.append(cell.pass_slot(target, now_s, slot_s))
        for number, (user, link) in enumerate(zip(self.users, serving, strict=True)):
            if link != user.link:
                user.link, user.resumes_s = link, now_s + self.network.handover_s
                user.handovers += 1
            cell = links.cell[number, link]
            is_covered = links.min_zoom[number, link] <= self.cells[cell].point.zoom
            if user.queue and windows[cell] and is_covered and user.resumes_s < now_s + TICK:
                served.setdefault(cell, []).append(number)
        for number, cell in enumerate(self.cells):
            rates = {
                user: self.rate(user, serving[user], served) for user in served.get(number, [])
            }
            active_s = self.send(rates, windows[number], self.network.cells.per_link[number])
            idle_s = windows[number] - active_s
            cell.energy_j += active_s * cell.point.active_w + idle_s * cell.idle_w
        self.slot += 1
        for user in self.users:
            user.receive_before(self.slot * slot_s)
