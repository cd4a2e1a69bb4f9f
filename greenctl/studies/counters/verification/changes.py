"""Which cells were operated differently, in which slots, and which cells that bears on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.verification.periods import SLOTS, Periods, ratio
from greenctl.support.problems import InputError
from greenctl.support.wording import counted, listed

_CHANGE, _DEVIATIONS = 0.25, 3.5
"""A cell has changed if, at some hour, its share of time asleep moves by both of these."""
_TRACE, _COMMON = 0.02, 0.05
"""A smaller move counts in a slot in which the changed cells' mean move is at least common."""


@dataclass(frozen=True, eq=False)
class Change:
    """What changed. A group is a sector, joined with any that takes its changed cells' traffic."""

    slots: NDArray[np.bool_]
    """[cell, slot]"""
    group: NDArray[np.int64]
    """[cell]"""

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.slots.any(axis=1))

    @cached_property
    def group_slots(self) -> NDArray[np.bool_]:
        """[group, slot]"""
        return summed(self.slots, self.group) > 0

    @cached_property
    def felt(self) -> NDArray[np.bool_]:
        """[cell, slot]: when a cell may feel a change, its own or another's."""
        return self.group_slots[self.group]


def summed(values: NDArray, owner: NDArray[np.int64], owners: int | None = None) -> NDArray:
    """Add up the rows of each owner. An owner of -1 is none."""
    rows = np.flatnonzero(owner >= 0)
    shape = (owners or int(owner.max()) + 1, len(owner))
    return coo_array((np.ones(len(rows), np.float32), (owner[rows], rows)), shape).tocsr() @ values


def asleep_share(fleet: Fleet, periods: Periods) -> NDArray[np.float32]:
    """Return the share of each period that a cell was off or in a saving mode. NaN is unknown."""
    readings, span = fleet.readings, periods.span
    share = np.where(np.isnan(readings.load[:, span]), np.float32(np.nan), np.float32(0))
    for mode in readings.saving_modes.values():
        share = np.maximum(share, np.nan_to_num(mode[:, span]))
    return np.where(readings.already_off[:, span], np.float32(1), share)


def find_change(
    fleet: Fleet, periods: Periods, asleep: NDArray, planned: tuple[NDArray, NDArray] | None
) -> Change:
    """Return what the export shows, and what it cannot show of a plan. Raises InputError.

    `planned` marks when carriers were to be off, and when in a lower state, as [cell, period].
    """
    slots = _moves(asleep, periods) != 0
    if planned is not None:
        off, lowered = (periods.by_slot(np.float32(1) * p, after=True)[0] > 0 for p in planned)
        # A site that plainly did not follow the plan is a control, unless none followed it.
        is_unseen = periods.by_slot(asleep, after=True)[1] == 0
        slots |= lowered | off & is_unseen
        slots = slots if slots.any() else off
    if not slots.any():
        raise InputError(_nothing_changed(fleet, periods, asleep))
    is_changed = slots.any(axis=1)
    is_off = fleet.readings.already_off[:, periods.span][:, periods.before :].any(axis=1)
    return Change(slots, _groups(fleet, is_changed, is_changed & is_off))


def day_of_change(asleep: NDArray, periods: Periods) -> int:
    """Return the day that best divides the changed cells' time asleep into two levels."""
    moves = _moves(asleep, periods)
    cells = np.flatnonzero(moves.any(axis=1))
    towards = np.sign(moves[cells])[:, periods.slot]
    beyond = (asleep[cells] - periods.profile(asleep[cells])[:, periods.slot]) * towards
    counts = periods.by_day((towards != 0) & ~np.isnan(beyond)).sum(axis=0)
    days = np.flatnonzero(counts)
    if len(days) < 2:
        return periods.days_before
    level = periods.by_day(beyond).sum(axis=0)[days] / counts[days]
    earlier = np.arange(1, len(days))
    lead = np.cumsum(level - level.mean())[:-1]
    split = int(np.argmax(lead**2 / earlier / (len(days) - earlier))) + 1
    # Days on which nothing would have changed, such as a weekend, do not move the date.
    is_on_time = days[split - 1] < periods.days_before <= days[split]
    return periods.days_before if is_on_time else int(days[split])


def _moves(share: NDArray, periods: Periods) -> NDArray[np.float32]:
    """Return the change of a share by [cell, slot], and 0 where there is none to speak of."""
    sums = [periods.by_slot(share, after) for after in (False, True)]
    by_hour = [tuple(part.reshape(-1, 2, SLOTS // 2).sum(axis=1) for part in side) for side in sums]
    is_changed = np.zeros(len(share), dtype=bool)
    for (total, count), (later, later_count) in (sums, by_hour):
        move = np.abs(ratio(later, later_count) - ratio(total, count))
        pooled = ratio(total + later, count + later_count)
        # Two proportions, with a day as one trial.
        trials = ratio(count * later_count, count + later_count) * min(periods.hours, 1)
        is_clear = move**2 * trials >= _DEVIATIONS**2 * pooled * (1 - pooled)
        is_changed |= ((move >= _CHANGE) & is_clear | (move > 1 - _TRACE) & (trials > 1)).any(1)
    moves = np.nan_to_num(ratio(*sums[1]) - periods.profile(share)) * is_changed[:, None]
    is_common = np.abs(moves).sum(axis=0) >= _COMMON * is_changed.sum()
    return moves * (np.abs(moves) >= np.where(is_common, _TRACE, _CHANGE))


def _nothing_changed(fleet: Fleet, periods: Periods, asleep: NDArray) -> str:
    refusal = (
        f"the export shows no cell whose operation changed on {periods.date(periods.days_before)}"
    )
    for key, is_odd, what in (
        ("blank", np.isnan(asleep), "no reading"),
        ("zero", fleet.readings.load[:, periods.span] == 0, "a load of 0"),
    ):
        if len(cells := np.flatnonzero((_moves(is_odd * np.float32(1), periods) > 0).any(axis=1))):
            names = listed([fleet.names[cell] for cell in cells[:3]])
            return (
                f"{refusal}, but from then on there is often {what} in"
                f" {counted(len(cells), 'cell')} ({names}): if they were switched off,"
                f" state `counters.{key}: off`"
            )
    return (
        f"{refusal}: check the date, name `availability`, `downtime` or `saving_modes`, or name"
        " the run that was deployed with --plan"
    )


def _groups(fleet: Fleet, is_changed: NDArray, goes_off: NDArray) -> NDArray[np.int64]:
    """Join each sector, and each changed cell with those that cover it.

    A carrier that goes off and is still alone is joined with its site, or else with every cell.
    """
    covers, count = fleet.hardware.covers, len(is_changed)
    covered = np.repeat(np.arange(count), np.diff(covers.starts))
    links = np.stack([covered, covers.items])[:, is_changed[covered]]
    group = np.arange(count)
    for places in (fleet.inventory.sectors, sites_of(fleet), dict.fromkeys(fleet.names, "")):
        first: dict[str, int] = {}
        anchor = np.array(
            [
                first.setdefault(places[n], c) if n in places else c
                for c, n in enumerate(fleet.names)
            ]
        )
        is_alone = goes_off & (np.bincount(group)[group] == 1)
        joins = np.isin(anchor, anchor[is_alone]) | (places is fleet.inventory.sectors)
        links = np.hstack([links, [np.flatnonzero(joins), anchor[joins]]])
        graph = coo_array((np.ones(links.shape[1]), tuple(links)), (count, count))
        group = connected_components(graph, directed=False)[1]
    return group.astype(np.int64)


def sites_of(fleet: Fleet) -> dict[str, str]:
    return fleet.readings.stations or fleet.inventory.sites
