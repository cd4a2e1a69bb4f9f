"""The plane: hexagonal grids, wrap-around and nearest neighbours. x is east and y is north."""

from functools import cached_property

import numpy as np

from greenctl.support.arrays import Floats, Ints

NO_WRAP = np.zeros((1, 2))
"""The shifts of a network that does not repeat."""
_MOST_PAIRS_WITHOUT_A_TREE = 1_000_000


def toward(azimuth_deg: Floats) -> Floats:
    """Return [..., 2] unit vectors for directions clockwise from north."""
    angle = np.radians(azimuth_deg)
    return np.stack([np.sin(angle), np.cos(angle)], axis=-1)


def length(vectors: Floats) -> Floats:
    """Return the lengths of [..., 2] vectors."""
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)


_NEIGHBOURS = toward(np.arange(0, 360, 60, dtype=np.float64))
_NEXT_NEIGHBOURS = np.roll(_NEIGHBOURS, -1, axis=0)
HEXAGON_CORNERS = (_NEIGHBOURS + _NEXT_NEIGHBOURS) / 3
"""[6, 2] the corners of a site's hexagon, in inter-site distances."""


def hex_sites(rings: int, isd_m: float) -> Floats:
    """Return [S, 2] positions: the centre, then each ring clockwise from north."""
    sites = [
        (ring - step) * _NEIGHBOURS[side] + step * _NEXT_NEIGHBOURS[side]
        for ring in range(1, rings + 1)
        for side in range(6)
        for step in range(ring)
    ]
    return (np.array([np.zeros(2), *sites]) * isd_m).round(6) + 0.0


def hex_shifts(rings: int, isd_m: float) -> Floats:
    """Return [7, 2] shifts: none, and those to the six copies of the grid that surround it."""
    return np.vstack([NO_WRAP, ((rings + 1) * _NEIGHBOURS + rings * _NEXT_NEIGHBOURS) * isd_m])


def wrapped(offsets: Floats, shifts: Floats) -> Floats:
    """Return [..., 2] offsets between two points, taken to the nearest copy of the one."""
    if len(shifts) == 1:
        return offsets
    closeness = offsets.reshape(-1, 2) @ shifts.T
    closeness -= length(shifts) ** 2 / 2
    return offsets - shifts.take(closeness.argmax(axis=1), axis=0).reshape(offsets.shape)


class Neighbours:
    """Finds the `count` nearest of some places, for any number of points."""

    def __init__(self, places: Floats, count: int, shifts: Floats = NO_WRAP) -> None:
        self._places, self._shifts = places, shifts
        self.count = min(count, len(places))
        self._tree = None
        # Small networks are spared the import. So is a search that would meet a place twice.
        few = len(places) ** 2 < _MOST_PAIRS_WITHOUT_A_TREE or len(places) < 4 * count
        if not few:
            from scipy.spatial import KDTree

            self._tree = KDTree((places + shifts[:, None]).reshape(-1, 2))

    def of(self, points: Floats) -> Ints:
        """Return [P, count] indices of places, in rising order of index."""
        if self.count == len(self._places):
            return np.broadcast_to(np.arange(self.count), (len(points), self.count))
        if self._tree is not None:
            nearest = self._tree.query(points, k=self.count)[1] % len(self._places)
            return np.sort(nearest.reshape(len(points), self.count), axis=1)
        batches = np.array_split(points, 1 + len(points) * len(self._places) // 100_000)
        return np.vstack([self._by_every_distance(batch) for batch in batches])

    @cached_property
    def _sites(self) -> tuple[Floats, Ints]:
        """The distinct places, and which of them each place is."""
        return np.unique(self._places, axis=0, return_inverse=True)

    def _by_every_distance(self, points: Floats) -> Ints:
        sites, site = self._sites
        distance = length(wrapped(points[:, None] - sites, self._shifts)).take(site, axis=1)
        return np.sort(np.argpartition(distance, self.count - 1, axis=1)[:, : self.count], axis=1)
