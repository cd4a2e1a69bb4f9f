"""Running the kernel under a learner's network, with or without a buffer of its decisions."""

import math

from greenctl.studies.packet.kernel.choices import next_choice, take_option
from greenctl.studies.packet.kernel.draws import uniform
from greenctl.studies.packet.kernel.features import observe
from greenctl.studies.packet.kernel.rewards import RolloutBuffer, record, tick
from greenctl.studies.packet.kernel.scoring import Scorer, score_options
from greenctl.studies.packet.kernel.sleep import settle_all
from greenctl.studies.packet.kernel.state import STOPPED, Sim, select
from greenctl.support.jit import entry, inlined


@inlined
def _draw(sim: Sim) -> float:
    sim.run.policy_draws += 1
    return uniform(sim.run.policy_key, sim.run.policy_draws)


@inlined
def _sample(sim: Sim, best: int) -> tuple[int, float]:
    """Draw an option by the softmax of the scores. Return it and its log probability."""
    top, total = sim.options[best].score, 0.0
    for choice in range(sim.run.option_count):
        sim.options[choice].score = math.exp(sim.options[choice].score - top)
        total += sim.options[choice].score
    left = _draw(sim) * total
    for choice in range(sim.run.option_count):
        left -= sim.options[choice].score
        if left < 0:
            return choice, math.log(sim.options[choice].score / total)
    return best, -math.log(total)


@entry
def run_network(
    batch: Sim, index: int, scorer: Scorer, buffer: RolloutBuffer, softmax: bool, epsilon: float
) -> int:
    """Run until the stop or a full buffer. Take the best option, a sampled or a random one."""
    sim, cursor = select(batch, index), buffer.cursor[0]
    run, stop, records = sim.run, sim.run.stop, len(buffer.rows) > 0
    while True:
        run.stop = min(stop, cursor.next_tick) if records else stop
        status = next_choice(sim)
        if status == STOPPED and run.now < stop:
            tick(sim, buffer)
            continue
        if status < 0 or (records and cursor.rows == len(buffer.rows)):
            break
        features = buffer.features[cursor.options :]
        observe(sim, features)
        choice, log_probability = score_options(sim, scorer, features, buffer.scratch), 0.0
        if softmax:
            choice, log_probability = _sample(sim, choice)
        elif epsilon and _draw(sim) < epsilon:
            choice = int(_draw(sim) * run.option_count)
        if records:
            record(sim, buffer, choice, log_probability)
        take_option(sim, status, choice)
    run.stop = stop
    settle_all(sim)
    return status
