"""What PPO and DQN share around their updates: experience, validation and checkpoints."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from greenctl.scenario.models.learners import LearnerSettings
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.experience import Experience, Player
from greenctl.studies.packet.learners.torch_setup import diverged
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.policies.price_search import (
    NEAR,
    PRICES,
    measure_slope,
    meet_limit,
    merit,
)
from greenctl.studies.packet.policies.rules import Rule
from greenctl.studies.packet.policies.tuned import (
    FINAL_EFFORT,
    LIMITED_PRICE,
    price_for_halving,
    shadow_price,
)
from greenctl.studies.packet.policies.validator import Task, Trial, Validator, best_of
from greenctl.studies.packet.report import CurvePoint, Training
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.progress import Progress

MOST_CHECKPOINTS, STEPS_PER_CHECKPOINT = 16, 50_000
DEFAULT_STEPS = 6_000_000
HORIZON_DEADLINES, HORIZON_DELAYS = 5, 2
MOST_FINALISTS = 3
WEAKENED_SHARES = (0.5, 0.2, 0.05)
CHECKPOINT_REACH = 0.02
"""Checkpoints within this share of throughput of a limit are compared as if they were at it."""


@dataclass(frozen=True)
class TrainingTask:
    """What a learner is to solve, and the tuned rule that it starts from."""

    task: Task
    rule: Rule
    others: tuple[tuple[Task, Rule], ...] = ()
    """The same cells and users at other loads. They give experience, but judge no checkpoint."""


Update = Callable[[Experience, float], Mapping[str, float]]
"""Gathers one batch and learns from it, given the share of the training that is done. It returns
its diagnostics, by the names of `CurvePoint`."""


def _horizon(start: Trial[Rule], task: Task) -> float:
    """Return the slots over which a cost is discounted by e: a file's life, or a sleep's."""
    sim, users = task.initial.sim, start.measured.users
    in_reach = sim.levels["wake"] < sim.users["deadline"].max(initial=0)
    repays = sim.levels["break_even"][in_reach].max(initial=0)
    deadlines = sim.cells["deadline"][sim.cells["covered_rate"] > 0]
    life = HORIZON_DEADLINES * float(np.median(deadlines)) if len(deadlines) else 0
    if start.policy.settings.max_wait_s < math.inf:
        delay = users["delay_sum"].sum() / max(users["delivered"].sum(), 1)
        life = min(life, max(HORIZON_DELAYS * delay, sim.cells["ssb_period"].max()))
    return max(life, repays, 4)


def _priced(task: Task, rule: Rule) -> Rule:
    """A plain rule has no price of throughput, but a learner that starts from it needs one."""
    limits = task.limits
    price = LIMITED_PRICE if limits.binds_throughput else price_for_halving(limits.price_pct)
    return rule if rule.settings.price else rule.with_settings(price=max(price, PRICES[0]))


def _reward_weight(validator: Validator, start: Trial[Rule]) -> float:
    """Return what throughput is really worth where the rule stands, over the rule's own price."""
    task, rule = validator.task, start.policy
    if not task.limits.binds_throughput:
        price = rule.stakes(task.initial).price
        return shadow_price(start, task.limits.price_pct) / max(price, 1e-300)
    weight = measure_slope(validator, start) / (rule.settings.price * validator.awake.power_w)
    return max(weight, 1.0)


def _experience(work: TrainingTask, validator: Validator, settings: LearnerSettings) -> Experience:
    task, start = work.task, validator.trial(_priced(work.task, work.rule))
    pairs, weight = ((task, work.rule), *work.others), _reward_weight(validator, start)
    players = [
        Player(each, _priced(each, rule), validator.attainable[0], weight) for each, rule in pairs
    ]
    stated = settings.horizon_ms and settings.horizon_ms / 1000 / task.initial.network.slot_s
    horizon = stated or _horizon(start, task)
    return Experience([each for each, _ in pairs], players, horizon, settings.width)


def train(
    algo: str,
    work: TrainingTask,
    settings: LearnerSettings,
    networks: ActorCritic,
    update: Update,
    progress: Progress,
) -> tuple[NetworkPolicy, Training]:
    """Repeat `update`, and return the checkpoint that is best on validation traffic.

    Each checkpoint also tells the player how much throughput would just keep the limit.
    """
    started, task = time.perf_counter(), work.task
    validator = Validator(task, Split.VALIDATION)
    experience = _experience(work, validator, settings)
    player, steps = experience.players[0], settings.steps or DEFAULT_STEPS
    checkpoints = min(2 + steps // STEPS_PER_CHECKPOINT, MOST_CHECKPOINTS)
    curve: list[CurvePoint] = []
    trials: list[Trial[NetworkPolicy]] = []
    diagnostics: Mapping[str, float] = {}

    def validate() -> str:
        policy = NetworkPolicy(networks.export(), player.rule, task.limits.late_share)
        if not all(np.isfinite(weights).all() for weights in policy.scorer):
            raise diverged(algo)
        trial = validator.trial(policy)
        trials.append(trial)
        # Throughput that has a price as well as a limit is not given away just to reach the limit.
        if trial.excess > (0 if task.limits.price_pct else -math.inf):
            player.hold_throughput(1 + trial.excess / max(1 - trial.loss, 0.1))
        point = CurvePoint(
            steps=experience.steps,
            seconds=time.perf_counter() - started,
            power_w=trial.measured.power_w,
            late_pct=100 * trial.measured.late_share,
            throughput_loss_pct=100 * trial.loss,
            **diagnostics,
        )
        curve.append(point)
        return (
            f"{point.power_w:.4g} W, {100 * trial.loss:.0f}% UPT lost, {point.late_pct:.2f}% late"
        )

    # The untrained network starts the curve. It has learned nothing, so it is no checkpoint.
    is_finished, status = False, validate()
    untrained = trials.pop()
    with suppress(KeyboardInterrupt):
        features = experience.calibrate(networks.export())
        if experience.has_choices:
            networks.standardize(features)
        while (done := experience.spent_steps / steps) < 1 and experience.has_choices:
            progress("training", done, status)
            diagnostics = update(experience, done)
            if (len(trials) + 1) / checkpoints <= experience.spent_steps / steps < 1:
                status = validate()
        is_finished = True
    progress("training", 1, validate())

    untrained, best = _settle(validator, untrained, trials, player.reward_weight)
    return best.policy, Training(
        seconds=time.perf_counter() - started,
        steps=experience.steps,
        slots=experience.slots,
        untrained_power_w=untrained.measured.power_w,
        trained_power_w=best.measured.power_w,
        untrained_throughput_loss_pct=100 * untrained.loss,
        trained_throughput_loss_pct=100 * best.loss,
        interrupted=None if is_finished else True,
        curve=curve,
    )


def _settle(
    validator: Validator,
    untrained: Trial[NetworkPolicy],
    trials: list[Trial[NetworkPolicy]],
    reward_weight: float,
) -> tuple[Trial[NetworkPolicy], Trial[NetworkPolicy]]:
    """Return the first weights and the best checkpoint, each at a price that keeps the limits."""
    slope_w = reward_weight * trials[-1].policy.rule.settings.price * validator.awake.power_w
    ranked = sorted(trials, key=lambda trial: merit(validator, trial, CHECKPOINT_REACH, slope_w))

    def guarded(trial: Trial[NetworkPolicy]) -> Trial[NetworkPolicy]:
        uses_guard = trial.policy.rule.is_guarded or not trial.is_punctual
        return validator.tune_guard(trial) if uses_guard else trial

    # The guard can still be tightened, so a cheap checkpoint that is late gets another chance.
    cheapest = min(trials, key=lambda trial: trial.rank.cost_w)
    late = [] if cheapest is ranked[0] or cheapest.is_punctual else [guarded(cheapest)]
    if not validator.task.limits.binds_throughput:
        return untrained, best_of(guarded(ranked[0]), *late)
    final = Validator(validator.task, Split.VALIDATION, FINAL_EFFORT)

    def at_limit(trial: Trial[NetworkPolicy]) -> Trial[NetworkPolicy]:
        return meet_limit(final, final.trial(trial.policy))

    # Whole cells start to sleep at some prices, so one checkpoint may have none near the limit.
    finalists = [at_limit(trial) for trial in late]
    for trial in ranked[:MOST_FINALISTS]:
        finalists.append(at_limit(guarded(trial)))
        if finalists[-1].is_acceptable and finalists[-1].excess > -NEAR / 4:
            break
    first, best = at_limit(untrained), best_of(*finalists)
    # A network can learn to sleep at any price. Weighing it less lets the price act again.
    for share in WEAKENED_SHARES:
        if best.is_acceptable or not first.is_acceptable:
            break
        weakened = _weakened(ranked[0].policy, share).with_rule(first.policy.rule)
        best = best_of(best, meet_limit(final, final.trial(weakened)))
    return first, best


def _weakened(policy: NetworkPolicy, share: float) -> NetworkPolicy:
    """Return the policy with only a share of what the network adds to the initial bias."""
    return replace(policy, scorer=policy.scorer._replace(last=share * policy.scorer.last))
