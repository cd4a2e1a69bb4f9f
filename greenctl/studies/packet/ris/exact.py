"""The best quantised phases for one link.

If the best sum points in direction psi, each element takes the setting that reaches furthest along
psi. Those choices change at finitely many directions, so one sweep over psi meets the optimum. That
holds for any set of coefficients: only the vertices of their convex hull are ever chosen.
"""

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.packet.ris.channel import Channels, Complexes, Settings
from greenctl.studies.packet.ris.elements import Responses
from greenctl.support.arrays import Floats, Ints
from greenctl.support.jit import compiled

TURN = 2 * np.pi


def exact_settings(channels: Channels, responses: Responses) -> Settings:
    """Return the [B, G] settings k that maximise |h_0 + sum_g h_g r[k_g]|^2 for the first link.

    The sweep is that of Ren et al. (arXiv:2211.04704), extended to unequal amplitudes.
    """
    vertices, edges = _hull(responses)
    direct, cascade = channels.direct[:, 0], channels.cascade[:, 0]
    # Turning all equal elements by one step turns their sum by that step, so the best sum lies
    # within half a step of the direct path, and each element changes once on the way.
    symmetric = np.allclose(np.abs(responses), np.abs(responses[0]))
    start = np.angle(direct)[:, None].astype(np.float64) - np.pi / len(responses)
    bearing = (start - np.angle(cascade) - edges[0]) % TURN
    edges = edges - edges[0]
    first = np.searchsorted(edges, bearing, side="right") - 1
    laps = np.concatenate([edges, edges + TURN])
    changes = 1 if symmetric else len(vertices)
    at = laps[first[..., None] + np.arange(1, changes + 1)] - bearing[..., None]
    order = np.argsort(at.reshape(len(direct), -1), axis=1) // changes
    return _sweep(direct, cascade, responses[vertices], vertices, first, order)


def _hull(responses: Responses) -> tuple[Ints, Floats]:
    """Return the hull's vertices anticlockwise, and the direction from which each is furthest."""
    vertices = np.arange(len(responses))
    while True:
        points = responses[vertices]
        into, out = points - np.roll(points, 1), np.roll(points, -1) - points
        reflex = (into.conj() * out).imag <= 0
        if len(vertices) == 2 or not reflex.any():
            normal = np.angle(into) - np.pi / 2
            return vertices, normal[0] + (normal - normal[0]) % TURN
        vertices = vertices[~reflex]


@compiled()
def _sweep(
    direct: Complexes,
    cascade: Complexes,
    points: Responses,
    vertices: Ints,
    choice: Ints,
    order: Ints,
) -> NDArray[np.uint8]:
    """Advance elements from `choice` to their next vertex in `order`, and stop at the best sum."""
    cases, elements = cascade.shape
    settings = np.empty((cases, elements), np.uint8)
    now = np.empty(elements, np.int64)
    for case in range(cases):
        total = complex(direct[case])
        for element in range(elements):
            now[element] = choice[case, element]
            total += cascade[case, element] * points[now[element]]
        best, best_moves = total.real**2 + total.imag**2, 0
        for move in range(order.shape[1]):
            element = order[case, move]
            before = now[element]
            now[element] = before + 1 if before + 1 < len(points) else 0
            total += cascade[case, element] * (points[now[element]] - points[before])
            if total.real**2 + total.imag**2 > best:
                best, best_moves = total.real**2 + total.imag**2, move + 1
        for move in range(best_moves):
            choice[case, order[case, move]] += 1
        for element in range(elements):
            settings[case, element] = vertices[choice[case, element] % len(points)]
    return settings
