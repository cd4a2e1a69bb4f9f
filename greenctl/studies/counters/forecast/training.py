"""Training the three forecasts on the training days of the cells that a plan can affect."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from greenctl.scenario.models.plans import PlanForm
from greenctl.studies.counters.forecast.features import History, features_of
from greenctl.studies.counters.forecast.forecaster import Forecaster
from greenctl.studies.counters.forecast.margin import least_margin
from greenctl.studies.counters.forecast.model import fit_models, fit_profile_model
from greenctl.studies.counters.forecast.plan import plan_fixed, plan_standing, standing_columns
from greenctl.studies.counters.forecast.policy import CounterPolicy, QuantileModel
from greenctl.studies.counters.forecast.profile import (
    DAYS_TO_LEARN_WEEKENDS,
    DEVIATIONS,
    LASTING_DEVIATIONS,
    PROFILE_FEATURES,
)
from greenctl.studies.counters.ingest.clock import HOUR_S
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.studies.counters.planning.hardware import Plan
from greenctl.studies.counters.planning.routines import Routines
from greenctl.support.progress import Progress

_FOLDS = 3
_LEAST_ROWS = 20
_MOST_ROWS = 60_000
"""For the next period, of each of two kinds: as measured, and with made-up gaps."""
_MOST_SAMPLED_PERIODS = 4_000_000
_MOST_VALIDATED_PERIODS = 2_000_000
_MOST_PROFILE_DAYS = 21
_STANDING_PLANS = 3
_VALIDATION_EFFORT = 0.05
_GAP_SHARES = (0.0, 0.7)


@dataclass(frozen=True)
class Fitted:
    """One form's forecast, and how it came about."""

    model: QuantileModel | None = None
    rows: int = 0
    validation_shortfall_pct: float | None = None


def train(
    fleet: Fleet, routines: Routines, progress: Progress, saved: CounterPolicy | None = None
) -> tuple[CounterPolicy, Fitted]:
    """Return the policy, and its chosen form's forecast. A `saved` one keeps that of `live`."""
    readings, settings = fleet.readings, fleet.scenario.optimizers.cart
    clock = readings.clock
    policy = saved or CounterPolicy(
        plan=fleet.counters.plan,
        model=settings.model,
        step_s=clock.step_s,
        trained_until_s=clock.start_s + readings.holdout_start * clock.step_s,
        min_history_h=settings.min_history_h,
        reads_users=readings.users is not None,
        reads_weekends=readings.holdout_start >= DAYS_TO_LEARN_WEEKENDS * clock.per_day,
        next_period=None,
        day_ahead=None,
    )
    forecaster = Forecaster(fleet, routines, policy, _sampled_cells(fleet))
    fitted: dict[PlanForm, Fitted] = {"live": Fitted(policy.next_period)}
    forms: tuple[PlanForm, ...] = ("standing", "day-ahead", "live")
    for number, form in enumerate(forms[:2] if saved else forms):
        progress("Training", number / len(forms), form)
        rng = np.random.default_rng([fleet.scenario.simulation.seed, form != "live"])
        if not len(forecaster.cells) or not readings.holdout_start:
            fitted[form] = Fitted()
        elif form == "live":
            fitted[form] = _train_live(forecaster, policy, rng)
        else:
            fitted[form] = _train_from_profiles(forecaster, policy, form == "standing", rng)
    progress("Training", 1, "")
    names = dict(zip(forms, ("standing", "day_ahead", "next_period"), strict=True))
    models = {name: fitted[form].model for form, name in names.items()}
    return policy.model_copy(update=models | {"version": 2}), fitted[policy.plan]


def _sampled_cells(fleet: Fleet) -> NDArray[np.int64]:
    """Return the switchable cells: of a large fleet, those of an even sample of its sectors."""
    sectors, stop = fleet.hardware.sectors, max(fleet.readings.holdout_start, 1)
    share = _MOST_SAMPLED_PERIODS / stop / max(len(sectors.items), 1)
    taken = np.diff(np.floor(np.arange(-1, len(sectors.starts) - 1) * min(share, 1))) > 0
    return np.sort(sectors.items[taken[sectors.owners()]])


def _with_margin(model: QuantileModel, rows: int, found: tuple[float, float] | None) -> Fitted:
    if found is None:
        return Fitted()
    return Fitted(model.model_copy(update={"margin": found[0]}), rows, found[1])


def _train_from_profiles(
    forecaster: Forecaster, policy: CounterPolicy, is_standing: bool, rng: np.random.Generator
) -> Fitted:
    """Learn from the last training days, each seen from an origin before it.

    A standing plan stays for as long as the held-out days last, as far as there are days to try.
    """
    fleet, clock = forecaster.fleet, forecaster.fleet.readings.clock
    stop, per_day = fleet.readings.holdout_start, clock.per_day
    whole_days = stop // per_day
    days = min(max(whole_days - 2, min(whole_days - 1, 1)), _MOST_PROFILE_DAYS)
    if days < 1:
        return Fitted()
    held_out = max((clock.periods - stop) // per_day, 1)
    span = per_day * (min(held_out, max(days // _STANDING_PLANS, 1)) if is_standing else 1)
    origins = list(range(stop - days * per_day // span * span, stop, span))
    profile, load = forecaster.profiles()[0], forecaster.histories[0].load
    examples = []
    for origin in origins:
        ahead = np.s_[origin : origin + span]
        rows = profile.features(origin, fleet.is_rest_day[ahead] * 1, fleet.time_of_day[ahead])
        usable = np.flatnonzero(~np.isnan(rows[:, :, 0] + load[:, ahead]))
        usable = np.sort(rng.permutation(usable)[: 2 * _MOST_ROWS // len(origins)])
        target = np.sqrt(load[:, ahead].ravel()[usable])
        examples.append((rows.reshape(-1, len(PROFILE_FEATURES))[usable], target))
    rows, target = map(np.concatenate, zip(*examples, strict=True))
    if len(rows) < _LEAST_ROWS:
        return Fitted()
    deviations = LASTING_DEVIATIONS if is_standing else DEVIATIONS
    seed = int(rng.integers(2**31))
    model = fit_profile_model(rows, target, deviations, len(origins), policy.model, seed)
    periods = max(_MOST_VALIDATED_PERIODS // len(fleet.switchable), 7 * per_day)
    origins = origins[-max(periods // span, 1) :]
    start = origins[0]
    if not is_standing:
        daily = forecaster.day_ahead(model, start, stop)
        found = least_margin(
            fleet, daily.load, start, lambda margin: plan_fixed(fleet, daily, start, margin, True)
        )
        return _with_margin(model, len(rows), found)
    forecasts = list(zip(forecaster.standing(model, origins), origins, strict=True))

    def plan(margin: float) -> Plan:
        return np.hstack(
            [
                plan_standing(fleet, forecast, margin, _VALIDATION_EFFORT).plan[
                    :, standing_columns(fleet, np.s_[origin : origin + span])
                ]
                for forecast, origin in forecasts
            ]
        )

    column = fleet.is_rest_day * per_day + fleet.time_of_day
    unrolled = np.dstack([f.load[:2, :, column[at : at + span]] for f, at in forecasts])
    return _with_margin(model, len(rows), least_margin(fleet, unrolled, start, plan))


def _train_live(forecaster: Forecaster, policy: CounterPolicy, rng: np.random.Generator) -> Fitted:
    """Choose the margin on days that are each forecast by trees which never saw them."""
    fleet = forecaster.fleet
    stop, per_day = fleet.readings.holdout_start, fleet.readings.clock.per_day
    rows, target, period = _examples(forecaster.histories[0], stop, rng)
    if len(rows) < _LEAST_ROWS:
        return Fitted()
    # Folds are whole days, counted back from the end, or parts of a day where there are few.
    span = int(np.clip((stop - period.min()) // _FOLDS, 1, per_day))
    fold = (stop - 1 - np.arange(stop)) // span % _FOLDS
    # The last fit leaves no fold out.
    kept = [fold[period] != left_out for left_out in range(_FOLDS + 1)]
    if not all(part.any() for part in kept):
        return Fitted()
    seed = int(rng.integers(2**31))
    models = fit_models([(rows[part], target[part]) for part in kept], policy.model, seed)
    days = max(_MOST_VALIDATED_PERIODS // len(fleet.switchable) // per_day, _FOLDS)
    start = stop - min(days, stop // per_day or 1) * min(per_day, stop)
    forecast = forecaster.live(models[:-1], start, stop, fold[start:stop])
    found = least_margin(
        fleet,
        forecast.load,
        start,
        lambda margin: plan_fixed(fleet, forecast, start, margin, False),
    )
    return _with_margin(models[-1], len(rows), found)


def _examples(
    history: History, stop: int, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]:
    """Return features, targets and periods from before `stop`.

    Half come from a copy with gaps cut into it, so that the trees learn how little an old
    reading says, even from an export that has no gaps yet.
    """
    load = np.ascontiguousarray(history.load[:, :stop])
    users = None if history.users is None else np.ascontiguousarray(history.users[:, :stop])
    hour = np.arange(stop) // history.clock.count(HOUR_S)
    lost = rng.random((len(load), hour[-1] + 1)) < rng.uniform(*_GAP_SHARES, (len(load), 1))
    gappy = np.where(lost[:, hour], np.float32(np.nan), load)
    known = np.flatnonzero(~np.isnan(load))
    parts = []
    for seen, least_h in ((load, history.min_history_h), (gappy, history.min_history_h * 0.75)):
        chosen = np.sort(rng.choice(known, min(len(known), _MOST_ROWS), replace=False))
        cell, period = np.divmod(chosen, stop)
        view = replace(history, load=seen, users=users, min_history_h=least_h)
        rows = features_of(view, cell, period, period)
        usable = ~np.isnan(rows[:, 0])
        parts.append((rows[usable], np.sqrt(load[cell, period][usable]), period[usable]))
    rows, target, period = map(np.concatenate, zip(*parts, strict=True))
    return rows, target, period
