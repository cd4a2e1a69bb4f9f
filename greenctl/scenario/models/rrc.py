"""RRC state chains: how a user connects and holds bearers."""

from greenctl.scenario.models.base import Count, PositiveCount, Section, Share

IDLE, INACTIVE, FIRST_CONNECTED = 0, 1, 2


class Rrc(Section):
    """Transition probabilities per step, by name or as a full matrix."""

    attach: Share | None = None
    """From idle to connected 1."""
    detach: Share | None = None
    """From connected 1 to idle."""
    suspend: Share | None = None
    """From connected 1 to inactive. Leave out with `release` and `resume` for no such state."""
    release: Share | None = None
    """From inactive to idle."""
    resume: Share | None = None
    """From inactive to connected 1."""
    add_bearer: list[Share] = []
    """From connected 1 to 2, from 2 to 3, and so on."""
    drop_bearer: list[Share] = []
    """From connected 2 to 1, from 3 to 2, and so on."""
    matrix: list[list[Share]] | None = None
    """Rows (from) and columns (to) in the order idle, inactive, connected 1, connected 2..."""

    @property
    def connected_states(self) -> int:
        """How many connected states the chain has."""
        if self.matrix is None:
            return len(self.add_bearer) + 1
        return len(self.matrix) - FIRST_CONNECTED

    def moves(self, states: int) -> dict[tuple[int, int], float]:
        """Return the probability of each possible change among the first `states` states."""
        every: dict[tuple[int, int], float | None]
        if self.matrix is None:
            every = {
                (IDLE, FIRST_CONNECTED): self.attach,
                (INACTIVE, IDLE): self.release,
                (INACTIVE, FIRST_CONNECTED): self.resume,
                (FIRST_CONNECTED, IDLE): self.detach,
                (FIRST_CONNECTED, INACTIVE): self.suspend,
            }
            every |= {(n, n + 1): p for n, p in enumerate(self.add_bearer, FIRST_CONNECTED)}
            every |= {(n + 1, n): p for n, p in enumerate(self.drop_bearer, FIRST_CONNECTED)}
        else:
            every = {(a, b): p for a, row in enumerate(self.matrix) for b, p in enumerate(row)}
        return {(a, b): p for (a, b), p in every.items() if p and a != b and max(a, b) < states}

    def recurrent_states(self, states: int) -> list[int]:
        """Return those of the first `states` that every user keeps returning to.

        There are none unless the chain has a single stationary distribution.
        """
        reach = {state: {state} for state in range(states)}
        if all(key is None for key in (self.matrix, self.suspend, self.release, self.resume)):
            del reach[INACTIVE]
        for source, target in self.moves(states):
            reach[source].add(target)
        for via in reach:
            for reached in reach.values():
                if via in reached:
                    reached |= reach[via]
        return sorted(set.intersection(*reach.values()))


class CountRange(Section):
    """The user counts that CART is trained for."""

    min: Count
    """The fewest users."""
    max: Count
    """The most users."""
    step: PositiveCount | None = None
    """The spacing of the grid that `sampling: grid` trains on. By default eight points."""
