"""The TR 38.901 channel against published values."""

import numpy as np
import pytest

from benchmarks.tr38901 import calibration_errors_db
from greenctl.studies.packet.network import draws, tr38901

# At 5 GHz, by ground distance: the expected values of ns-3's 3GPP propagation tests.
PATH_LOSS_DB = {
    ("rma", True): {10: 77.3784, 100: 87.2965, 1000: 108.5577, 10000: 140.3896},
    ("rma", False): {10: 77.3784, 100: 95.7718, 1000: 133.5223, 5000: 160.5169},
    ("uma", True): {10: 72.9380, 100: 86.2362, 1000: 109.7252, 5000: 137.6794},
    ("uma", False): {10: 82.5131, 100: 106.1356, 1000: 144.7641, 5000: 172.0753},
    ("umi", True): {10: 69.8591, 100: 88.4122, 1000: 119.3114, 5000: 147.2696},
    ("umi", False): {10: 76.7563, 100: 107.9432, 1000: 143.1886, 5000: 167.8617},
}


def db(ratio):
    return 10 * np.log10(ratio)


def one_cell(compiled, channel, distances, **group):
    """One isotropic antenna at 5 GHz, and users on a line."""
    return compiled(
        "urban-macro",
        channel={"rate": "shannon", **channel},
        bands={"n78": {"band": "n79", "carrier_ghz": 5}},
        layout={
            "hex": {"rings": 0, "sectors": 1, "wrap_around": False},
            "cell": {"antenna": {"elements": 1, "gain_dbi": 0}},
        },
        ue_groups={
            "street": {
                **{"count": None, "drop": None, "indoor_pct": 0, **group},
                "positions_m": [[distance, 0] for distance in distances],
            }
        },
    )


@pytest.mark.parametrize(("model", "los"), PATH_LOSS_DB)
def test_path_loss_equals_the_published_values(compiled, model, los):
    expected = PATH_LOSS_DB[model, los]
    channel = {"model": model, "line_of_sight": "always" if los else "never", "shadowing": False}
    gain_db = db(one_cell(compiled, channel, expected).links.path_gain[:, 0])

    above_m = {"uma": 25, "umi": 10, "rma": 35}[model] - 1.5
    element_db = -12 * (np.degrees(np.arctan2(above_m, list(expected))) / 65) ** 2
    assert element_db - gain_db == pytest.approx(list(expected.values()), abs=0.001)


@pytest.mark.parametrize("model", ["uma", "umi"])
def test_the_large_scale_calibration_is_met(model):
    coupling_db, sinr_db, sir_db = calibration_errors_db(model)
    assert coupling_db <= 1.5
    assert max(sinr_db, sir_db) <= 1


@pytest.mark.parametrize(
    ("chance", "distance_m", "height_m", "expected"),
    [
        (tr38901.uma_los_chance, 18, 22.5, 1),
        (tr38901.uma_los_chance, 100, 1.5, 0.3477),
        (tr38901.uma_los_chance, 100, 23, 0.5708),
        (tr38901.umi_los_chance, 100, 1.5, 0.2310),
        (tr38901.rma_los_chance, 1010, 1.5, 0.3679),
    ],
)
def test_line_of_sight_probability(chance, distance_m, height_m, expected):
    assert chance(np.array(distance_m), np.array(height_m)) == pytest.approx(expected, abs=1e-4)


def test_shadowing_and_walls_have_the_tabled_mean_and_spread(compiled):
    channel, distances = {"line_of_sight": "never"}, [200] * 4000
    plain = db(one_cell(compiled, channel | {"shadowing": False}, [200]).links.path_gain[0, 0])
    outdoors = db(one_cell(compiled, channel, distances).links.path_gain[:, 0])
    walls = -db(one_cell(compiled, channel, distances, indoor_pct=100).users.wall_gain)

    assert (outdoors.mean(), outdoors.std()) == pytest.approx((plain, 6), abs=0.25)
    # The low-loss wall at 5 GHz, and half a dB for each of 25 / 3 m indoors.
    assert walls.mean() == pytest.approx(13.17 + 25 / 6, abs=0.25)
    assert walls.std() == pytest.approx(np.hypot(4.4, 12.5 / 18**0.5), abs=0.25)


def test_draws_for_different_purposes_and_keys_are_uncorrelated():
    keys = draws.combine(draws.key_of(0, "group"), np.arange(50_001))
    first, second = draws.uniform(keys, "a"), draws.uniform(keys, "b")
    correlations = np.corrcoef([first[1:], first[:-1], second[1:]])

    assert correlations == pytest.approx(np.eye(3), abs=0.02)
    assert np.histogram(first, 10, (0, 1))[0] == pytest.approx(5000, rel=0.06)
