"""Forecasts for a fleet, each from the readings before its origin, and what a plan must hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.forecast.features import FEATURES, History, features_of
from greenctl.studies.counters.forecast.model import centre_and_spread
from greenctl.studies.counters.forecast.policy import CounterPolicy, QuantileModel
from greenctl.studies.counters.forecast.profile import PROFILE_FEATURES, Profiles
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.offload import Need
from greenctl.studies.counters.planning.routines import Routines, silent_covers, without_dropouts

_BLOCK_ROWS = 20_000


@dataclass(frozen=True)
class Forecast:
    """Arrays end in [cell, column]. A column is a period, or a kind of day and a time in it."""

    load: NDArray[np.float32]
    """The centre and the spread of the root of the downlink load, then any of the uplink."""
    held_off: NDArray[np.bool_]
    held_on: NDArray[np.bool_]

    def __getitem__(self, columns: slice) -> "Forecast":
        return Forecast(
            self.load[..., columns], self.held_off[:, columns], self.held_on[:, columns]
        )

    def need(self, margin: float, firsts: NDArray[np.int64] | None = None) -> Need:
        """Return (centre + margin x spread)^2, or its highest from each of `firsts` to the next."""
        loads = np.maximum(self.load[::2] + np.float32(margin) * self.load[1::2], 0) ** 2
        held_off, held_on = self.held_off, self.held_on
        if firsts is not None and len(firsts) < held_on.shape[1]:
            loads = np.maximum.reduceat(loads, firsts, axis=2)
            held_on = np.logical_or.reduceat(held_on, firsts, axis=1)
            held_off = np.logical_and.reduceat(held_off, firsts, axis=1)
        return Need.of(loads[0], loads[1] if len(loads) > 1 else None, held_off & ~held_on, held_on)


class Forecaster:
    """Forecasts the `cells`. All others, and all without a model, stay at full capacity."""

    def __init__(
        self, fleet: Fleet, routines: Routines, policy: CounterPolicy, cells: NDArray[np.int64]
    ) -> None:
        self.fleet, self.cells = fleet, cells
        self._routines, self._policy = routines, policy

    @cached_property
    def histories(self) -> list[History]:
        """The downlink's, and then any of the uplink."""
        fleet, policy, users = self.fleet, self._policy, self.fleet.readings.users
        downlink = History(
            without_dropouts(fleet, self.cells),
            users[self.cells] if users is not None and policy.reads_users else None,
            fleet.readings.clock,
            policy.min_history_h,
            fleet.readings.clock.on_rest_days(fleet.counters.holidays, policy.reads_weekends),
        )
        if fleet.demand.uplink is None:
            return [downlink]
        return [downlink, replace(downlink, load=fleet.demand.uplink[self.cells], users=None)]

    def profiles(self) -> list[Profiles]:
        return [Profiles(self.fleet, h.load, h.min_history_h) for h in self.histories]

    def standing(self, model: QuantileModel | None, origins: Sequence[int]) -> list[Forecast]:
        """Return, for each origin, a forecast of a working day and then of a weekend day."""
        fleet, clock, profiles = self.fleet, self.fleet.readings.clock, self.profiles()
        kind, time = np.divmod(np.arange(2 * clock.per_day), clock.per_day)
        protected = np.zeros((len(fleet.names), clock.per_day), dtype=bool)
        day = np.s_[: clock.per_day + clock.count(3600)]  # A clock change may skip an hour.
        np.logical_or.at(protected.T, fleet.time_of_day[day], fleet.protected(day).T)
        forecasts = []
        for origin in origins:
            load = self._from_profiles(profiles, model, origin, kind, time)
            held_on = protected | (self._routines.barred & (origin == fleet.readings.holdout_start))
            kept = self._routines.kept(origin)[:, kind, time]
            forecasts.append(self._forecast(load, kept, held_on[:, time]))
        return forecasts

    def day_ahead(self, model: QuantileModel | None, start: int, stop: int) -> Forecast:
        """Forecast each day from `start` on at its beginning. None spans the export's end."""
        profiles, fleet = self.profiles(), self.fleet
        loads = []
        for origin, periods in self.days(start, stop):
            kind, time = fleet.is_rest_day[periods].astype(int), fleet.time_of_day[periods]
            loads.append(self._from_profiles(profiles, model, origin, kind, time))
            loads[-1][:2, silent_covers(fleet, np.array([origin]))[:, 0]] = np.nan
        held_on, end = fleet.protected(np.s_[start:stop]), fleet.readings.clock.periods
        held_on[:, end - start :] |= self._routines.barred[:, fleet.time_of_day[end:stop]]
        return self._forecast(np.concatenate(loads, axis=2), self._kept(start, stop), held_on)

    def live(
        self, models: Sequence[QuantileModel], start: int, stop: int, which: NDArray | None = None
    ) -> Forecast:
        """Forecast each period from the one before, by model `which` of each."""
        fleet, periods = self.fleet, np.arange(start, stop)
        which = np.zeros_like(periods) if which is None else which
        load = self._blank(len(periods))
        block = max(_BLOCK_ROWS * len(models) // len(periods), 1)
        for direction, history in enumerate(self.histories if models else ()):
            for first in range(0, len(self.cells), block):
                cell = np.arange(first, min(first + block, len(self.cells)))
                asked = np.tile(periods, len(cell))
                rows = features_of(history, np.repeat(cell, len(periods)), asked, asked)
                rows = rows.reshape(len(cell), len(periods), -1)
                for number, model in enumerate(models):
                    own = np.flatnonzero(which == number)
                    pair = load[2 * direction : 2 * direction + 2]
                    pair[:, self.cells[cell, None], own] = centre_and_spread(
                        model, rows[:, own], FEATURES
                    )
        load[0, silent_covers(fleet, periods)] = np.nan
        # A controller can wake a covered carrier at any time, so it is not bound to a routine.
        kept = self._kept(start, stop) & (fleet.hardware.covers.lengths() == 0)[:, None]
        return self._forecast(load, kept, fleet.protected(np.s_[start:stop]))

    def days(self, start: int, stop: int) -> list[tuple[int, slice]]:
        """Return each day's origin and periods."""
        clock = self.fleet.readings.clock
        origins = [*range(start, min(stop, clock.periods), clock.per_day)]
        origins += [clock.periods] * (stop > clock.periods)
        return [(a, np.s_[a:b]) for a, b in zip(origins, [*origins[1:], stop], strict=True)]

    def _kept(self, start: int, stop: int) -> NDArray[np.bool_]:
        kind, time = self.fleet.is_rest_day.astype(int), self.fleet.time_of_day
        days = self.days(start, stop)
        return np.hstack([self._routines.kept(at)[:, kind[day], time[day]] for at, day in days])

    def _blank(self, columns: int) -> NDArray[np.float32]:
        shape = (2 * len(self.histories), len(self.fleet.names), columns)
        return np.full(shape, np.nan, dtype=np.float32)

    def _from_profiles(
        self,
        profiles: list[Profiles],
        model: QuantileModel | None,
        origin: int,
        kind: NDArray,
        time: NDArray,
    ) -> NDArray[np.float32]:
        load = self._blank(len(kind))
        if model is not None:
            for pair, profile in zip(np.split(load, len(profiles)), profiles, strict=True):
                rows = profile.features(origin, kind, time)
                pair[:, self.cells] = centre_and_spread(model, rows, PROFILE_FEATURES)
        return load

    def _forecast(self, load: NDArray, kept: NDArray[np.bool_], held_on: NDArray) -> Forecast:
        """Keep a routine only while each of the carrier's covering cells can be counted on."""
        covers = self.fleet.hardware.covers
        for cell in np.flatnonzero(kept.any(axis=1)):
            own = covers.at(cell)
            if len(own):
                is_known, is_on = ~np.isnan(load[0, own]), ~kept[own]
                kept[cell] &= (is_known | ~is_on).all(axis=0) & is_on.any(axis=0)
        return Forecast(load, kept, held_on)
