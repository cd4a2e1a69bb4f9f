"""What PPO and DQN share around their updates: experience, validation and checkpoints."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from greenctl.scenario.models.learners import LearnerSettings
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.experience import Experience
from greenctl.studies.packet.policies.guard_margins import GuardMargins
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.policies.validator import Trial, Validator
from greenctl.studies.packet.report import CurvePoint, Training
from greenctl.studies.packet.simulation.initial_state import InitialState
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.progress import Progress

CHECKPOINTS = 12
# In a large network one choice is a smaller part of its reward, so it takes longer to learn.
STEPS_PER_CELL, STEPS_RANGE = 250_000, (6_000_000, 20_000_000)


@dataclass(frozen=True)
class TrainingTask:
    """What a learner is to solve. `margins` is the guard's setting to start from."""

    initial: InitialState
    seed: int
    late_limit: float
    margins: GuardMargins


Update = Callable[[Experience, float], None]
"""Gathers one batch and learns from it, given the share of the training that is done."""


def train(
    task: TrainingTask,
    settings: LearnerSettings,
    networks: ActorCritic,
    update: Update,
    progress: Progress,
) -> tuple[NetworkPolicy, Training]:
    """Repeat `update`, and return the checkpoint that is best on validation traffic."""
    started = time.perf_counter()
    validator = Validator(task.initial, task.seed, Split.VALIDATION, task.late_limit)
    experience = Experience(
        task.initial, task.seed, task.late_limit, task.margins, validator.attainable[0]
    )
    steps = settings.steps or int(
        np.clip(STEPS_PER_CELL * len(task.initial.sim.cells), *STEPS_RANGE)
    )
    curve: list[CurvePoint] = []
    trials: list[Trial[NetworkPolicy]] = []

    def validate() -> str:
        trial = validator.trial(NetworkPolicy(networks.export(), task.margins, task.late_limit))
        trials.append(trial)
        power_w, late_pct = trial.measured.power_w, 100 * trial.measured.late_share
        seconds = time.perf_counter() - started
        curve.append(
            CurvePoint(steps=experience.steps, seconds=seconds, power_w=power_w, late_pct=late_pct)
        )
        return f"{power_w:.4g} W, {late_pct:.2f}% late"

    # The untrained network starts the curve. It has learned nothing, so it is no checkpoint.
    is_finished, status = False, validate()
    untrained = trials.pop()
    with suppress(KeyboardInterrupt):
        while (done := experience.spent_steps / steps) < 1 and experience.has_choices:
            progress("training", done, status)
            update(experience, done)
            if (len(trials) + 1) / CHECKPOINTS <= experience.spent_steps / steps < 1:
                status = validate()
        is_finished = True
    progress("training", 1, validate())

    # The guard can still be tightened or loosened, so a checkpoint is judged with its best setting.
    finalists = {
        min(range(len(trials)), key=lambda number: trials[number].rank),
        int(np.argmin([trial.measured.power_w for trial in trials])),
    }
    best = min(
        (validator.tune_guard(trials[number]) for number in sorted(finalists)),
        key=lambda trial: trial.rank,
    )
    return best.policy, Training(
        seconds=time.perf_counter() - started,
        steps=experience.steps,
        slots=experience.slots,
        untrained_power_w=untrained.measured.power_w,
        trained_power_w=best.measured.power_w,
        interrupted=None if is_finished else True,
        curve=curve,
    )
