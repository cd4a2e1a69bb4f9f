"""The Pareto front of power against a QoS cost, on which sampling noise has no say."""

from collections.abc import Callable, Sequence

Trade = tuple[float, float]
"""A cost and a power."""
Noise = Callable[[int, int], Trade]
"""For two points' indices, the differences in cost and power that noise would explain."""


def pareto_front(trades: Sequence[Trade | None], noise: Noise = lambda a, b: (0, 0)) -> set[int]:
    """Return the points along which each clearly draws less, and clearly costs more, than the last.

    Of points that differ only by noise, the one with the least cost stays.
    """
    front: list[tuple[Trade, int]] = []
    for (cost, power), index in sorted((t, i) for i, t in enumerate(trades) if t is not None):
        if front and front[-1][0][1] - power <= noise(front[-1][1], index)[1]:
            continue
        while front and cost - front[-1][0][0] <= noise(front[-1][1], index)[0]:
            front.pop()
        front.append(((cost, power), index))
    return {index for _, index in front}
