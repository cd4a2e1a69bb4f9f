"""Gymnasium environments from a scenario."""

from greenctl.packets.environments import EnvironmentSpec
from greenctl.packets.extents import longest_deadline
from greenctl.problems import InputError
from greenctl.scenario.models.scenario import Scenario
from greenctl.scenario.studies import PACKET
from greenctl.workflows.packet.study import prepare

EPISODE_DEADLINES = 100


def environment_spec(
    scenario: Scenario, episode_s: float | None, late_penalty: float
) -> EnvironmentSpec:
    """The guard and the reward's reference come from `tuned`, so a positive return beats it."""
    if not PACKET.is_in(scenario):
        raise InputError(f"an environment needs {PACKET.needs}")
    setup = prepare(scenario)
    longest_s = longest_deadline(setup.training) * setup.network.slot_s
    return EnvironmentSpec(
        blueprint=setup.training,
        seed=setup.seed,
        late_limit=setup.late_limit,
        caution=setup.caution,
        reference_w=float(setup.tuned.measured.cell_w.sum()),
        episode_slots=max(
            round((episode_s or EPISODE_DEADLINES * longest_s) / setup.network.slot_s), 1
        ),
        late_penalty=late_penalty,
    )
