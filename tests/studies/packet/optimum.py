"""The exact optimum for one cell and one user, by dynamic programming.

Moves take whole slots, and sending takes next to no time, so a state is the cell's level, what is
left of its move, and the age of the oldest packet in slots.
"""

import itertools
import math

import numpy as np

LATE_COST = 1e4


def optimal_power_w(level_w, move_slots, move_j, arrivals_per_slot, oldest_allowed):
    """Levels are entered from awake, at a cost of `move_j` watt-slots in each direction."""
    levels, nobody = range(len(level_w)), -1
    ages = range(nobody, oldest_allowed + 1)
    moving = [
        (0, 0, 0),
        *((to, n, left) for n in levels[1:] for to in (0, n) for left in range(move_slots[n])),
    ]
    states = {state: row for row, state in enumerate(itertools.product(moving, ages))}
    arrival = 1 - math.exp(-arrivals_per_slot)
    cost = np.zeros((len(levels), len(states)))
    follows = np.zeros((len(levels), len(states), len(states)))
    for target, (((level, way, left), age), row) in itertools.product(levels, states.items()):
        sends = not left and level == target == 0
        if not left and level != target:
            way, level = level or target, 0 if level else target
            left = move_slots[way]
        cost[target, row] = move_j[way] / move_slots[way] if left else level_w[level]
        after = (level, way, max(left - 1, 0))
        if age == nobody or sends:
            follows[target, row, states[after, 0]] += arrival
            follows[target, row, states[after, nobody]] += 1 - arrival
        else:
            cost[target, row] += LATE_COST * (age == oldest_allowed)
            follows[target, row, states[after, min(age + 1, oldest_allowed)]] = 1
    values = np.zeros(len(states))
    for _ in range(3000):
        gain = (cost + follows @ values).min(axis=0) - values
        values += gain / 2
    assert np.ptp(gain) < 1e-6
    return gain[0]
