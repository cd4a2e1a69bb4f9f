"""What the paper's PPO and DQN share: Table II, and iterations over a batch of runs."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from greenctl.scenario.models.learners import LearnerSettings
from greenctl.scenario.models.paper import PaperRewards
from greenctl.studies.packet.kernel.state import BY_SLOT
from greenctl.studies.packet.learners.paper.mdp import EPISODE_SLOTS, PaperMdp
from greenctl.studies.packet.policies.slots import step_slots
from greenctl.studies.packet.policies.validator import Task
from greenctl.studies.packet.report import CurvePoint, Training
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Ints
from greenctl.support.perceptron import Singles
from greenctl.support.problems import Problem, ProblemsFound
from greenctl.support.progress import Progress

Settings = TypeVar("Settings", bound=LearnerSettings)

DISCOUNT = 0.98
ITERATIONS = 300
RUNS, ITERATION_SLOTS = 64, 100
CURVE_POINTS = 30
MAX_OUTPUTS = 5000
PUBLISHED = {"learning_rate": 0.003, "gae_lambda": 0.95, "clip": 0.2, "entropy_bonus": 0.0}
ASSUMED = {
    "steps": ITERATIONS * RUNS * ITERATION_SLOTS,
    "minibatch": 800,
    "epochs": 4,
    "epsilon": 1,
}


class Rollout(NamedTuple):
    """One iteration. Each array is [slot, run, ...], and `states` has one slot more."""

    states: Singles
    options: Ints
    rewards: Singles


def with_paper_values(settings: Settings) -> Settings:
    """Return the settings with the preset's values wherever the file states none."""
    unstated = type(settings).model_fields.keys() - settings.model_fields_set
    values = PUBLISHED | ASSUMED
    return settings.model_copy(update={key: values[key] for key in unstated & values.keys()})


def paper_mdp(task: Task, algo: str) -> PaperMdp:
    """Return the task's decision process, unless one flat network for it would be too large."""
    mdp = PaperMdp.of(task.initial)
    if mdp.offsets.size > MAX_OUTPUTS:
        message = (
            f"the paper's one network for all cells and users would have {mdp.offsets.size:,} "
            f"outputs here, and the limit is {MAX_OUTPUTS:,}"
        )
        hint = "remove the preset: the default networks are the same size for any scenario"
        raise ProblemsFound(Problem("limit", ("optimizers", algo, "preset"), message, hint))
    return mdp


def iterate(
    task: Task,
    mdp: PaperMdp,
    settings: LearnerSettings,
    explore: Callable[[Singles], Ints],
    learn: Callable[[Rollout, float], None],
    progress: Progress,
) -> Training:
    """Alternate between gathering with `explore` and `learn`, which is told the share done.

    As in the paper, the last policy is the result, and the curve is measured while exploring.
    """
    started, runs = time.perf_counter(), Runs(task.initial, task.seed, Split.TRAINING, RUNS)
    batch = RUNS * ITERATION_SLOTS
    iterations = -(-settings.steps // batch) if settings.steps else ITERATIONS
    curve: list[CurvePoint] = []
    done, status = 0, ""
    with suppress(KeyboardInterrupt):
        while done < iterations:
            progress("training", done / iterations, status)
            episode, slot = divmod(done * ITERATION_SLOTS, EPISODE_SLOTS)
            for run in range(0 if slot else RUNS):
                runs.restart(run, episode * RUNS + run, BY_SLOT)
            rollout, power_w, late_share = _gather(runs, mdp, explore, settings.paper_rewards)
            learn(rollout, (done + 1) / iterations)
            done += 1
            reward = float(rollout.rewards.mean())
            status = f"{power_w:.4g} W, reward {reward:.2f} a slot"
            if (iterations - done) % max(iterations // CURVE_POINTS, 1) == 0:
                seconds = time.perf_counter() - started
                metrics = {"power_w": power_w, "late_pct": 100 * late_share, "reward": reward}
                curve.append(CurvePoint(steps=done * batch, seconds=seconds, **metrics))
    progress("training", 1, status)
    return Training(
        seconds=time.perf_counter() - started,
        steps=done * batch,
        slots=done * batch,
        interrupted=done < iterations or None,
        curve=curve,
    )


def _gather(
    runs: Runs,
    mdp: PaperMdp,
    explore: Callable[[Singles], Ints],
    coefficients: PaperRewards,
) -> tuple[Rollout, float, float]:
    """Return one iteration's slots, the cells' mean power, and the share of late deliveries."""
    first = state = step_slots(runs)
    delivered = runs.sim.users["delivered"].sum()
    states, options, rewards = [mdp.observe(state)], [], []
    for _ in range(ITERATION_SLOTS):
        options.append(explore(states[-1]))
        before, state = state, step_slots(runs, mdp.action(options[-1]))
        states.append(mdp.observe(state))
        rewards.append(mdp.reward(before, state, coefficients))
    seconds = ITERATION_SLOTS * runs.initial.network.slot_s
    delivered = runs.sim.users["delivered"].sum() - delivered
    return (
        Rollout(np.array(states), np.array(options), np.array(rewards, np.float32)),
        float((state.energy_j - first.energy_j).mean() / seconds),
        min(float((state.late - first.late).sum() / max(delivered, 1)), 1),
    )
