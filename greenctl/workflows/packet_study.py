"""The packet study: evaluate a policy, or train one and evaluate it."""

from collections.abc import Callable
from typing import Any

from greenctl.network.compile_packets import compile_packet_network
from greenctl.optimizers.stored import POLICY_FILE, load_policy, store_policy
from greenctl.problems import InputError
from greenctl.progress import Progress, silent
from greenctl.results.outcome import Outcome
from greenctl.results.packet import Training
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.wording import listed
from greenctl.workflows.packet_outcome import Subject, packet_outcome
from greenctl.workflows.packet_setup import PacketSetup
from greenctl.workflows.run_folder import SavedRun
from greenctl.workflows.surfaces import DCCN_FILE, prepare_surfaces

PYTHON_POLICY = "python"
_TRAINED_ON = ["radios", "bands", "channel", "sites", "cells", "layout", "ris", "sleep_tables", "ue_types", "ue_groups", "control", "qos"]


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
        return packet_outcome(setup, Subject(policy, setup.fixed_policy(policy)))

    from greenctl.packets.choice_steps import CallablePolicy

    own = CallablePolicy(policy, setup.caution, setup.late_limit)
    return packet_outcome(setup, Subject(PYTHON_POLICY, own))


def optimize(scenario: Scenario, algo: str, progress: Progress = silent) -> Outcome:
    setup = prepare(scenario, algo, progress)
    return packet_outcome(setup, _train(setup, algo))


def _train(setup: PacketSetup, algo: str) -> Subject:
    if algo == "dccn":
        assert setup.surfaces and setup.surfaces.training
        seconds, steps = setup.surfaces.training
        return Subject(algo, setup.tuned.policy, Training(seconds=seconds, steps=steps))

    from greenctl.optimizers.dqn import train_dqn
    from greenctl.optimizers.ppo import train_ppo
    from greenctl.optimizers.training import Task

    settings = getattr(setup.scenario.optimizers, algo)
    task = Task(setup.training, setup.seed, setup.late_limit, setup.caution)
    if settings.preset == "paper":
        from greenctl.optimizers.paper import train_paper

        return Subject(algo, *train_paper(task, algo, settings, setup.progress))
    trainer: Any = {"ppo": train_ppo, "dqn": train_dqn}[algo]
    policy, training = trainer(task, settings, setup.progress)
    return Subject(algo, policy, training, {POLICY_FILE: store_policy(policy)})


def _restore(setup: PacketSetup, saved: SavedRun) -> Subject:
    name, warnings = saved.report.policy, _differences(setup.scenario, saved.scenario)
    if name == "dccn":
        return Subject(name, setup.tuned.policy, warnings=warnings)
    if name == PYTHON_POLICY:
        raise InputError(f"the run `{saved.folder}` evaluated a Python policy, which is not saved")
    if POLICY_FILE not in saved.files:
        from greenctl.optimizers.paper_policy import load_paper_policy

        paper, files = load_paper_policy(saved.read, setup.evaluation)
        return Subject(name, paper, files=files, warnings=warnings)
    content = saved.read(POLICY_FILE)
    policy = load_policy(content, setup.late_limit)
    return Subject(name, policy, files={POLICY_FILE: content}, warnings=warnings)


def _differences(scenario: Scenario, trained: Scenario) -> tuple[str, ...]:
    now, then = (model.model_dump(include=set(_TRAINED_ON)) for model in (scenario, trained))
    paths = _differing_paths(now, then, "")
    paths += ["simulation.slot_ms"] * (scenario.simulation.slot_ms != trained.simulation.slot_ms)
    return (f"the policy was trained with other values of {listed(paths)}",) if paths else ()


def _differing_paths(now: Any, then: Any, path: str) -> list[str]:
    if isinstance(now, dict) and isinstance(then, dict) and now.keys() == then.keys():
        inner = (_differing_paths(now[key], then[key], f"{path}.{key}") for key in now)
        return [found for paths in inner for found in paths]
    # A data file may have moved since, so only its name counts.
    is_same = getattr(now, "name", now) == getattr(then, "name", then)
    return [] if is_same else [path.lstrip(".")]
