"""The packet study: evaluate a policy, or train one and evaluate it."""

from collections.abc import Callable
from typing import Any

from greenctl.reporting.outcome import Outcome
from greenctl.reporting.saved_run import SavedRun
from greenctl.scenario.differences import differences
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.learners.stored import POLICY_FILE, load_policy, store_policy
from greenctl.studies.packet.network.compile import compile_packet_network
from greenctl.studies.packet.outcome import EvaluatedPolicy, packet_outcome
from greenctl.studies.packet.report import Training
from greenctl.studies.packet.ris.surfaces import DCCN_FILE, prepare_surfaces
from greenctl.studies.packet.setup import PacketSetup
from greenctl.study import PYTHON_POLICY
from greenctl.support.problems import InputError
from greenctl.support.progress import Progress, silent

_NOT_TRAINED_ON = {"name", "simulation", "optimizers", "tariff", "variants", "tests"}
TRAINED_ON: dict[str, Any] = dict.fromkeys(Scenario.model_fields.keys() - _NOT_TRAINED_ON, True)
TRAINED_ON["simulation"] = {"slot_ms"}


def prepare(
    scenario: Scenario,
    algo: str | None = None,
    progress: Progress = silent,
    saved: SavedRun | None = None,
) -> PacketSetup:
    network = compile_packet_network(scenario)
    read = saved.read if saved and DCCN_FILE in saved.files else None
    surfaces = prepare_surfaces(scenario, network, algo, progress, read)
    return PacketSetup(scenario, network, surfaces, progress)


def evaluate(
    scenario: Scenario, policy: str | SavedRun | Callable[..., Any], progress: Progress = silent
) -> Outcome:
    if isinstance(policy, SavedRun):
        setup = prepare(scenario, policy.report.policy, progress, policy)
        return packet_outcome(setup, _restore(setup, policy))
    setup = prepare(scenario, None, progress)
    if isinstance(policy, str):
        return packet_outcome(setup, EvaluatedPolicy(policy, setup.fixed_policy(policy)))

    from greenctl.studies.packet.envs.python_policies import check_length, kernel_policy

    check_length(policy, setup.length, setup.network.slot_s)
    own = kernel_policy(policy, setup.tuned.policy, setup.late_limit)
    return packet_outcome(setup, EvaluatedPolicy(PYTHON_POLICY, own))


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    setup = prepare(scenario, algo, progress)
    return packet_outcome(setup, _train(setup, algo))


def _train(setup: PacketSetup, algo: str) -> EvaluatedPolicy:
    if algo == "dccn":
        assert setup.surfaces and setup.surfaces.training
        seconds, steps = setup.surfaces.training
        return EvaluatedPolicy(algo, setup.tuned.policy, Training(seconds=seconds, steps=steps))

    from greenctl.studies.packet.learners.train import train_learner
    from greenctl.studies.packet.learners.training import TrainingTask

    settings = getattr(setup.scenario.optimizers, algo)
    if settings.preset == "paper":
        from greenctl.studies.packet.learners.paper.learners import train_paper

        return EvaluatedPolicy(algo, *train_paper(setup.task, algo, settings, setup.progress))
    work = TrainingTask(setup.task, setup.tuned.policy)
    policy, training = train_learner(algo, work, settings, setup.progress)
    return EvaluatedPolicy(algo, policy, training, {POLICY_FILE: store_policy(policy)})


def _restore(setup: PacketSetup, saved: SavedRun) -> EvaluatedPolicy:
    name = saved.report.policy
    warnings = tuple(differences(setup.scenario, saved.scenario, TRAINED_ON))
    if name == "dccn":
        return EvaluatedPolicy(name, setup.tuned.policy, warnings=warnings)
    if name == PYTHON_POLICY:
        raise InputError(f"the run `{saved.folder}` evaluated a Python policy, which is not saved")
    if POLICY_FILE not in saved.files:
        from greenctl.studies.packet.learners.paper.policy import load_paper_policy

        paper, files = load_paper_policy(saved.read, setup.evaluation)
        return EvaluatedPolicy(name, paper, files=files, warnings=warnings)
    content = saved.read(POLICY_FILE)
    policy = load_policy(content, setup.tuned.policy, setup.late_limit)
    return EvaluatedPolicy(name, policy, files={POLICY_FILE: content}, warnings=warnings)
