"""Training the load forecast on the training days.

The margin above the forecast's centre is the least that keeps the shortfall limit on training
days, each forecast by trees that never saw it, and planned and scored as the backtest will be.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from greenctl.studies.counters.forecast.features import History, features_of
from greenctl.studies.counters.forecast.model import fit_models
from greenctl.studies.counters.forecast.plan import forecast, history_of, need_of, origins_of
from greenctl.studies.counters.forecast.policy import CounterPolicy, QuantileModel
from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.planner import Planner
from greenctl.studies.counters.planning.scoring import allowed_shortfalls, score_plan
from greenctl.support.progress import Progress

_FOLDS = 3
_LEAST_ROWS = 20
_MOST_ROWS = 60_000
"""Of each of the two kinds: as measured, and with made-up gaps."""
_MOST_SAMPLED_PERIODS = 4_000_000
_MOST_VALIDATED_PERIODS = 2_000_000
_DAYS_TO_LEARN_WEEKENDS = 9
_GAP_SHARES = (0.0, 0.7)
_LARGEST_MARGIN = 16.0
_BEYOND_WORST = 1.2
"""Where no period may be short, later days must be allowed a worse one than training had."""


@dataclass(frozen=True)
class Trained:
    """A policy, and how its forecast for the next period came about."""

    policy: CounterPolicy
    rows: int
    validation_shortfall_pct: float | None


def train(fleet: Fleet, progress: Progress) -> Trained:
    """Learn the forecasts for the next period and the next day."""
    readings, settings = fleet.readings, fleet.scenario.optimizers.cart
    clock = readings.clock
    untrained = CounterPolicy(
        model=settings.model,
        step_s=clock.step_s,
        trained_until_s=clock.start_s + readings.holdout_start * clock.step_s,
        min_history_h=settings.min_history_h,
        reads_users=readings.users is not None,
        reads_weekends=readings.holdout_start >= _DAYS_TO_LEARN_WEEKENDS * clock.per_day,
        next_period=None,
        day_ahead=None,
    )
    next_period, rows, shortfall_pct = _train_model(fleet, untrained, False, progress)
    day_ahead, _, _ = _train_model(fleet, untrained, True, progress)
    models = {"next_period": next_period, "day_ahead": day_ahead}
    return Trained(untrained.model_copy(update=models), rows, shortfall_pct)


def _train_model(
    fleet: Fleet, policy: CounterPolicy, day_ahead: bool, progress: Progress
) -> tuple[QuantileModel | None, int, float | None]:
    stop, per_day = fleet.readings.holdout_start, fleet.readings.clock.per_day
    history = history_of(fleet, policy)
    rng = np.random.default_rng([fleet.scenario.simulation.seed, day_ahead])
    rows, target, period = _examples(history, stop, day_ahead, rng)
    if len(rows) < _LEAST_ROWS:
        return None, 0, None
    # Folds are whole days, counted back from the end, or parts of a day where there are few.
    span = int(np.clip((stop - period.min()) // _FOLDS, 1, per_day))
    fold = (stop - 1 - np.arange(stop)) // span % _FOLDS
    stage, seed = "Training for the next " + ("day" if day_ahead else "period"), rng.integers(2**31)
    # The last fit leaves no fold out.
    kept = [fold[period] != left_out for left_out in range(_FOLDS + 1)]
    if not all(part.any() for part in kept):
        return None, 0, None
    progress(stage, 0, f"{len(rows):,} cell-periods")
    models = fit_models([(rows[part], target[part]) for part in kept], policy.model, int(seed))
    progress(stage, 0.7, "choosing the margin")
    days = max(_MOST_VALIDATED_PERIODS // len(history.load) // per_day, _FOLDS)
    periods = np.arange(stop - min(days, stop // per_day or 1) * min(per_day, stop), stop)
    origins = origins_of(fleet, periods, int(periods[0]), day_ahead)
    centre, spread = forecast(history, models[:-1], fold[periods], periods, origins)
    found = _least_margin(fleet, centre, spread, int(periods[0]), day_ahead)
    progress(stage, 1, "")
    if found is None:
        return None, 0, None
    return models[-1].model_copy(update={"margin": found[0]}), len(rows), found[1]


def _examples(
    history: History, stop: int, day_ahead: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]:
    """Return features, targets and periods from before `stop`.

    Half come from a copy with gaps cut into it, so that the trees learn how little an old
    reading says, even from an export that has no gaps yet.
    """
    most = max(_MOST_SAMPLED_PERIODS // stop, 1)
    cells = np.sort(rng.permutation(len(history.load))[:most])
    load = np.ascontiguousarray(history.load[cells, :stop])
    users = None if history.users is None else np.ascontiguousarray(history.users[cells, :stop])
    hour = np.arange(stop) // history.clock.count(HOUR_S)
    lost = rng.random((len(load), hour[-1] + 1)) < rng.uniform(*_GAP_SHARES, (len(load), 1))
    gappy = np.where(lost[:, hour], np.float32(np.nan), load)
    known = np.flatnonzero(~np.isnan(load))
    parts = []
    for seen, least_h in ((load, history.min_history_h), (gappy, history.min_history_h * 0.75)):
        chosen = np.sort(rng.choice(known, min(len(known), _MOST_ROWS), replace=False))
        cell, period = np.divmod(chosen, stop)
        lead = rng.integers(history.clock.per_day if day_ahead else 1, size=len(cell))
        view = replace(history, load=seen, users=users, min_history_h=least_h)
        rows = features_of(view, cell, period, np.maximum(period - lead, 0))
        usable = ~np.isnan(rows[:, 0])
        parts.append((rows[usable], np.sqrt(load[cell, period][usable]), period[usable]))
    rows, target, period = map(np.concatenate, zip(*parts, strict=True))
    return rows, target, period


def _least_margin(
    fleet: Fleet, centre: NDArray, spread: NDArray, start: int, day_ahead: bool
) -> tuple[float, float] | None:
    """Return the margin and its shortfall, or None if these days cannot show the limit is kept."""
    limit = fleet.scenario.qos.max_shortfall_pct / 100
    window = slice(start, start + centre.shape[1])
    errors = (np.sqrt(fleet.readings.load[:, window]) - centre) / spread
    decided = ~np.isnan(errors)
    # Where steps are coarse any margin may pass, so it also stays a high quantile of the errors.
    low = np.quantile(errors[decided], max(1 - 5 * limit, 0.5)) if decided.any() else 0.0
    low, high = float(np.clip(low, 0, _LARGEST_MARGIN)), _LARGEST_MARGIN
    found, held_out = None, fleet.readings.clock.periods - fleet.readings.holdout_start
    for _ in range(11):
        margin = (low + high) / 2
        need = need_of(fleet, centre + np.float32(margin) * spread, start, day_ahead)
        plan = Planner(fleet, start, fleet.dwell).plan(need)
        short, served = score_plan(fleet, plan, start).counts(where=decided)
        if served * limit < 1:
            return None
        # The fewer periods that the limit is judged on, the more room chance needs.
        judged = served * min(held_out / decided.any(axis=0).sum(), 1)
        allowed = allowed_shortfalls(judged, limit) * served / judged
        if short <= allowed:
            beyond = _BEYOND_WORST if allowed < 1 else 1
            high, found = margin, (margin * beyond, float(100 * short / served))
        else:
            low = margin
    return found
