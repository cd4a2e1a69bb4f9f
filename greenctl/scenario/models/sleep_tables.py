"""Sleep tables: the layers, BWPs and slots that a cell can leave on."""

from greenctl.scenario.models.base import Count, Name, Positive, PositiveCount, Section, Share


class SleepState(Section):
    """What one antenna layer leaves on."""

    dl_slots: Count
    """Downlink slots in each period."""
    ul_slots: Count = 0
    """Uplink slots in each period."""
    bwps: list[Name] | None = None
    """The bandwidth parts left on. By default all of the cell's."""
    relative_power: Share | None = None
    """Power as a share of the top state's. By default its share of RBs times downlink slots."""
    bearers_per_layer: Count | None = None
    """Bearers that one layer provides. By default derived from the resources left on."""


class SleepTable(Section):
    """The states of one antenna layer."""

    period_slots: PositiveCount
    """Slots in one scheduling period."""
    states: list[SleepState]
    """The states, from state 0 upward. The last is the top state, with everything on."""


class Bearer(Section):
    """The size of one data radio bearer."""

    resource_elements: PositiveCount = 4800
    """Resource elements that one bearer takes in each window."""
    window_ms: Positive = 20
    """The window's length."""
    bits_per_element: Positive = 4
    """Data bits in one resource element, for throughput only. Assumed: 64-QAM at rate 2/3."""
