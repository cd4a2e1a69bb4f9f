"""What PPO and DQN share around their updates: experience, validation and checkpoints."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np
import torch

from greenctl.optimizers.experience import Experience
from greenctl.optimizers.networks import Networks
from greenctl.packets.blueprint import Blueprint
from greenctl.packets.caution import Caution
from greenctl.packets.learned import NetworkPolicy
from greenctl.packets.streams import Purpose
from greenctl.packets.trials import Judge, Trial
from greenctl.problems import Problem, ProblemsFound
from greenctl.progress import Progress
from greenctl.results.packet import CurvePoint, Training
from greenctl.scenario.models.learners import LearnerSettings

CHECKPOINTS = 12
# In a large network one choice is a smaller part of its reward, so it takes longer to learn.
STEPS_PER_CELL, STEPS_RANGE = 250_000, (6_000_000, 20_000_000)


@dataclass(frozen=True)
class Task:
    """What a learner is to solve. `caution` is the guard's setting to start from."""

    blueprint: Blueprint
    seed: int
    late_limit: float
    caution: Caution


Update = Callable[[Experience, float], None]
"""Gathers one batch and learns from it, given the share of the training that is done."""


def torch_device(name: str, algo: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        message = f"torch cannot use the device `{name}`: {str(error).splitlines()[0]}"
        path = ("optimizers", algo, "device")
        raise ProblemsFound(Problem("no-device", path, message, "use `cpu`")) from None


@contextmanager
def one_thread() -> Iterator[None]:
    """Results then repeat whatever `--jobs` is, and these small layers gain little from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor, learning_rate: float) -> None:
    optimizer.param_groups[0]["lr"] = learning_rate
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def train(
    task: Task, settings: LearnerSettings, networks: Networks, update: Update, progress: Progress
) -> tuple[NetworkPolicy, Training]:
    """Repeat `update`, and return the checkpoint that is best on validation traffic."""
    started = time.perf_counter()
    judge = Judge(task.blueprint, task.seed, Purpose.VALIDATION, task.late_limit)
    experience = Experience(
        task.blueprint, task.seed, task.late_limit, task.caution, judge.attainable
    )
    steps = settings.steps or int(
        np.clip(STEPS_PER_CELL * len(task.blueprint.sim.cells), *STEPS_RANGE)
    )
    curve: list[CurvePoint] = []
    trials: list[Trial[NetworkPolicy]] = []

    def validate() -> str:
        trial = judge.trial(NetworkPolicy(networks.export(), task.caution, task.late_limit))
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
        (_with_best_caution(judge, trials[number].policy) for number in sorted(finalists)),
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


def _with_best_caution(judge: Judge, policy: NetworkPolicy) -> Trial[NetworkPolicy]:
    return judge.boldest(lambda caution: replace(policy, caution=caution), policy.caution)
