"""Finding the price of throughput at which a policy just keeps its limits."""

import math

from greenctl.studies.packet.policies.validator import (
    Candidate,
    Grade,
    Rank,
    Trial,
    Validator,
    best_of,
)

PRICES = (0.001, 100.0)
PRICE_OFFSET = 0.05
"""The walk is in log(price + this), since all prices far below it act alike."""
LARGEST_STEP = math.log(5)
USUAL_SLOPE = -0.12
"""The share of throughput lost for each factor e on the price, until trials have measured it."""
NEAR = 0.004
"""Within this share of throughput of a limit, a trial says what it would draw at the limit."""
CLOSE = 0.0003
"""The final price keeps the limit by up to twice this share of throughput."""
BISECTIONS = 7
LATE_EXCESS = 0.05
"""A higher price also sends sooner, so lateness counts as this much excess."""


def at_price(policy: Candidate, price: float) -> Candidate:
    return policy.with_rule(policy.rule.with_settings(price=price))


def _walk(
    validator: Validator, first: Trial[Candidate], steps: int, aim: float, tolerance: float
) -> list[Trial[Candidate]]:
    """Return trials that close in on an excess of `aim`, by secants in the price's logarithm."""
    trials, slope = [first], USUAL_SLOPE
    low, high = -math.inf, math.inf

    def place(trial: Trial[Candidate]) -> tuple[float, float]:
        miss = trial.excess if trial.is_punctual else max(trial.excess, LATE_EXCESS)
        return math.log(trial.policy.rule.settings.price + PRICE_OFFSET), miss - aim

    for _ in range(steps if validator.task.limits.binds_throughput else 0):
        at, miss = place(trials[-1])
        if abs(miss) <= tolerance:
            break
        low, high = (at, high) if miss > 0 else (low, at)
        if len(trials) > 1:
            before, missed = place(trials[-2])
            slope = min((miss - missed) / (at - before), USUAL_SLOPE / 200)
        goal = at + max(min(-miss / slope, LARGEST_STEP), -LARGEST_STEP)
        if not low < goal < high:
            goal = (low + high) / 2
        price = max(min(math.exp(goal) - PRICE_OFFSET, PRICES[1]), PRICES[0])
        if abs(math.log(price + PRICE_OFFSET) - at) < 1e-4:
            break
        trials.append(validator.trial(at_price(first.policy, price)))
    return trials


def approach_limit(
    validator: Validator, trial: Trial[Candidate], steps: int = 4
) -> Trial[Candidate]:
    """Return the policy at a price near its limit on throughput, on either side."""
    return min(_walk(validator, trial, steps, 0, NEAR), key=lambda one: merit(validator, one))


def meet_limit(validator: Validator, trial: Trial[Candidate], steps: int = 10) -> Trial[Candidate]:
    """Return the policy at its best price within the limit on throughput."""
    return best_of(*_walk(validator, trial, steps, -CLOSE, CLOSE))


def meet_deadlines(validator: Validator, late: Trial[Candidate]) -> Trial[Candidate]:
    """Return a late policy at about the least price that makes it punctual, by bisection."""
    best, low, high = late, late.policy.rule.settings.price + PRICE_OFFSET, PRICES[1]
    for _ in range(BISECTIONS):
        price = math.sqrt(low * high)
        trial = validator.trial(at_price(late.policy, price))
        low, high = (low, price) if trial.is_punctual else (price, high)
        best = best_of(best, trial)
    return best


def measure_slope(validator: Validator, trial: Trial[Candidate]) -> float:
    """Return the watts saved for each share of throughput given up, by trying a higher price."""
    price = trial.policy.rule.settings.price
    dearer = validator.trial(at_price(trial.policy, 1.15 * price))
    slope_w = (dearer.rank.cost_w - trial.rank.cost_w) / max(trial.excess - dearer.excess, 1e-9)
    # Where the price hardly moves the throughput, that ratio is noise.
    return min(max(slope_w, 0), 3 * price * validator.awake.power_w)


def merit(
    validator: Validator, trial: Trial[Candidate], reach: float = NEAR, slope_w: float | None = None
) -> Rank:
    """Return the rank that a trial would have exactly at the limit, if it is within `reach`.

    Unless `slope_w` was measured, throughput is taken to trade for power at the rule's own price.
    """
    if not trial.is_punctual or trial.excess > reach or trial.excess == -math.inf:
        return trial.rank
    if slope_w is None:
        slope_w = trial.policy.rule.settings.price * validator.awake.power_w
    grade = Grade.KEPT if trial.rank.grade == Grade.TOO_SLOW else trial.rank.grade
    return Rank(grade, 0, trial.rank.cost_w + slope_w * max(trial.excess, -reach))
