"""Writes the synthetic counters, inventory and energy of the fleet examples."""

from pathlib import Path

import numpy as np
import polars as pl

START = np.datetime64("2026-03-02T00:00", "ms")
RADIOS = {"rru": (520, 210), "aau": (1050, 430)}
"""Active and idle watts: what `greenctl calibrate` should find."""
OVERHEAD_W = 150


def loads(cells: int, days: int, per_day: int, rng: np.random.Generator) -> np.ndarray:
    """Return load as [cell, period]: homes or offices, with slow swings and quick noise."""
    day, hour = np.divmod(np.arange(days * per_day) * 24 / per_day, 24)

    def bump(at: float, width: float) -> np.ndarray:
        return np.exp(-((((hour - at + 12) % 24 - 12) / width) ** 2))

    homes = 0.06 + 0.5 * bump(13, 4.5) + 0.85 * bump(20.5, 3.2)
    offices = 0.05 + bump(13, 4.2) * np.where(day % 7 < 5, 0.95, 0.35)
    office_share = rng.beta(0.7, 1.2, (cells, 1)).astype(np.float32)
    load = office_share * offices.astype(np.float32) + (1 - office_share) * homes.astype(np.float32)
    load *= rng.uniform(0.25, 0.75, (cells, 1)).astype(np.float32)
    swing, kept = np.zeros(cells), np.exp(-24 / per_day / 4)
    for period in range(load.shape[1]):
        swing = kept * swing + rng.normal(0, 0.12 * np.sqrt(1 - kept**2), cells)
        load[:, period] *= np.exp(swing + rng.normal(0, 0.08, cells))
    return load.clip(0, 1)


def times(periods: int, per_day: int) -> pl.Series:
    starts = START + np.arange(periods) * np.timedelta64(1440 // per_day, "m")
    return pl.Series(starts).dt.strftime("%Y-%m-%d %H:%M")


def main() -> None:
    rng, folder = np.random.default_rng(7), Path(__file__).parent
    # Each site's sectors, and how many of them also have the capacity carrier.
    sites = {
        "Harbour": (3, 3),
        "Market": (3, 2),
        "Ridge": (3, 0),
        "Station": (2, 2),
        "Mill": (2, 1),
    }
    cells = pl.DataFrame(
        [
            (site, f"{site}-{sector + 1}-{band}", f"{site}/{sector + 1}", band, radio, covered_by)
            for site, (sectors, boosted) in sites.items()
            for sector in range(sectors)
            for band, radio, covered_by in [("n3", "rru", None), ("n78", "aau", "n3")][
                : 1 + (sector < boosted)
            ]
        ],
        schema=["site", "cell", "sector", "band", "radio", "covered_by"],
        orient="row",
    )
    cells.drop("site").write_csv(folder / "synthetic-cells.csv")

    load = loads(len(cells), 14, 24, rng).astype(float)
    load[(cells["band"] == "n78").to_numpy()] *= 0.7
    when = times(load.shape[1], 24)
    active_w, idle_w = np.array([RADIOS[radio] for radio in cells["radio"]]).T[:, :, None]
    rows = cells.join(when.to_frame("time"), how="cross", maintain_order="left_right").with_columns(
        load=(100 * load).round(1).ravel(),
        watts=(idle_w + load * (active_w - idle_w)).ravel(),
        lost=rng.random(load.size) < 0.005,
    )
    rows.select(
        pl.col("time").alias("Start time"),
        pl.col("site").alias("Site"),
        pl.col("cell").alias("Cell"),
        pl.when(~pl.col("lost")).then("load").alias("DL PRB usage (%)"),
    ).write_csv(folder / "synthetic-counters.csv")

    meters = rows.group_by("site", "time", maintain_order=True).agg(pl.col("watts").sum())
    own_w = np.repeat(rng.normal(OVERHEAD_W, 10, len(sites)), len(when))
    kwh = (meters["watts"].to_numpy() + own_w) * rng.normal(1, 0.02, len(meters)) / 1000
    energy = {"Start time": meters["time"], "Site": meters["site"], "Energy (kWh)": kwh.round(3)}
    pl.DataFrame(energy).write_csv(folder / "synthetic-energy.csv")


if __name__ == "__main__":
    main()
