"""The report's `ris` part."""

from greenctl.support.documents import Part


class SurfaceMetrics(Part):
    """What one surface's controller achieves, on channels that it was not trained on."""

    controller: str
    elements: int
    links: int
    """How many links it can steer."""
    gain_db: float | None = None
    """Mean received power over that of the direct path alone, one link steered; mean over links."""
    share_of_optimum: float | None = None
    """Mean received power over that of the exact best phases, one link steered; mean over links."""
    share_of_ascent: float | None = None
    """Sum rate over that of coordinate ascent, three links steered at once; `dccn` and `random`."""


class RisReport(Part):
    """All surfaces together. The shares are means over the surfaces, weighted by their links."""

    share_of_optimum: float | None = None
    share_of_ascent: float | None = None
    power_w: float
    """What the surfaces themselves draw."""
    power_without_w: float | None = None
    """The network's mean power without surfaces, on the same traffic."""
    qos_met_without: bool | None = None
    net_saving_w: float | None = None
    """What the cells save, less what the surfaces draw."""
    pays_for_itself: bool | None = None
    surfaces: dict[str, SurfaceMetrics]
