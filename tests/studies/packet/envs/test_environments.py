"""Gymnasium, Stable-Baselines3 and users' own policies."""

import pickle
import re
import runpy
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics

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


def test_gymnasium_makes_and_accepts_the_environment(scenario):
    env = gymnasium.make("greenctl/Network-v0", scenario=scenario, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset()
    image = env.render()
    assert (image.shape, image.dtype) == ((640, 640, 3), np.uint8)
    assert len(np.unique(image.reshape(-1, 3), axis=0)) > 10


REGISTERED = """
import sys, importlib.util, {}
importlib.util.find_spec("gymnasium")
print("gymnasium" in sys.modules)
import gymnasium, greenctl
print(gymnasium.spec("greenctl/Network-v0").entry_point, type(gymnasium.__loader__).__name__)
"""


@pytest.mark.parametrize("first", ["greenctl", "gymnasium"])
def test_the_id_is_registered_whichever_is_imported_first(first):
    done = subprocess.run([sys.executable, "-c", REGISTERED.format(first)], capture_output=True)
    is_loaded = str(first == "gymnasium")
    assert done.stdout.decode().split() == [is_loaded, "greenctl:make_env", "SourceFileLoader"]


def test_the_info_tells_whose_turn_it_is_and_the_episodes_totals(scenario):
    env = greenctl.make_env(scenario, episode_s=20)
    _, info = env.reset(seed=0)
    agents, truncated = set(), False
    while not truncated:
        agents.add(info["agent"])
        *_, truncated, info = env.step(0)
    awake = greenctl.evaluate(scenario, "no-sleep")
    assert {"bs1", "bs2", "bs3", "users[1]"} <= agents
    assert info["time_s"] == pytest.approx(20, abs=0.1)
    assert info["energy_j"] / info["time_s"] == pytest.approx(awake.energy.mean_power_w, rel=0.01)
    assert info["delivered_packets"] == pytest.approx(5 * 20 / 0.03, rel=0.05)
    assert info["throughput_bps"] == pytest.approx(awake.qos.throughput_mbps * 1e6, rel=0.05)
    assert info["late_packets"] == 0


def test_each_run_of_a_batch_has_a_seed_and_answers_calls(scenario):
    envs = gymnasium.make_vec("greenctl/Network-v0", 3, scenario=scenario)

    def times(seed):
        envs.reset(seed=seed)
        return [envs.step(np.zeros(3, int))[4]["time_s"] for _ in range(60)][-1].tolist()

    first, second, third = times(7)
    assert len({first, second, third}) == 3
    assert times([9, 7, 7]) == [third, first, first]
    assert np.array_equal(envs.call("action_masks"), envs.action_masks())
    powers = envs.call("mean_power_w")
    assert powers[0] != powers[1] == powers[2]
    envs.set_attr("label", ["a", "b", "c"])
    assert envs.get_attr("label") == ("a", "b", "c")
    assert [info["time_s"] for info in DictInfoToList(envs).reset()[1]] == [0, 0, 0]
    with pytest.raises(greenctl.InputError, match="2 seeds were given for 3"):
        envs.reset(seed=[1, 2])


def test_a_stated_price_of_throughput_enters_the_reward(scenario):
    def always_awake(**values):
        return episode_return(greenctl.make_env(scenario, set=values, episode_s=2), lambda mask: 0)

    assert always_awake(**{"qos.throughput_price_pct": 5}) > 0.9 * always_awake()


def test_a_batched_policy_gives_the_figures_of_the_same_function_of_one_choice(scenario):
    def first_and_deepest(observations, masks):
        column = greenctl.Choice.feature_names.index("is_user_choice")
        return np.where(observations[:, column] > 0, 0, masks.sum(axis=1) - 1)

    one = greenctl.evaluate(scenario, lambda choice: 0 if choice.kind == "user" else -1)
    many = greenctl.evaluate(scenario, greenctl.BatchedPolicy(first_and_deepest))
    assert (many.energy, many.qos) == (one.energy, one.qos)
    with pytest.raises(greenctl.InputError, match="an option for each of the 10 runs"):
        greenctl.evaluate(scenario, greenctl.BatchedPolicy(lambda observations, masks: 0))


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
    assert (rewards[0], truncated[0], vector._choices.totals["slot"][0]) == (0, False, 0)


def test_gymnasiums_vector_wrappers_and_partial_resets_work(scenario):
    envs = greenctl.make_vector_env(scenario, 4, episode_s=0.1)
    wrapped = RecordEpisodeStatistics(NormalizeObservation(envs))
    wrapped.reset(seed=0)
    for _ in range(200):
        wrapped.step(np.zeros(4, int))
    assert wrapped.episode_count >= 4
    before = envs._choices.totals["slot"].copy()
    envs.reset(options={"reset_mask": np.array([True, False, False, False])})
    assert envs._choices.totals["slot"].tolist() == [0, *before[1:]]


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
    powers = envs.env_method("mean_power_w")
    assert len(set(powers)) == 8
    assert envs.env_method("mean_power_w", indices=[2]) == powers[2:3]
    [(_, info)] = envs.env_method("reset", seed=1, indices=2)
    assert info["time_s"] == 0
    assert envs.env_method("mean_power_w") == [*powers[:2], 0, *powers[3:]]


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
    report = runpy.run_module(f"examples.{script}")["report"]
    assert report.energy.mean_power_w < most_w


@pytest.mark.parametrize("name", ["python", "environments"])
def test_the_manuals_python_runs(examples, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples, "examples")
    page = (examples.parent / f"docs/{name}.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", page)), names)
    assert names["report"].better_baseline == "tuned"


def test_a_copy_of_an_environment_goes_its_own_way(scenario):
    env = greenctl.make_env(scenario)
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    ahead = [env.step(0)[:2] for _ in range(50)]
    for observation, reward in ahead:
        seen, earned, *_ = twin.step(0)
        assert (seen.tolist(), earned) == (observation.tolist(), reward)


def test_rewards_add_up_to_the_energy_and_the_late_packets(scenario):
    env = greenctl.make_env(scenario, set={"ue_types.downloader.deadline_ms": 0.9}, episode_s=0.5)
    first, total = env.reset(seed=3)[1], episode_return(env, lambda mask: mask.sum() - 1)
    sim = env._choices.runs.sim
    late = sim.users["late"].sum() + sim.users["dropped"].sum()
    slots = sim.run["now"][0] - first["time_s"] * 1e3
    saved = env.setup.reference_w * slots - (sim.cells["energy"].sum() - first["energy_j"] * 1e3)
    assert late > 0
    assert total == pytest.approx(saved / 6.9 - 5 * (late - first["late_packets"]))


FORKING = """
import sys, gymnasium, greenctl
envs = gymnasium.vector.AsyncVectorEnv([lambda: greenctl.make_env(sys.argv[1])] * 2)
print(len(envs.reset(seed=0)[0]))
envs.close()
"""


def test_environments_that_read_tables_run_in_other_processes(examples):
    command = [sys.executable, "-c", FORKING, examples / "phone-traces.yaml"]
    assert subprocess.run(command, capture_output=True, timeout=100).stdout.split() == [b"2"]
