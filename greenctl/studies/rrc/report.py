"""The report of the capacity study with RRC demand."""

from typing import Literal

from greenctl.reporting.energy import Energy
from greenctl.reporting.report import Qos, Report
from greenctl.support.documents import Part


class Spread(Part):
    """A quantity's distribution. The quantile is the one that the QoS limit asks for."""

    mean: float
    deviation: float
    quantile: float


class RrcCellReport(Part):
    """One cell: its state, what its users ask for, and what it draws.

    With a day, the powers are means over it, and the rest is of the cell's hardest period.
    """

    state: str
    demand_bearers: int
    capacity_bearers: int
    full_capacity_bearers: int
    shortfall_pct: float
    mean_power_w: float
    no_sleep_power_w: float
    bearers: Spread
    cell_throughput_mbps: Spread
    user_throughput_mbps: Spread
    """Of a user who holds at least one bearer on this cell."""
    decided_by: Literal["tree", "guard", "range"] | None = None
    """With CART: its tree, the guard that raised the tree's state, or the edge of its range."""
    tree_state: str | None = None
    """What the tree chose, where the guard raised it."""
    period: str | None = None
    """With a day: when that period starts."""


class RrcQos(Qos):
    """How often demand exceeds what is on."""

    shortfall_pct: float
    """The mean over cells and periods."""
    worst_cell_shortfall_pct: float
    max_shortfall_pct: float
    overloaded_cells: list[str]
    """Those that miss the limit with everything on."""
    under_provisioned_cells: list[str]
    """Those that miss the limit, and were left with less than everything on."""


class RrcBaseline(Part):
    """A fixed policy on the same population."""

    energy: Energy
    qos: RrcQos


class Scores(Part):
    """How trees alone did on populations that they were never trained on."""

    accuracy_pct: float
    under_provisioned_pct: float
    over_provisioned_pct: float
    qos_sensitive_accuracy_pct: float
    """Right, or one state too high."""
    ee_sensitive_accuracy_pct: float
    """Right, or one state too low."""
    training_accuracy_pct: float
    """On the populations that they were trained on."""


class Confusion(Part):
    """Held-out populations by the state needed (rows) and the state chosen (columns)."""

    states: list[str]
    counts: list[list[int]]


class TreeReport(Scores):
    """One cell's tree."""

    nodes: int
    depth: int
    leaf_populations: int
    feature_importance: dict[str, float]
    confusion: Confusion


class Fit(Part):
    """Accuracy as a mean over cells."""

    training_accuracy_pct: float
    accuracy_pct: float


class ModelFit(Fit):
    """One kind of model, and the time that training and running it took."""

    seconds: float


class CurvePoint(Fit):
    """One value of a setting."""

    value: int


class Studies(Part):
    """The paper's studies of the model."""

    models: dict[str, ModelFit]
    learning_curve: list[CurvePoint]
    """By the percentage of the data set that is used."""
    leaf_populations: list[CurvePoint]
    max_splits: list[CurvePoint]


class CartTraining(Scores):
    """What the trees learned from, and their scores as means over cells."""

    seconds: float
    steps: int
    """The populations trained on."""
    held_out_populations: int
    exported_populations: int
    labels: Literal["exact", "simulated", "measured"]
    cells: dict[str, TreeReport]
    studies: Studies | None = None


class Consumption(Part):
    """A day's energy. All is absent where power is in relative units."""

    kwh: float | None = None
    cost: float | None = None
    co2_kg: float | None = None


class RrcPeriod(Part):
    """One period of the day."""

    start: str
    users: dict[str, int]
    power_w: float
    no_sleep_power_w: float
    met: bool
    worst_cell_shortfall_pct: float
    states: dict[str, str]


class RrcDay(Consumption):
    """The day's totals, and its periods from midnight."""

    currency: str | None = None
    no_sleep: Consumption
    periods: list[RrcPeriod]


class RrcReport(Report):
    """A state for each cell, for one population or for each period of a day."""

    study: Literal["rrc"] = "rrc"
    qos: RrcQos
    users: dict[str, int]
    """With a day, those of the period that has most."""
    cells: dict[str, RrcCellReport]
    day: RrcDay | None = None
    baselines: dict[str, RrcBaseline] | None = None
    training: CartTraining | None = None
