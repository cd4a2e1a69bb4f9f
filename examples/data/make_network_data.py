"""Write the synthetic packet traces and site list beside this file. None of it was measured."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
PHONE, SERVER = "10.0.0.2", "10.0.0.1"


def write_trace(name: str, time_s: np.ndarray, size_bytes: np.ndarray) -> None:
    """Write downlink packets as Wireshark would, with an acknowledgement for every tenth."""
    rows = [(time, PHONE, size) for time, size in zip(time_s, size_bytes, strict=True)]
    rows += [(time + 0.002, SERVER, 66) for time in time_s[::10]]
    lines = (f"{time:.4f},{destination},{size:.0f}\n" for time, destination, size in sorted(rows))
    (FOLDER / f"synthetic-{name}.csv").write_text("Time,Destination,Length\n" + "".join(lines))


def bursts(
    rng: np.random.Generator, starts_s: np.ndarray, packets: int, gap_s: float
) -> np.ndarray:
    counts = 1 + rng.poisson(packets - 1, len(starts_s))
    return np.concatenate(
        [
            start + np.cumsum(rng.exponential(gap_s, count))
            for start, count in zip(starts_s, counts, strict=True)
        ]
    )


def write_sites(rng: np.random.Generator) -> None:
    """Write twelve sites on a jittered grid in the open Atlantic, as an operator's export might."""
    lines = ["site_id,lat,lon,azimuth,height,operator\n"]
    for site in range(12):
        north_m, east_m = 450 * np.array(divmod(site, 4)) + rng.normal(0, 60, 2)
        place = f"{45 + north_m / 111_132:.5f},{-30 + east_m / 78_847:.5f}"
        first, height = 10 * rng.integers(12), rng.integers(20, 33)
        operator = "other" if site in (3, 8) else "ours"
        lines += [
            f"S{site + 1:02},{place},{first + 120 * sector},{height},{operator}\n"
            for sector in range(3)
        ]
    (FOLDER / "synthetic-sites.csv").write_text("".join(lines))


def main() -> None:
    rng = np.random.default_rng(0)
    video = bursts(rng, np.arange(0, 60, 2) + rng.uniform(0, 0.5, 30), 60, 0.0005)
    write_trace("video", video, np.where(rng.random(len(video)) < 0.9, 1350, 200))
    call = bursts(rng, np.arange(0, 20, 1 / 30), 3, 0.001)
    write_trace("call", call, rng.integers(120, 1100, len(call)))
    background = bursts(rng, np.arange(0, 600, 10) + rng.uniform(0, 10, 60), 8, 0.03)
    write_trace("background", background, rng.integers(80, 1350, len(background)))
    write_sites(rng)


if __name__ == "__main__":
    main()
