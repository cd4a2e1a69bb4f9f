"""The large-scale calibration of TR 38.901 clause 7.8.1, at 6 GHz."""

import numpy as np

import greenctl
from benchmarks.measure import EXAMPLES, Result
from greenctl.studies.packet.network.compile import compile_packet_network

# 3GPP R1-165974, the mean of 21 companies: coupling gain, SINR and SIR at these percentiles.
PERCENTILES = (5, 10, 30, 50, 70, 90, 95)
CALIBRATION = {
    "uma": (
        (-150.4, -144.7, -131.1, -120.3, -109.1, -93.7, -86.0),
        (-9.5, -4.6, 1.4, 5.8, 12.0, 21.7, 24.7),
        (-1.0, 0.1, 3.9, 8.5, 14.6, 23.4, 25.6),
    ),
    "umi": (
        (-142.3, -136.4, -122.9, -112.2, -99.9, -82.0, -74.8),
        (-7.0, -3.2, 1.4, 5.5, 11.3, 20.7, 23.9),
        (-1.7, -0.5, 3.0, 7.3, 13.0, 22.1, 24.9),
    ),
}
ISD_M_AND_TX_DBM = {"uma": (500, 49), "umi": (200, 44)}


def calibration_errors_db(model: str) -> list[float]:
    """Return the largest errors of coupling gain, SINR and SIR over the percentiles."""
    isd_m, tx_dbm = ISD_M_AND_TX_DBM[model]
    changes = {
        "radios.macro.tx_dbm": tx_dbm,
        "bands.n78.band": "n96",
        "bands.n78.carrier_ghz": 6,
        "bands.n78.bandwidth_mhz": 20,
        "channel.model": model,
        "channel.high_loss_buildings_pct": 50,
        "channel.rate": "shannon",  # so that every user has a cell
        "layout.hex.isd_m": isd_m,
        "layout.cell.layers": 1,
        "ue_groups.street.count": 30_000,
        "ue_groups.street.mix": {"messaging": 1, "browsing": 0},
        "ue_types.messaging.traffic.size_bytes": 1,
    }
    links = compile_packet_network(greenctl.load(EXAMPLES / "urban-macro.yaml", set=changes)).links
    snr, others = links.snr[:, 0], links.interferer_snr[:, 0].sum(1) + links.distant_snr[:, 0]
    measured = [links.path_gain[:, 0], snr / (1 + others), snr / others]
    percentiles_db = np.percentile(10 * np.log10(measured), PERCENTILES, axis=1).T
    return np.abs(percentiles_db - CALIBRATION[model]).max(axis=1).tolist()


def run() -> list[Result]:
    return [
        Result(f"{model} calibration, largest error of {figure}", error_db, "dB", at_most=bound)
        for model in CALIBRATION
        for figure, bound, error_db in zip(
            ("coupling gain", "SINR", "SIR"), (1.5, 1, 1), calibration_errors_db(model), strict=True
        )
    ]
