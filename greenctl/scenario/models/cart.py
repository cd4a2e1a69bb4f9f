"""Settings of CART."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import FilePath, Integer, Name, PositiveCount
from greenctl.scenario.models.counters import ForecastSettings

MOST_POPULATIONS = 1_000_000


class CartSettings(ForecastSettings):
    """Settings of CART, which learns the state to leave on."""

    preset: Literal["paper"] | None = None
    """RRC demand: the published set-up. Keys stated beside it take precedence."""
    sampling: Literal["random", "grid"] | None = None
    """RRC demand: the populations to learn from. By default `random`; the paper has `grid`."""
    populations: Annotated[Integer, Field(ge=10, le=MOST_POPULATIONS)] | None = None
    """RRC demand: how many random populations. By default 60,000, and fewer for many cells."""
    labels: Literal["exact", "simulated"] | None = None
    """RRC demand: how each population's demand is found. By default `exact`."""
    features: Literal["demand", "users"] | None = None
    """RRC demand: `users` alone, or by default also the `demand` that several groups add up to."""
    leaves: Literal["highest", "majority"] | None = None
    """RRC demand: a leaf's state among those that its populations need. By default `highest`."""
    leaf_populations: PositiveCount | None = None
    """RRC demand: the fewest populations in a leaf. By default chosen from the training data."""
    max_splits: PositiveCount | None = None
    """RRC demand: the most splits in one tree. By default there is no limit."""
    guard: bool | None = None
    """RRC demand: raise a state that the exact demand shows to be too low, and report it.

    On by default, and off for the paper's preset and for trees that learned from `demand_file`.
    """
    studies: bool | None = None
    """RRC demand: also compare five models, training set sizes, leaf sizes and split limits."""
    demand_file: FilePath | list[FilePath] | None = None
    """RRC demand: learn from these tables of measured users and demand, laid out as demand.csv."""
    encoding: Name | None = None
    """The text encoding of `demand_file`, where it is not UTF-8, UTF-16 or Windows-1252."""
