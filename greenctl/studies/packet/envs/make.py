"""Gymnasium environments from a scenario."""

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.envs.gymnasium_envs import EnvironmentSpec
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.simulation.run_length import longest_deadline
from greenctl.studies.packet.study import PacketStudy
from greenctl.support.problems import InputError

EPISODE_DEADLINES = 100


def environment_spec(
    scenario: Scenario, episode_s: float | None, late_penalty: float
) -> EnvironmentSpec:
    """The guard and the reward's reference come from `tuned`, so a positive return beats it."""
    if not PacketStudy().is_in(scenario):
        raise InputError(f"an environment needs {PacketStudy.needs}")
    setup = prepare(scenario)
    longest_s = longest_deadline(setup.training) * setup.network.slot_s
    return EnvironmentSpec(
        initial=setup.training,
        seed=setup.seed,
        late_limit=setup.late_limit,
        rule=setup.tuned.policy,
        reference_w=float(setup.tuned.measured.cell_w.sum()),
        episode_slots=max(
            round((episode_s or EPISODE_DEADLINES * longest_s) / setup.network.slot_s), 1
        ),
        late_penalty=late_penalty,
    )
