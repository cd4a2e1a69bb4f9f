"""Ways to consolidate users on few cells, as starting points for the search behind `tuned`."""

import heapq

import numpy as np

from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.support.arrays import Ints

MOST_LOAD = 0.5


def consolidate(initial: InitialState, tolerance: float) -> Ints:
    """Cover the users greedily, on links that cost at most `tolerance` times their best per bit."""
    sim = initial.sim
    links, users = sim.links, sim.users
    allowed = links["bit_cost"] / tolerance <= users["nominal_cost"][:, None]
    load = (users["rate"] * sim.sources["bits"][users["type"]])[:, None] / links["mean_rate"]
    serving_link = np.full(len(users), -1)

    def takes(cell: int) -> tuple[Ints, Ints]:
        reach = sim.reach[sim.cells["first_reach"][cell] : sim.cells["end_reach"][cell]]
        reach = reach[allowed[reach["user"], reach["link"]] & (serving_link[reach["user"]] < 0)]
        reach = reach[np.argsort(reach["link"], kind="stable")]
        if not sim.cells["per_link"][cell]:
            reach = reach[np.cumsum(load[reach["user"], reach["link"]]) <= MOST_LOAD]
        return reach["user"], reach["link"]

    # A cell's count only falls, so it needs a recount only when it comes to the top.
    queue = [(-len(takes(cell)[0]), cell) for cell in range(len(sim.cells))]
    heapq.heapify(queue)
    while queue:
        promised, cell = heapq.heappop(queue)
        taken, link = takes(cell)
        if len(taken) >= -promised:
            serving_link[taken] = link
        elif len(taken):
            heapq.heappush(queue, (-len(taken), cell))
    return np.maximum(serving_link, 0)
