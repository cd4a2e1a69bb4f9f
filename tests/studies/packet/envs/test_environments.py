"""Gymnasium, Stable-Baselines3 and users' own policies."""

import pickle
import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics

import greenctl


@pytest.fixture(scope="module")
def scenario(examples):
    return greenctl.load(examples / "three-cell.yaml", {"simulation.duration_s": 1})


def episode_return(env, choose):
    _, info = env.reset(seed=3)
    total, truncated = 0.0, False
    while not truncated:
        _, reward, _, truncated, info = env.step(choose(info["action_mask"]))
        total += reward
    return total


def test_gymnasium_accepts_the_environment(scenario):
    check_env(greenctl.make_env(scenario), skip_render_check=True)


def test_a_return_is_the_energy_saved_against_tuned(scenario):
    always_awake = episode_return(greenctl.make_env(scenario, episode_s=5), lambda mask: 0)
    assert always_awake == pytest.approx(5000 * (1.534 - 7.21) / 6.9, rel=0.02)


def test_the_vector_environment_steps_as_the_single_one_and_restarts(scenario):
    single = greenctl.make_env(scenario, episode_s=0.2)
    vector = greenctl.make_vector_env(scenario, 3, episode_s=0.2)
    single.reset(seed=5)
    observations, info = vector.reset(seed=5)
    rng, truncated = np.random.default_rng(0), [False]
    while not truncated[0]:
        actions = rng.integers(info["action_mask"].sum(axis=1))
        observations, rewards, _, truncated, info = vector.step(actions)
        observation, reward, _, ended, _ = single.step(actions[0])
        assert vector.observation_space.contains(observations)
        assert (reward, ended) == (rewards[0], truncated[0])
        assert (observation == observations[0]).all()
    _, rewards, _, truncated, _ = vector.step(np.zeros(3, int))
    assert (rewards[0], truncated[0], vector._episodes.totals["slot"][0]) == (0, False, 0)


def test_gymnasiums_vector_wrappers_and_partial_resets_work(scenario):
    envs = greenctl.make_vector_env(scenario, 4, episode_s=0.1)
    wrapped = RecordEpisodeStatistics(NormalizeObservation(envs))
    wrapped.reset(seed=0)
    for _ in range(200):
        wrapped.step(np.zeros(4, int))
    assert wrapped.episode_count >= 4
    before = envs._episodes.totals["slot"].copy()
    envs.reset(options={"reset_mask": np.array([True, False, False, False])})
    assert envs._episodes.totals["slot"].tolist() == [0, *before[1:]]


def test_a_negative_action_is_the_last_option(scenario):
    env = greenctl.make_env(scenario, episode_s=0.5)
    last = episode_return(env, lambda mask: mask.sum() - 1)
    assert episode_return(env, lambda mask: -1) == last


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_python_policy_can_be_swept_beside_others(scenario, tmp_path, jobs):
    def awake(choice):
        return 0

    vary = {"ue_types.downloader.deadline_ms": [20, 30]}
    rows = greenctl.sweep(scenario, vary, policy=[awake, "no-sleep"], jobs=jobs, out=tmp_path).rows
    assert [row.name for row in rows] == ["awake", "no-sleep"] * 2
    assert rows[0].power_w == pytest.approx(rows[1].power_w)
    with pytest.raises(greenctl.InputError, match="name a new folder"):
        greenctl.sweep(scenario, vary, policy=[lambda choice: -1, "no-sleep"], out=tmp_path)


def test_stable_baselines_trains_with_masks(scenario):
    sb3_contrib = pytest.importorskip("sb3_contrib")
    envs = greenctl.Sb3VecEnv(greenctl.make_vector_env(scenario, 8, episode_s=0.1))
    model = sb3_contrib.MaskablePPO("MlpPolicy", envs, n_steps=128, n_epochs=1, seed=0).learn(1024)
    buffer = model.rollout_buffer
    assert buffer.episode_starts[1:].any()
    chosen = np.take_along_axis(buffer.action_masks, buffer.actions.astype(int), axis=1)
    assert chosen.all()


def test_a_python_policy_gets_the_same_report(scenario):
    seen = set()

    def strongest_and_awake(choice):
        seen.add((choice.kind, choice.name, choice.options[0].level))
        assert len(choice) == len(choice.options) == choice.mask.sum()
        return 0

    report = greenctl.evaluate(scenario, strongest_and_awake)
    assert report.energy.mean_power_w == pytest.approx(report.energy.no_sleep_power_w)
    assert report.better_baseline == "tuned"
    assert {("cell", "bs1", "awake"), ("user", "users[1]", None)} <= seen


@pytest.mark.parametrize("answer", [99, None, "deep"])
def test_a_python_policy_must_return_an_option(scenario, answer):
    with pytest.raises(greenctl.InputError, match=r"not the number of one of the \d options"):
        greenctl.evaluate(scenario, lambda choice: answer)


@pytest.mark.parametrize(
    ("script", "arguments", "most_w"), [("own_policy", [], 1.53), ("train_with_sb3", ["40000"], 2)]
)
def test_the_example_scripts_run(examples, monkeypatch, script, arguments, most_w):
    monkeypatch.setattr("sys.argv", [script, str(examples / "three-cell.yaml"), *arguments])
    report = runpy.run_path(str(examples / f"{script}.py"))["report"]
    assert report.energy.mean_power_w < most_w


def test_the_manuals_python_runs(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples, "examples")
    page = (examples.parent / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", page)), names)
    assert names["report"].better_baseline == "tuned"
    assert names["observations"].shape == (64, len(names["observation"]))


def test_a_copy_of_an_environment_goes_its_own_way(scenario):
    env = greenctl.make_env(scenario)
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    ahead = [env.step(0)[:2] for _ in range(50)]
    for observation, reward in ahead:
        seen, earned, *_ = twin.step(0)
        assert (seen.tolist(), earned) == (observation.tolist(), reward)


def test_rewards_add_up_to_the_energy_and_the_late_packets(examples):
    busy = {"layout.hex.rings": 1, "ue_types.messaging.traffic.mean_interarrival_ms": 50}
    env = greenctl.make_env(examples / "urban-macro.yaml", set=busy, episode_s=0.5)
    total = episode_return(env, lambda mask: mask.sum() - 1)
    sim = env._episodes.runs.sim
    late = sim.users["late"].sum() + sim.users["dropped"].sum()
    saved = env.setup.reference_w * sim.run["now"][0] - sim.usage["energy"].sum()
    assert late > 0
    assert total == pytest.approx(saved / 1100 - 5 * late)


FORKING = """
import sys, gymnasium, greenctl
envs = gymnasium.vector.AsyncVectorEnv([lambda: greenctl.make_env(sys.argv[1])] * 2)
print(len(envs.reset(seed=0)[0]))
envs.close()
"""


@pytest.mark.parametrize("example", ["phone-traces", "site-list"])
def test_environments_that_read_tables_run_in_other_processes(examples, example):
    command = [sys.executable, "-c", FORKING, examples / f"{example}.yaml"]
    assert subprocess.run(command, capture_output=True, timeout=100).stdout.split() == [b"2"]
