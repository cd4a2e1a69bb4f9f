"""That PPO and DQN learn. They start from a poor rule here, so the first weights cannot pass."""

from dataclasses import replace

import numpy as np
import pytest

import greenctl
from greenctl.scenario.models.learners import DqnSettings, PpoSettings
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.experience import Experience, Player
from greenctl.studies.packet.learners.train import train_learner
from greenctl.studies.packet.learners.training import TrainingTask
from greenctl.studies.packet.policies.guard_margins import GUARD_SETTINGS
from greenctl.studies.packet.policies.rules import no_sleep
from greenctl.studies.packet.policies.tuned import tune
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.simulation.measure import RunLength
from greenctl.studies.packet.simulation.throughput import throughput_loss
from greenctl.support.progress import silent
from tests.studies.packet.networks import load, one_cell
from tests.studies.packet.optimum import optimal_power_w

SETTINGS = {"ppo": PpoSettings, "dqn": DqnSettings}


@pytest.fixture(scope="module")
def trap():
    """Return a cell whose deepest level is in time but never repays, and its exact optimum."""
    sleep = {
        "light": {"power_w": 2, "transition_ms": 1, "transition_j": 0.001},
        "deep": {"power_w": 1, "transition_ms": 2, "transition_j": 0.006},
        "deeper": {"power_w": 0.5, "transition_ms": 3, "transition_j": 0.02},
    }
    traffic = {"model": "ftp3", "size_bytes": 1, "mean_interarrival_ms": 20}
    radio, qos = {"sleep": sleep, "sleep_entry": "direct"}, {"throughput_price_pct": 0}
    document = one_cell(radio, traffic, deadline_ms=10.01, qos=qos, simulation={"duration_s": 100})
    setup = prepare(load(document))
    moves = setup.network.radios[0].moves
    move_j = {move.destination: move.energy_j * 1e3 for move in moves if move.source == 0}
    return setup, optimal_power_w([4, 2, 1, 0.5], [0, 1, 2, 3], move_j, 1 / 20, oldest_allowed=9)


def excess_over_optimum(trap, algo, **settings):
    setup, optimum_w = trap
    lightly = replace(no_sleep(setup.training), depth=np.array([1]), margins=GUARD_SETTINGS[0])
    work = TrainingTask(setup.task, lightly)
    policy, _ = train_learner(algo, work, SETTINGS[algo](**settings), silent)
    measured = setup.measure(policy)
    assert measured.late_share == 0
    return measured.power_w / optimum_w - 1


@pytest.mark.parametrize("algo", SETTINGS)
def test_a_learner_finds_the_depth_and_the_wait_of_the_exact_optimum(trap, algo):
    assert abs(excess_over_optimum(trap, algo, steps=400_000)) < 0.02


@pytest.mark.parametrize("algo", SETTINGS)
def test_without_a_learning_rate_it_does_not(trap, algo):
    assert excess_over_optimum(trap, algo, steps=30_000, learning_rate=1e-20) > 0.3


@pytest.fixture(scope="module")
def limited(examples):
    """Return a site that adapts, a task with short trials, and the tuned rule."""
    changes = {
        "layout.hex.rings": 0,
        "ue_groups.street.count": 30,
        "ue_groups.street.indoor_pct": 0,
        "qos.max_throughput_loss_pct": 20,
        "simulation.duration_s": 30,
    }
    setup = prepare(greenctl.load(examples / "nes-macro.yaml", changes))
    task = replace(setup.task, length=RunLength(30_000, 500, 6))
    return setup, TrainingTask(task, tune(task).policy)


@pytest.mark.parametrize("algo", SETTINGS)
def test_a_learner_adapts_and_sleeps_up_to_the_limit_on_throughput(limited, algo):
    setup, work = limited
    policy, _ = train_learner(algo, work, SETTINGS[algo](steps=40_000), silent)
    learned, awake, asleep = (
        setup.measure(each)
        for each in (policy, *map(setup.fixed_policy, ("no-sleep", "wake-on-arrival")))
    )
    assert 0.17 < throughput_loss(learned, awake).value[0] <= 0.2
    assert learned.power_w < 0.9 * asleep.power_w


@pytest.mark.parametrize("factor", [0.93, 1.07])
def test_training_steers_the_price_toward_the_throughput_that_is_wanted(limited, factor):
    _, work = limited
    player = Player(work.task, work.rule, attainable=0.01, reward_weight=1)
    experience = Experience([work.task], [player], horizon=60, width=8)
    scorer = ActorCritic(np.random.default_rng(0), 8, 1).export()
    experience.calibrate(scorer)
    player.hold_throughput(factor)
    for _ in range(12):
        experience.gather(scorer)
    moved = np.log(player.rule.settings.price / work.rule.settings.price)
    assert moved * np.sign(factor - 1) > 0.1
