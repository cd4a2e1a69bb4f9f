"""Grids, drops and mixes."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenctl.radio import geometry
from greenctl.radio.mixes import split_users


def street(compiled, **group):
    return compiled("urban-macro", ue_groups={"street": group})


def distances(points, places):
    return np.linalg.norm(points[:, None] - places, axis=2)


@given(st.integers(0, 5000), st.lists(st.integers(0, 100), min_size=1, max_size=6).filter(any))
def test_users_are_split_by_largest_remainder_with_ties_to_the_earlier(count, weights):
    mix = {str(index): weight / sum(weights) for index, weight in enumerate(weights)}
    quota = [Fraction(count * weight, sum(weights)) for weight in weights]
    expected = [int(share) for share in quota]
    for index in sorted(range(len(quota)), key=lambda i: -(quota[i] % 1))[: count - sum(expected)]:
        expected[index] += 1
    assert list(split_users(count, mix).values()) == expected


def test_users_take_positions_in_the_order_of_the_mix(compiled):
    network = compiled("phone-traces")
    kinds = [network.user_types[index].name for index in network.users.type]
    assert kinds == ["video", "video", "call", "background", "background"]
    assert network.users.position_m[2].tolist() == [188.24, 165.65]


def test_users_without_traffic_are_left_out_and_keep_the_others_numbers(compiled):
    network = compiled(
        ue_types={"quiet": {"deadline_ms": 1}},
        ue_groups={"users": {"mix": {"downloader": 0.6, "quiet": 0.4}}},
    )
    assert network.users.names == ("users[1]", "users[2]", "users[3]")
    assert [kind.name for kind in network.user_types] == ["downloader"]


@pytest.mark.parametrize("rings", [1, 2, 5])
def test_under_wrap_around_every_site_has_the_centres_surroundings(rings):
    sites = geometry.hex_sites(rings, 500)
    offsets = geometry.wrapped(sites[:, None] - sites, geometry.hex_shifts(rings, 500))
    apart = np.sort(geometry.length(offsets), axis=1)

    assert len(sites) == 1 + 3 * rings * (rings + 1)
    assert apart[0, 1:7] == pytest.approx(500)
    assert np.allclose(apart, apart[0])


@pytest.mark.parametrize("rings", [3, 19])
def test_neighbours_are_the_nearest_copies(rings):
    sites, shifts = geometry.hex_sites(rings, 100), geometry.hex_shifts(rings, 100)
    points = sites[-20:] + np.random.default_rng(0).normal(0, 20, (20, 2))
    apart = np.min([distances(points, sites + shift) for shift in shifts], axis=0)

    found = geometry.Neighbours(sites, 9, shifts).of(points)
    assert found.tolist() == np.sort(np.argsort(apart)[:, :9]).tolist()


def test_a_uniform_drop_fills_the_hexagons_and_keeps_off_the_sites(compiled):
    network = street(compiled, count=19_000)
    apart = distances(network.users.position_m, network.cells.position_m[::3])
    nearest = apart.min(axis=1)

    assert np.bincount(apart.argmin(axis=1)) == pytest.approx(1000, rel=0.12)
    assert 35 <= nearest.min() < 36
    assert 280 < nearest.max() <= 500 / 3**0.5
    hexagon, kept_out = 500**2 * 3**0.5 / 2, np.pi * 35**2
    within_200 = (np.pi * 200**2 - kept_out) / (hexagon - kept_out)
    assert (nearest < 200).mean() == pytest.approx(within_200, abs=0.01)


def test_a_drop_around_sites_is_uniform_where_their_discs_overlap(compiled):
    network = compiled(
        sites={"north": {"x_m": 0, "y_m": 0}, "west": {"x_m": 50, "y_m": 0}},
        cells={"bs3": None},
        ue_groups={"users": {"positions_m": None, "count": 8000}},
    )
    within = distances(network.users.position_m, network.cells.position_m) <= 50
    lens = 2 * np.pi / 3 - 3**0.5 / 2

    assert within.any(axis=1).all()
    assert within.all(axis=1).mean() == pytest.approx(lens / (2 * np.pi - lens), abs=0.015)


def test_a_drop_in_an_area(compiled):
    position = street(compiled, area={"x_m": [100, 300], "y_m": [-50, 0]}).users.position_m
    assert position.min(axis=0) == pytest.approx([100, -50], abs=3)
    assert position.max(axis=0) == pytest.approx([300, 0], abs=3)


def test_hotspots_draw_users_by_their_weight(compiled):
    spots = [{"site": "mall", "x_m": 10, "radius_m": 30, "weight": 3}, {"y_m": 200, "radius_m": 5}]
    network = compiled(
        "urban-macro",
        sites={"mall": {"x_m": -300, "y_m": 0}},
        ue_groups={"street": {"count": 4000, "drop": "hotspots", "hotspots": spots}},
    )
    inside = distances(network.users.position_m, np.array([[-290, 0], [0, 200]])) <= [30, 5]
    assert inside.any(axis=1).all()
    assert inside.mean(axis=0) == pytest.approx([0.75, 0.25], abs=0.02)


def test_more_users_leave_the_earlier_ones_as_they_were_and_a_seed_moves_them(compiled):
    few, more = street(compiled, count=50), street(compiled, count=3000)
    reseeded = compiled("urban-macro", simulation={"seed": 1})

    assert (more.users.position_m[:50] == few.users.position_m).all()
    assert more.links.snr[:50, 0] == pytest.approx(few.links.snr[:, 0])
    assert (reseeded.users.position_m[:50] != few.users.position_m).all()
