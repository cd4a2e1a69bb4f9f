"""The report that every run returns, and the parts that all studies share."""

from pydantic import SerializeAsAny

from greenctl.reporting.energy import Energy
from greenctl.support.documents import Document, Part


class StateUse(Part):
    """The time that a cell spent in one state, and the energy that it used there."""

    time_pct: float
    energy_j: float


class Qos(Part):
    """Whether the QoS limit is kept. Each study adds its own figures."""

    met: bool


class Timing(Part):
    """What the evaluation cost."""

    slots: int | None = None
    seconds: float


class Report(Document):
    """What was run and what it gave. Each study narrows `study` and `qos`, and adds its parts."""

    study: str
    scenario: str
    policy: str
    seed: int
    energy: Energy
    qos: SerializeAsAny[Qos]
    timing: Timing
    assumptions: list[str] | None = None
    """The assumed figures that the result rests on."""
    warnings: list[str] | None = None
