"""The controllers that need no training, against brute force and theory."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from greenctl.studies.packet.ris.ascent import ascent_settings
from greenctl.studies.packet.ris.channel import Channels
from greenctl.studies.packet.ris.controllers import best_settings, random_controller
from greenctl.studies.packet.ris.elements import grid_responses, nearest_settings, response
from greenctl.studies.packet.ris.exact import exact_settings

seeds, amplitudes = st.integers(0, 2**32), st.sampled_from(["ideal", "practical"])


def rayleigh(seed, links, elements, direct=1.0, cases=8):
    shape = (cases, links, 2 * elements + 2)
    paths = np.random.default_rng(seed).standard_normal(shape, np.float32).view(np.complex64)
    return Channels(direct * paths[..., 0], paths[..., 1:].copy(), np.full((cases, links), 10.0))


def received(channels, coefficients):
    return channels.power(coefficients[:, None])[:, 0, 0]


@settings(max_examples=150)
@given(seeds, st.integers(1, 12), st.integers(1, 6), amplitudes, st.sampled_from([0, 0.1, 1, 30]))
def test_the_exact_optimum_equals_brute_force(seed, elements, bits, amplitude, direct):
    elements = min(elements, 12 // bits)
    channels, responses = rayleigh(seed, 1, elements, direct), grid_responses(bits, amplitude)
    everything = np.array(list(product(responses, repeat=elements)))
    brute = channels.power(everything[None]).max(axis=(1, 2))
    found = received(channels, responses[exact_settings(channels, responses)])
    np.testing.assert_allclose(found, brute, rtol=1e-5)


@settings(max_examples=40)
@given(seeds, st.integers(1, 3), st.integers(1, 40), st.integers(1, 8), amplitudes)
def test_settings_are_on_the_grid(seed, links, elements, bits, amplitude):
    channels, responses = rayleigh(seed, links, elements), grid_responses(bits, amplitude)
    for choose in (best_settings, ascent_settings, random_controller(np.random.default_rng(seed))):
        chosen = choose(channels, responses)
        assert chosen.shape == (8, elements)
        steps = np.angle(responses[chosen]) * 2**bits / (2 * np.pi)
        np.testing.assert_allclose(steps, np.rint(steps), atol=1e-9)


@given(st.floats(-np.pi, np.pi), st.integers(1, 8))
def test_rounding_moves_a_phase_half_a_step_at_most(phase, bits):
    rounded = grid_responses(bits, "ideal")[nearest_settings(np.float32([phase]), 2**bits)]
    assert abs(np.angle(rounded * np.exp(-1j * phase))) <= np.pi / 2**bits + 1e-6


@settings(max_examples=25)
@given(seeds, st.integers(2, 3), st.integers(1, 3), amplitudes)
def test_no_single_change_improves_on_coordinate_ascent(seed, links, bits, amplitude):
    channels, responses = rayleigh(seed, links, 6), grid_responses(bits, amplitude)
    chosen = responses[ascent_settings(channels, responses)]
    reached = channels.rates(chosen).sum(axis=1)
    for element, coefficient in product(range(6), responses):
        changed = chosen.copy()
        changed[:, element] = coefficient
        assert np.all(channels.rates(changed).sum(axis=1) <= reached + 0.01)


@pytest.mark.parametrize(("bits", "loss_db"), [(1, 3.92), (2, 0.91), (3, 0.22), (4, 0.06)])
def test_quantisation_costs_what_theory_says(bits, loss_db):
    channels, responses = rayleigh(0, 1, 100_000, cases=1), grid_responses(bits, "ideal")
    power = received(channels, responses[exact_settings(channels, responses)])
    continuous = np.abs(channels.cascade[:, 0]).sum(axis=1) ** 2
    np.testing.assert_allclose(10 * np.log10(continuous / power), loss_db, atol=0.07)


def test_the_practical_amplitude_runs_from_a_fifth_to_one():
    phases = np.pi * np.array([0.43 - 0.5, 0.43, 0.43 + 0.5])
    np.testing.assert_allclose(abs(response(phases, "practical")), [0.2, 0.2 + 0.8 / 2**1.6, 1])
