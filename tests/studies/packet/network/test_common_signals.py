"""Bands, SSBs, LTE's reference signals and the cycles of cell DTX."""

import numpy as np
import pytest

import greenctl
from greenctl.scenario import spectrum
from greenctl.studies.packet.network.assumptions import assumed_figures
from greenctl.studies.packet.network.compile import compile_packet_network as network_of


@pytest.fixture
def site(scenario_file):
    """Loads one site of urban-macro on another carrier, in the units of TR 38.864."""

    def load_site(name, band, radio=None, **cell):
        file = scenario_file(
            "urban-macro",
            radios={"macro": radio or {"active_w": 280}},
            bands={"n78": {"scs_khz": None, "dl_share_pct": None, **band}}
            if name == "n78"
            else {name: band},
            layout={"hex": {"rings": 0}, "cell": {"band": name, **cell}},
            ue_groups={"street": {"count": 10}},
            simulation={"duration_s": 10, "replications": 2},
        )
        return greenctl.load(file)

    return load_site


def test_an_ssb_is_charged_for_its_20_resource_blocks(site):
    ssb = network_of(site("n78", {"bandwidth_mhz": 100})).radios[0].ssb
    assert ssb.power_w == pytest.approx(55 + 225 * (0.4 + 0.6 * 20 / 273))
    assert (ssb.period_s, ssb.length_s) == pytest.approx((0.02, 4 / 14 * 0.0005))


NR, LTE = {"scs_khz": 30, "carrier_ghz": 2.6}, {"rat": "lte", "carrier_ghz": 1.5}


@pytest.mark.parametrize(
    ("usual", "others", "band"),
    [
        ("n41", ("n90", "n999", "capacity"), NR | {"bandwidth_mhz": 40}),
        ("b74", ("b21", "b999", "capacity"), LTE | {"bandwidth_mhz": 15}),
    ],
)
def test_carriers_are_alike_whatever_their_band_is_called(site, usual, others, band):
    expected = network_of(site(usual, band))
    assert expected.radios[0].ssb is not None
    for name in others:
        network = network_of(site(name, band))
        assert network.radios == expected.radios
        assert np.array_equal(network.cells.rate_scale_hz, expected.cells.rate_scale_hz)


def test_lte_sleeps_only_between_its_reference_signals(site):
    radio = {"preset": "earth-rrh", "active_w": None}
    lte = network_of(site("b3", {"rat": "lte", "bandwidth_mhz": 20}, radio)).radios[0]

    # Symbol by symbol: a sixth of the subcarriers in four of them, and one move in each gap.
    signal_w, move_symbols = 168 + 112 / 6, 0.071 * 14
    asleep = sum(gap - move_symbols for gap in (3, 2, 3, 2))
    expected = (4 * signal_w + 10 * 168, 4 * signal_w + (10 - asleep) * 168 + asleep * 112)
    assert lte.level_w == pytest.approx(np.array(expected) / 14)


def test_a_sleep_of_milliseconds_saves_nothing_in_lte(site):
    scenario = site("b21", LTE | {"bandwidth_mhz": 15})
    assert greenctl.evaluate(scenario, "wake-on-arrival").energy.saving_pct == pytest.approx(0)


@pytest.mark.parametrize(("ssb", "period_s"), [(True, 0.02), (False, 0)])
def test_a_covered_cell_sends_ssbs_unless_it_states_otherwise(compiled, ssb, period_s):
    network = compiled("two-layers", layout={"cells": {"mid": {"ssb": ssb}}})
    radio = network.radios[network.cells.radio[network.cells.names.index("site1-1-mid")]]
    assert radio.ssb_period_s == period_s


def test_a_long_ssb_period_states_its_access_delay(site):
    def assumed(period_ms):
        scenario = site("n78", {"bandwidth_mhz": 100, "ssb_period_ms": period_ms})
        return " ".join(assumed_figures(scenario))

    assert "access waits 80 ms" in assumed(160)
    assert "access" not in assumed(20)


@pytest.mark.parametrize(
    ("dtx", "cell", "offsets_ms"),
    [
        ({}, {}, [0, 10, 20]),
        ({"stagger": False}, {}, [0, 0, 0]),
        ({}, {"dtx_offset_ms": 45}, [5, 5, 5]),
    ],
)
def test_a_sites_sectors_take_turns_under_cell_dtx(site, dtx, cell, offsets_ms):
    band = {"bandwidth_mhz": 100, "dtx": {"cycle_ms": 40, "on_ms": 10, **dtx}}
    network = network_of(site("n78", band, **cell))

    assert 1000 * network.cells.dtx_offset_s == pytest.approx(offsets_ms)
    assert (network.radios[0].dtx.period_s, network.radios[0].dtx.length_s) == (0.04, 0.01)


@pytest.mark.parametrize(
    ("channel", "rat", "expected"),
    [
        (6300, "lte", ("b20", 806)),
        (1300, "lte", ("b3", 1815)),
        (19300, "lte", None),
        (-1, "lte", None),
        (636666, "nr", ("n78", 3549.99)),
        (1, "nr", None),
    ],
)
def test_a_downlink_channel_number_gives_its_band(channel, rat, expected):
    assert spectrum.band_of_channel(channel, rat) == expected


def test_bands_have_their_duplex_modes_and_are_found_by_name():
    bands = spectrum.NR_BANDS | spectrum.LTE_BANDS
    modes = [bands[name].duplex for name in ("n90", "n75", "b32", "b21", "n263")]
    assert modes == ["tdd", "sdl", "sdl", "fdd", "tdd"]
    texts = ("B3", "N78", "LTE band 20", "NR 78", "3", "n999", "L1800")
    assert list(map(spectrum.named_band, texts)) == ["b3", "n78", "b20", "n78", None, None, None]
