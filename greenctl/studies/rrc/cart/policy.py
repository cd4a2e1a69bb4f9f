"""CART's saved policy: all that a controller needs to turn user counts into states."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from greenctl.support.documents import Part
from greenctl.support.tree_model import Tree

POLICY_FILE = "policy.json"
DEMAND_FEATURES = ["mean demand", "busy demand"]

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Users = Annotated[int, Field(ge=0, lt=2**31)]


class TrainedGroup(Part):
    """The counts that the trees were trained for, and how a count splits into types."""

    min: Users
    max: Users
    mix: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)


class UserLoad(Part):
    """The bearers that one user of each type in a group's mix holds on a cell."""

    mean: list[Amount]
    variance: list[Amount]
    third_moment: list[FiniteFloat]


class DemandFeatures(Part):
    """With M, V and T the sums of the users' three moments, and z for `deviations`:

    mean demand = M, and busy demand = M + z sqrt(V) + (z^2 - 1) T / 6V, or M where V is 0.
    """

    loads: list[UserLoad]
    """One for each of the cell's groups."""
    deviations: FiniteFloat
    max_busy_demand: FiniteFloat | None = None
    """Where the groups were never seen at their largest together: the most that was seen."""


class CellPolicy(Part):
    """A tree over the counts of `groups`, then any demand features. It gives one of `states`."""

    groups: list[str]
    demand: DemandFeatures | None = None
    states: list[str]
    """In order of rising capacity."""
    bearers: list[int]
    tree: Tree


class CartPolicy(Part):
    """One tree for each cell."""

    format: Literal["greenctl-rrc-trees"] = "greenctl-rrc-trees"
    version: Literal[1] = 1
    guard: bool
    groups: dict[str, TrainedGroup]
    cells: dict[str, CellPolicy]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for name, cell in self.cells.items():
            features = len(cell.groups) + (len(DEMAND_FEATURES) if cell.demand else 0)
            agree = (
                set(cell.groups) <= self.groups.keys()
                and len(cell.tree.features) == features
                and len(cell.states) == len(cell.bearers)
                and all(type(v) is int and 0 <= v < len(cell.states) for v in cell.tree.value)
            )
            if agree and cell.demand:
                types = [{len(self.groups[group].mix)} for group in cell.groups]
                agree = types == [{len(moment) for _, moment in of} for of in cell.demand.loads]
            if not agree:
                raise ValueError(f"the tree of {name} disagrees with its groups or states")
        return self

    def rules(self) -> str:
        """Return every tree as rules."""
        lines = []
        for name, cell in self.cells.items():
            lines += [f"{name}:", *(f"  {rule}" for rule in cell_rules(cell)), ""]
        return "\n".join(lines)


def cell_rules(cell: CellPolicy) -> list[str]:
    """Return one rule for each leaf of a cell's tree."""
    outcomes = [f"{s} ({n} bearers)" for s, n in zip(cell.states, cell.bearers, strict=True)]
    return list(cell.tree.rules(lambda value: outcomes[int(value)]))
