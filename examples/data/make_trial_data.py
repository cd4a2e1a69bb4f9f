"""Writes a synthetic shutdown trial whose true saving is known, for `greenctl verify`.

Traffic grows, each site at its own pace and its nights at another. Cooling follows the weather.
"""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

START = np.datetime64("2026-03-02T00:00", "ms")
SECTORS, BANDS = 2, ("L800", "L2600")
SIZES = np.array([1.0, 2.0])
"""Each band's capacity. L800 covers L2600."""


@dataclass(frozen=True)
class Design:
    """From the day `days_before`, L2600 is off in `hours` at the first `changed_sites`."""

    seed: int = 0
    sites: int = 6
    changed_sites: int = 3
    days_before: int = 14
    days_after: int = 7
    hours: tuple[int, ...] = (0, 1, 2, 3, 4, 5)
    per_hour: int = 1
    off_saves_w: float = 150
    night_load: float = 0.0
    """Added at night in the first sector, which a shutdown may then overload."""

    @property
    def since(self) -> str:
        return str((START + np.timedelta64(self.days_before, "D")).astype("datetime64[D]"))


@dataclass(frozen=True)
class Trial:
    counters: pl.DataFrame
    energy: pl.DataFrame
    saved_kwh: float
    overloaded_pct: dict[str, float]
    """For each covering cell: the periods above 70% load or below 5 Mbit/s that the trial adds."""


def _swings(rng: np.random.Generator, shape: tuple[int, ...], memory: float) -> np.ndarray:
    """Return noise of deviation 1 that lasts for about `memory` steps of the last axis."""
    values, kept = rng.normal(size=shape), np.exp(-1 / memory)
    for step in range(1, shape[-1]):
        values[..., step] = kept * values[..., step - 1] + np.sqrt(1 - kept**2) * values[..., step]
    return values


def _demand(design: Design, rng: np.random.Generator, day: np.ndarray) -> np.ndarray:
    """Return the load with everything on, as [site, sector, band, period]."""
    hour, sites, per_day = day % 1 * 24, design.sites, 24 * design.per_hour
    busy = (0.5 - 0.5 * np.cos(2 * np.pi * (hour - 3.5) / 24)) ** 1.3
    weekend = np.where(day % 7 >= 5, rng.uniform(0.6, 1.15, (sites, 1, 1)), 1)
    load = (0.04 + rng.uniform(0.2, 0.5, (sites, SECTORS, 1)) * busy) * weekend
    load[0, 0] += design.night_load * (1 - busy)
    growth = rng.uniform(-0.003, 0.006) + rng.normal(0, 0.002, (sites, 1, 1))
    growth = growth + rng.normal(0, 0.001, (sites, 1, 1)) * (1 - busy)
    swing = 0.05 * _swings(rng, day.shape, 2 * per_day)
    swing = swing + 0.06 * _swings(rng, (sites, 1, len(day)), per_day)
    swing = swing + 0.1 * _swings(rng, load.shape, 3 * design.per_hour)
    load = load * np.exp(growth * day + swing)
    return load[:, :, None] * rng.lognormal(0, 0.06, (sites, SECTORS, len(BANDS), len(day)))


def simulate(design: Design, shut_down: np.ndarray | None = None) -> Trial:
    """`shut_down` replaces the design's own change, as [site, sector, band, period]."""
    rng, sites, per_day = np.random.default_rng(design.seed), design.sites, 24 * design.per_hour
    day = np.arange((design.days_before + design.days_after) * per_day) / per_day
    demand = _demand(design, rng, day)
    off = np.zeros(demand.shape, dtype=bool)
    in_window = np.isin(np.arange(len(day)) % per_day // design.per_hour, design.hours)
    off[: design.changed_sites, :, 1] = in_window & (day >= design.days_before)
    off = off if shut_down is None else shut_down
    moved = np.where(off, 0, demand)
    moved[:, :, 0] += off[:, :, 1] * demand[:, :, 1] * SIZES[1] / SIZES[0]
    before, load = demand.clip(0, 1), moved.clip(0, 1)

    outside_c = 14 + rng.uniform(-0.2, 0.35) * day + 4 * _swings(rng, day.shape, 3 * per_day)
    outside_c = outside_c - 5 * np.cos(2 * np.pi * (day - 0.17)) + rng.normal(0, 1.5, (sites, 1))
    cooling = rng.uniform(0.004, 0.016, (sites, 1)) * np.maximum(outside_c - 10, 0)
    idle_w, load_w = rng.normal(200, 10, (sites, 1, 1, 1)), rng.normal(160, 8, (sites, 1, 1, 1))
    own_w = rng.uniform(150, 400, (sites, 1)) + 8 * _swings(rng, (sites, len(day)), 5 * per_day)

    def site_w(load: np.ndarray, off: np.ndarray) -> np.ndarray:
        radios_w = idle_w + load * SIZES[:, None] * load_w - off * design.off_saves_w
        return radios_w.sum(axis=(1, 2)) * (1 + cooling) + own_w

    kwh, usual_kwh = (site_w(*s) / 1000 / design.per_hour for s in ((load, off), (before, False)))
    quality = 25 * SIZES[:, None] * rng.lognormal(0, 0.15, demand.shape)
    mbps, usual_mbps = (quality * (1.05 - share) for share in (load, before))
    added = ((load > 0.7) | (mbps < 5)) & ~((before > 0.7) | (usual_mbps < 5))

    starts = START + np.arange(len(day)) * np.timedelta64(60 // design.per_hour, "m")
    times = pl.Series("Time", starts).dt.strftime("%Y-%m-%d %H:%M").to_frame()
    names = [f"S{site + 1:02}" for site in range(sites)]
    cells = pl.DataFrame(
        [(n, s + 1, b, f"{n}-{s + 1}-{b}") for n in names for s in range(SECTORS) for b in BANDS],
        schema=["Site", "Sector", "Band", "Cell"],
        orient="row",
    )
    measures = {
        "DL PRB (%)": (100 * load).round(1),
        "Volume (GB)": (load * SIZES[:, None] * 12 / design.per_hour).round(2),
        "Throughput (Mbps)": mbps.round(1),
    }
    counters = cells.join(times, how="cross", maintain_order="left_right").with_columns(
        pl.Series("Availability (%)", 100 * ~off.ravel()),
        *(
            pl.Series(header, np.where(off, np.nan, values).ravel(), nan_to_null=True)
            for header, values in measures.items()
        ),
    )
    read = (kwh * rng.normal(1, 0.015, kwh.shape)).round(4).ravel()
    energy = pl.DataFrame({"Site": names}).join(times, how="cross", maintain_order="left_right")
    added_pct = 100 * added.sum(axis=3).ravel() / (design.days_after * per_day)
    return Trial(
        counters,
        energy.with_columns(pl.Series("Energy (kWh)", read)),
        float((usual_kwh - kwh).sum()),
        dict(zip(cells["Cell"], added_pct.tolist(), strict=True)),
    )


def write(trial: Trial, folder: Path) -> None:
    for name, table in (("counters", trial.counters), ("energy", trial.energy)):
        packed = gzip.compress(table.write_csv().encode(), 6, mtime=0)
        (folder / f"synthetic-trial-{name}.csv.gz").write_bytes(packed)


if __name__ == "__main__":
    example = simulate(Design(night_load=0.25))
    write(example, Path(__file__).parent)
    print(f"The trial truly saves {example.saved_kwh:.1f} kWh.")
