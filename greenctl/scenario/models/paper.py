"""What the paper leaves open about its learners."""

from typing import Annotated

from pydantic import Field

from greenctl.scenario.models.base import Number, Section

Coefficient = Annotated[Number, Field(ge=-1e6, le=1e6)]


class PaperRewards(Section):
    """The reward for one slot: the four coefficients of the paper's eq. 15, which it omits."""

    above_sleep: Coefficient = -1
    """L1: nothing is pending, and the cells draw at least their first sleep level's power."""
    below_sleep: Coefficient = 1
    """L2: nothing is pending, and the cells draw at most that."""
    late: Coefficient = -200
    """L3: a pending packet has reached its deadline."""
    on_time: Coefficient = 1.1
    """L4: packets are pending, and none has."""


class PaperSettings(Section):
    """Settings that only `preset: paper` reads."""

    paper_rewards: PaperRewards = PaperRewards()
    """Under `preset: paper`, the reward for one slot."""
