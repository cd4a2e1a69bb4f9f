"""`preset: paper` for PPO and DQN."""

import numpy as np
import pytest

import greenctl
from greenctl.scenario.models.learners import PpoSettings
from greenctl.scenario.models.paper import PaperRewards
from greenctl.studies.packet.learners.paper.mdp import PaperMdp
from greenctl.studies.packet.learners.paper.policy import sample_options
from greenctl.studies.packet.learners.paper.training import with_paper_values
from greenctl.studies.packet.policies.slots import SlotState
from greenctl.studies.packet.runner import prepare
from greenctl.support.problems import InputError


@pytest.fixture(scope="module")
def mdp(examples):
    return PaperMdp.of(prepare(greenctl.load(examples / "three-cell.yaml")).training)


def state(queued_bits=0.0, age_s=0.0, energy_j=0.0):
    first_user = np.eye(1, 5)
    levels, fades = np.array([[0, 3, 1]]), np.full((1, 5, 3), 4.0)
    figures = queued_bits * first_user, age_s * first_user, fades, np.array([energy_j])
    return SlotState(np.array([1250]), levels, *figures, np.zeros(1, int))


def test_the_state_is_load_channels_levels_and_time(mdp):
    levels = [1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0]
    expected = [np.log(2), 0, 0, 0, 0, *[2] * 10, *levels, 0.25]
    np.testing.assert_allclose(mdp.observe(state(queued_bits=160_000))[0], expected, rtol=1e-6)
    assert mdp.inputs == len(expected)


@pytest.mark.parametrize(
    ("pending_bits", "age_ms", "power_w", "reward"),
    [(0, 0, 4.6, 1), (0, 0, 4.4, 10), (0, 0, 4.5, 11), (1, 20, 1, 100), (1, 19.9, 20, 1000)],
)
def test_the_reward_is_equation_15(mdp, pending_bits, age_ms, power_w, reward):
    """Three cells in micro sleep draw 4.5 W, and H(0) is 1."""
    coefficients = PaperRewards(above_sleep=1, below_sleep=10, late=100, on_time=1000)
    before, after = state(pending_bits, energy_j=7), state(0, age_ms / 1000, 7 + power_w / 1000)
    assert mdp.reward(before, after, coefficients) == reward


def test_sampling_follows_the_softmax_and_skips_missing_options(mdp):
    scores = np.log([[1.0], [2], [3], [4]]) + mdp.offsets
    uniform = np.random.default_rng(0).random((20_000, len(mdp.option_counts)))
    options = sample_options(np.broadcast_to(scores, (20_000, *scores.shape)), uniform)
    np.testing.assert_array_equal(options.max(axis=0), mdp.option_counts - 1)
    np.testing.assert_allclose(np.bincount(options[:, 0]) / 20_000, [0.1, 0.2, 0.3, 0.4], atol=0.01)


def test_table_two_applies_unless_the_file_says_otherwise():
    settings = with_paper_values(PpoSettings(clip=0.3))
    assert (settings.learning_rate, settings.gae_lambda, settings.clip) == (0.003, 0.95, 0.3)


@pytest.mark.parametrize(
    ("algo", "hasty"), [("ppo", {"gae_lambda": 0.5, "clip": 0.9}), ("dqn", {})]
)
def test_it_learns_and_its_saved_run_repeats(examples, tmp_path, algo, hasty):
    """With hardly any traffic, the reward is best if every cell stays in its one sleep level."""
    file, folder = examples / "three-cell.yaml", tmp_path / "run"
    changes = {f"optimizers.{algo}": {"preset": "paper", "steps": 32_000, **hasty}}
    changes |= {"simulation.duration_s": 0.5, "control.deepest_sleep": "micro"}
    changes |= {"ue_types.downloader.traffic.mean_interarrival_ms": 100_000}
    report = greenctl.optimize(file, algo, set=changes, out=folder)
    assert report.guard is None
    assert report.training.curve[0].power_w > 5.5
    assert report.energy.mean_power_w < 4.8
    again = greenctl.evaluate(file, folder, set=changes)
    assert (again.energy, again.qos) == (report.energy, report.qos)
    with pytest.raises(InputError, match="same numbers of"):
        greenctl.evaluate(file, folder, set=changes | {"control.deepest_sleep": "light"})
