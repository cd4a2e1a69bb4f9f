"""What the environments take from a scenario."""

from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.envs.agent_rewards import RewardPrices
from greenctl.studies.packet.envs.agent_steps import AgentSettings
from greenctl.studies.packet.envs.arguments import StateFunction, checked_number, step_slots
from greenctl.studies.packet.envs.gymnasium_envs import EnvironmentSpec
from greenctl.studies.packet.envs.parallel_envs import ParallelSpec
from greenctl.studies.packet.policies.tuned import LIMITED_PRICE, price_for_halving, shadow_price
from greenctl.studies.packet.runner import prepare
from greenctl.studies.packet.setup import PacketSetup
from greenctl.studies.packet.simulation.run_length import MOST_SLOTS, longest_deadline
from greenctl.studies.packet.study import PacketStudy
from greenctl.support.problems import InputError

EPISODE_DEADLINES = 100


def _prepare(scenario: Scenario) -> PacketSetup:
    if not PacketStudy().is_in(scenario):
        raise InputError(f"an environment needs {PacketStudy.needs}")
    return prepare(scenario)


def _episode_slots(setup: PacketSetup, episode_s: float | None) -> int:
    if episode_s is None:
        return round(EPISODE_DEADLINES * longest_deadline(setup.training))
    slots = checked_number("episode_s", episode_s) / setup.network.slot_s
    return max(round(min(slots, MOST_SLOTS)), 1)


def _tuned_price(setup: PacketSetup) -> float:
    """Return the kernel's price of throughput, if the scenario says that it matters."""
    if setup.limits.binds_throughput:
        return float(setup.tuned.policy.stakes(setup.training).price)
    return shadow_price(setup.tuned, setup.scenario.qos.throughput_price_pct or 0)


def environment_spec(
    scenario: Scenario, episode_s: float | None, late_penalty: float
) -> EnvironmentSpec:
    """The guard and the reward's reference come from `tuned`, so a positive return beats it."""
    setup = _prepare(scenario)
    episode_slots = _episode_slots(setup, episode_s)
    late_penalty = checked_number("late_penalty", late_penalty, may_be_zero=True)
    measured = setup.tuned.measured
    return EnvironmentSpec(
        initial=setup.training,
        seed=setup.seed,
        late_limit=setup.late_limit,
        rule=setup.tuned.policy,
        reference_w=float(measured.cell_w.sum()),
        episode_slots=episode_slots,
        late_penalty=late_penalty,
        throughput_price=_tuned_price(setup),
        reference_throughput=float(measured.users["throughput_sum"].sum() / measured.slots),
    )


def parallel_spec(
    scenario: Scenario,
    settings: AgentSettings,
    episode_s: float | None,
    reward: StateFunction | None,
    throughput_price: float | None,
    late_penalty: float,
) -> ParallelSpec:
    for name, function in {"observation": settings.observation, "reward": reward}.items():
        if function is not None and not callable(function):
            raise InputError(f"`{name}` must be a function of a `NetworkState`, or None")
    setup = _prepare(scenario)
    if throughput_price is None:
        least = LIMITED_PRICE if setup.limits.binds_throughput else 0
        throughput_price = max(price_for_halving(setup.limits.price_pct), least)
    prices = RewardPrices.of(
        setup.training,
        step_slots(settings.decision_ms, setup.network.slot_s),
        checked_number("throughput_price", throughput_price, may_be_zero=True),
        checked_number("late_penalty", late_penalty, may_be_zero=True),
    )
    slots = _episode_slots(setup, episode_s)
    return ParallelSpec(setup.training, setup.seed, slots, settings, reward, prices)
