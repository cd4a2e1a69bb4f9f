"""PPO and DQN: what they learn, and what they save."""

import json

import numpy as np
import pytest
import safetensors.numpy
import torch

import greenctl
from greenctl.reporting.console import console
from greenctl.studies.packet.envs.choice_steps import CallablePolicy
from greenctl.studies.packet.kernel.feature_names import FEATURE_NAMES, FEATURES
from greenctl.studies.packet.kernel.rewards import Row
from greenctl.studies.packet.learners.actor_critic import ActorCritic
from greenctl.studies.packet.learners.batches import Options
from greenctl.studies.packet.learners.dqn import look_ahead
from greenctl.studies.packet.learners.ppo import generalized_advantages
from greenctl.studies.packet.learners.stored import load_policy, store_policy
from greenctl.studies.packet.outcome import EvaluatedPolicy, packet_outcome
from greenctl.studies.packet.policies.learned import NetworkPolicy
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.text import render
from tests.studies.packet.networks import load, one_cell

QUICK = {"optimizers.ppo.steps": 100_000, "simulation.duration_s": 20}


def untrained(setup):
    scorer = ActorCritic(np.random.default_rng(0), 32, 2).export()
    return NetworkPolicy(scorer, setup.tuned.policy, setup.late_limit)


def without_seconds(value):
    if isinstance(value, dict):
        return {key: without_seconds(inner) for key, inner in value.items() if key != "seconds"}
    return [without_seconds(inner) for inner in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "ppo"
    return greenctl.optimize(examples / "three-cell.yaml", "ppo", set=QUICK, out=folder), folder


def test_with_free_handovers_ppo_beats_tuned_by_moving_users(trained):
    report, _ = trained
    assert report.energy.mean_power_w < 1.48 < report.baselines["tuned"].energy.mean_power_w
    assert report.qos.met
    assert report.better_baseline is None


def test_training_records_its_diagnostics(trained):
    first, *_, last = trained[0].training.curve
    assert (first.steps, first.kl_divergence) == (0, None)
    assert 0 <= last.kl_divergence < 0.1
    assert 0 <= last.clip_fraction < 0.5
    assert 0 < last.entropy < np.log(6)
    assert 0 < last.explained_variance < 1


def test_a_seed_repeats_the_whole_report_with_any_number_of_threads(examples, trained):
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if threads > 1 else 2)
    try:
        again = greenctl.optimize(examples / "three-cell.yaml", "ppo", set=QUICK)
    finally:
        torch.set_num_threads(threads)
    assert without_seconds(again.to_dict()) == without_seconds(trained[0].to_dict())


def test_a_saved_policy_gives_the_same_figures(examples, trained):
    report, folder = trained
    again = greenctl.evaluate(examples / "three-cell.yaml", folder, set=QUICK)
    assert (again.energy, again.qos, again.warnings) == (report.energy, report.qos, None)
    figures = json.loads((folder / "figures.json").read_text())
    assert figures["timeline"]["awake_cells"]["no-sleep"][0] == 3


def test_a_policy_runs_on_a_larger_network_with_a_warning(examples, trained):
    scenario = greenctl.load(examples / "three-cell.yaml").model_dump(
        mode="json", exclude_unset=True
    )
    users = scenario["ue_groups"]["users"]["positions_m"]
    for name, cell in list(scenario["cells"].items()):
        site = scenario["sites"][cell["site"]]
        scenario["sites"][name] = site | {"x_m": site["x_m"] + 150}
        scenario["cells"][f"{name}-east"] = cell | {"site": name}
    users += [[x + 150, y] for x, y in users]
    report = greenctl.evaluate(load(scenario | {"tests": {}}), trained[1], set=QUICK)
    assert len(report.cells) == 6
    assert report.energy.mean_power_w < report.baselines["tuned"].energy.mean_power_w
    assert "`cells`" in report.warnings[0]


def test_ctrl_c_keeps_what_was_learned(examples):
    def interrupt(stage, done, status):
        if stage == "training" and 0 < done < 1:
            raise KeyboardInterrupt

    changes = {"simulation.duration_s": 20}
    report = greenctl.optimize(examples / "three-cell.yaml", "ppo", set=changes, progress=interrupt)
    assert report.training.interrupted
    assert 0 < report.training.steps < 100_000
    assert report.energy.saving_pct > 70


def test_a_network_with_nothing_to_choose_still_gets_a_report():
    report = greenctl.optimize(load(one_cell()), "ppo")
    assert report.training.steps == 0
    assert report.energy.saving_pct == pytest.approx(0, abs=1e-6)
    assert report.better_baseline is None


def test_the_report_says_when_a_fixed_policy_is_better(examples):
    setup = prepare(greenctl.load(examples / "three-cell.yaml", QUICK))
    scorer = untrained(setup).scorer
    backwards = NetworkPolicy(scorer._replace(prior=-scorer.prior), setup.tuned.policy, 0)
    report = packet_outcome(setup, EvaluatedPolicy("ppo", backwards)).report
    assert report.better_baseline == "tuned"
    screen = console()
    with screen.capture() as text:
        screen.print(render(report))
    assert "The fixed policy tuned is better" in text.get()


def test_an_unknown_device_is_a_clear_error(examples):
    with pytest.raises(greenctl.InputError, match="cannot use the device `abacus`"):
        greenctl.optimize(
            examples / "three-cell.yaml", "ppo", set={"optimizers.ppo.device": "abacus"}
        )


@pytest.mark.parametrize(("width", "depth"), [(32, 2), (7, 1), (10, 3)])
def test_the_kernel_chooses_as_torch_would(examples, width, depth):
    setup = prepare(greenctl.load(examples / "three-cell.yaml", {"simulation.duration_s": 0.2}))
    networks = ActorCritic(np.random.default_rng(1), width, depth)
    generator = torch.Generator().manual_seed(2)
    for parameter in networks.scorer.parameters():
        parameter.detach().normal_(generator=generator)
    networks.standardize(np.random.default_rng(3).random((10, FEATURES), np.float32) / 2)

    def by_torch(choice):
        features = torch.tensor(choice.observation.reshape(-1, FEATURES)[: len(choice)])
        places = torch.arange(len(choice))
        return int(
            networks.scores(Options(features, places[:1], places, (len(choice), 1))).argmax()
        )

    rule = setup.tuned.policy
    compiled = setup.measure(NetworkPolicy(networks.export(), rule, 0.01))
    assert compiled.power_w == pytest.approx(
        setup.measure(CallablePolicy(by_torch, rule, 0.01)).power_w
    )


def test_a_saved_policy_finds_its_features_by_name():
    policy = untrained(prepare(load(one_cell())))
    arrays = safetensors.numpy.load(store_policy(policy))
    del arrays[f"v1/features/{FEATURE_NAMES[0]}"]
    for row, name in enumerate(reversed(FEATURE_NAMES[1:])):
        arrays[f"v1/features/{name}"] = np.array([row])
    for name in ("v1/scorer/first", "v1/scorer/prior"):
        arrays[name] = arrays[name][:0:-1].copy()
    loaded = load_policy(safetensors.numpy.save(arrays), policy.rule, 0.01).scorer
    assert (loaded.first[1:] == policy.scorer.first[1:]).all()
    assert (loaded.prior == policy.scorer.prior).all()
    assert not loaded.first[0].any()


def test_returns_follow_each_agents_own_decisions():
    rows = np.zeros(4, Row)
    rows["reward"], rows["discount"] = [1, 10, 2, 0], [0.5, 0, 0.25, 1]
    rows["next_row"], rows["is_complete"] = [2, -1, 3, -1], [1, 1, 1, 0]
    values = np.array([1, 2, 4, 12], np.float32)
    last = 2 + 0.25 * 12 - 4
    expected = [1 + 0.5 * 4 - 1 + 0.5 * 0.8 * last, 10 - 2, last, 0]
    assert generalized_advantages(rows, values, 0.8) == pytest.approx(expected)
    spanned = look_ahead(rows, 3)[0]
    assert (spanned["reward"], spanned["discount"], spanned["next_row"]) == (2, 0.125, 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"v1/scorer/first": np.zeros((3, 3))}, "damaged"),
        ({"v1/guard/caution": np.array([1, 1, np.nan, 0])}, "damaged"),
        ({"v1/rule/price": np.array([-1.0])}, "damaged"),
        ({"v1/features/moon_phase": np.array([FEATURES])}, "newer release: `moon_phase`"),
        ({"v2/scorer/first": np.zeros(1)}, "format that this release does not know"),
    ],
)
def test_a_foreign_policy_file_is_refused(change, message):
    policy = untrained(prepare(load(one_cell())))
    arrays = safetensors.numpy.load(store_policy(policy)) | change
    with pytest.raises(greenctl.InputError, match=message):
        load_policy(safetensors.numpy.save(arrays), policy.rule, 0.01)


@pytest.mark.parametrize(
    "changes",
    [
        {"qos.max_late_pct": 0},
        {"ue_types.downloader.traffic.mean_interarrival_ms": 3.6e6},
        {"ue_types.downloader.traffic.size_bytes": 3e6, "simulation.duration_s": 2},
        {"control.idle": False, "control.sleep": False},
    ],
)
def test_ppo_copes_with_extremes(examples, changes):
    changes = {"optimizers.ppo.steps": 5000, "simulation.replications": 2} | changes
    report = greenctl.optimize(examples / "three-cell.yaml", "ppo", set=changes)
    assert report.energy.floor_power_w <= report.energy.mean_power_w
    assert report.energy.mean_power_w <= 1.02 * report.baselines["no-sleep"].energy.mean_power_w


@pytest.mark.parametrize("deadline_ms", [2, 16])
def test_a_rare_ue_type_does_not_pay_for_the_saving(examples, deadline_ms):
    traffic = {"model": "ftp3", "size_bytes": 500, "mean_interarrival_ms": 1000}
    changes = {
        "qos.max_late_pct": 1,
        "ue_types.downloader.deadline_ms": 100,
        "ue_types.alarm": {"deadline_ms": deadline_ms, "traffic": traffic},
        "ue_groups.alarms": {"mix": {"alarm": 1}, "positions_m": [[150, 190]]},
        "optimizers.ppo.steps": 100_000,
    }
    scenario = greenctl.load(examples / "three-cell.yaml", changes)
    for report in (greenctl.evaluate(scenario, "tuned"), greenctl.optimize(scenario, "ppo")):
        assert report.qos.by_ue_type["alarm"].late_pct <= 1
        assert report.energy.saving_pct > 60


def test_the_report_says_when_training_did_harm(trained):
    def said(factor):
        training = trained[0].training
        changed = training.model_copy(
            update={"trained_power_w": factor * training.untrained_power_w}
        )
        with (out := console()).capture() as capture:
            out.print(render(trained[0].model_copy(update={"training": changed})))
        return "Training raised the power" in capture.get()

    assert (said(1.03), said(0.99)) == (True, False)
