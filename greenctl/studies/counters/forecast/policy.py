"""A saved load forecast, as policy.json holds it."""

from typing import Literal, Self

from pydantic import FiniteFloat, model_validator

from greenctl.scenario.models.plans import PlanForm
from greenctl.support.documents import Part
from greenctl.support.tree_model import Tree

POLICY_FILE = "policy.json"


class QuantileModel(Part):
    """Forecasts the load to be ready for as (centre + `margin` x spread) squared.

    The centre is `intercept` plus the features times `weights`.
    The spread is the exponential of `log_spread` plus the `spread` trees' values, times the
    feature that `scale` names, if any.
    """

    weights: dict[str, FiniteFloat]
    intercept: FiniteFloat
    log_spread: FiniteFloat
    spread: list[Tree]
    scale: str | None = None
    margin: FiniteFloat

    @model_validator(mode="after")
    def _has_a_tree(self) -> Self:
        if not self.spread:
            raise ValueError("there is no tree")
        return self


class CounterPolicy(Part):
    """The forecasts of one run. One that is missing had too little history: all stays on."""

    version: Literal[1, 2] = 2
    """Version 1 has no standing forecast, and one for a day ahead that is no longer run."""
    plan: PlanForm = "live"
    """The form that the run was judged as."""
    model: Literal["tree", "boosting"]
    step_s: int
    trained_until_s: int
    """The start of the first held-out period."""
    min_history_h: FiniteFloat
    reads_users: bool
    reads_weekends: bool
    next_period: QuantileModel | None
    day_ahead: QuantileModel | None
    standing: QuantileModel | None = None
