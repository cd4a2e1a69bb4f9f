"""The packet study's model in plain Python: every cell and user, in every slot, in seconds."""

import math
from collections import deque

MASK = 2**64 - 1


def splitmix(key, counter):
    bits = (key + (counter + 1) * 0x9E3779B97F4A7C15) & MASK
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & MASK
    return bits ^ bits >> 31


def exponential(key, counter):
    return -math.log(((splitmix(key, counter) >> 32) + 0.5) / 2**32)


class Cell:
    def __init__(self, radio):
        self.radio = radio
        self.moves = {(move.source, move.destination): move for move in radio.moves}
        self.level, self.move, self.move_left, self.hold_left = 0, None, 0.0, 0.0
        self.energy_j = 0.0

    def next_move(self, target):
        step = self.level + (1 if target > self.level else -1)
        for destination in (target, step, 0):
            if (self.level, destination) in self.moves:
                return self.moves[self.level, destination]
        raise AssertionError("no allowed move")

    def pass_slot(self, target, slot_s):
        """Spend the slot up to the moment of being awake for good, and return the time left."""
        left = slot_s
        while left > 1e-12:
            if self.move:
                time = min(self.move_left, left)
                self.energy_j += self.move.energy_j * time / self.move.time_s if time else 0
                self.move_left -= time
                if self.move_left <= 1e-15:
                    self.move, self.hold_left = None, self.radio.hold_s[self.level]
            elif target == self.level == 0:
                return left
            elif target == self.level or self.hold_left > 1e-15:
                time = left if target == self.level else min(self.hold_left, left)
                self.energy_j += self.radio.level_w[self.level] * time
                self.hold_left -= time
            else:
                self.move, time = self.next_move(target), 0
                self.level, self.move_left = self.move.destination, self.move.time_s
            left -= time
        return 0.0


class User:
    def __init__(self, kind, key):
        self.kind, self.key, self.draws = kind, key, 0
        self.queue, self.delays = deque(), []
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

    def rate(self, user, link, zooms, senders):
        links, model = self.network.links, self.network.rate
        cell = links.cell[user, link]

        def received(other, snr):
            return (
                snr * self.cells[other].radio.zooms[zooms[other]].tx_ratio * self.fade(user, other)
            )

        others = zip(links.interferer[user, link], links.interferer_snr[user, link], strict=True)
        noise = 1 + sum(received(other, snr) for other, snr in others if other in senders)
        sinr = received(cell, links.snr[user, link]) / noise
        efficiency = min(model.attenuation * math.log2(1 + sinr), model.max_efficiency)
        return self.network.cells.rate_scale_hz[cell] * efficiency * (sinr >= model.min_sinr)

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

    def step(self, targets, zooms, serving):
        links, slot_s = self.network.links, self.network.slot_s
        windows = [cell.pass_slot(to, slot_s) for cell, to in zip(self.cells, targets, strict=True)]
        served = {}
        for user, link in enumerate(serving):
            cell = links.cell[user, link]
            if (
                self.users[user].queue
                and windows[cell]
                and links.min_zoom[user, link] <= zooms[cell]
            ):
                served.setdefault(cell, []).append(user)
        for number, cell in enumerate(self.cells):
            users = served.get(number, [])
            rates = {user: self.rate(user, serving[user], zooms, served) for user in users}
            active_s = self.send(rates, windows[number], self.network.cells.per_link[number])
            active_w = cell.radio.zooms[zooms[number]].active_w
            idle_w = cell.radio.level_w[0] if cell.radio.can_idle else active_w
            cell.energy_j += active_s * active_w + (windows[number] - active_s) * idle_w
        self.slot += 1
        for user in self.users:
            user.receive_before(self.slot * slot_s)
