"""Reconfigurable intelligent surfaces."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import Integer, Name, NonNegative, Number, PositiveCount, Section

ControllerName = Literal["best", "exact", "ascent", "dccn", "random"]
Amplitude = Literal["ideal", "practical"]
Exponent = Annotated[Number, Field(gt=0, le=10)]


class Surface(Section):
    """An upright panel of passive elements, half a wavelength apart, with adjustable phases."""

    x_m: Number
    """Distance east of the origin."""
    y_m: Number
    """Distance north of the origin."""
    height_m: Annotated[NonNegative, Field(le=1000)] = 10
    """TR 38.901 only: the height of its centre."""
    azimuth_deg: Annotated[Number, Field(ge=-360, le=360)] | None = None
    """Where it faces, clockwise from north. It then reflects only between points in front of it.
    By default its elements run from west to east, and it reflects to all sides."""
    elements: PositiveCount
    """Number of elements, in all rows together."""
    rows: PositiveCount = 1
    """How many rows of equal length the elements form, one above the other."""
    phase_bits: Annotated[Integer, Field(ge=1, le=8)] = 3
    """An element has 2 to the power of this many phases, equally spaced."""
    amplitude: Amplitude = "ideal"
    """An `ideal` element reflects everything. A `practical` one reflects between 0.2 and 1 of the
    amplitude, depending on its phase."""
    element_mw: Annotated[NonNegative, Field(le=1e6)] = 1.5
    """Power that one element draws."""
    controller_w: Annotated[NonNegative, Field(le=1e6)] = 0
    """Power that its controller draws, at all times."""
    powered: Literal["always", "when-used"] = "always"
    """With `when-used`, the elements draw power only in slots in which they steer a link."""
    rician_k_db: Annotated[Number, Field(ge=-100, le=100)] = 10
    """Weight of the line of sight against scattering, on the hops to and from the surface."""
    reference_gain_db: Annotated[Number, Field(ge=-200, le=0)] | None = None
    """Gain of a hop at 1 m. Under the power law it is -10 by default, and applies to the line of
    sight alone. Under TR 38.901 it applies to both parts, and is that of free space by default
    and at most."""
    los_exponent: Exponent = 2
    """Path loss exponent of a hop's line of sight."""
    nlos_exponent: Exponent = 3.5
    """Path loss exponent of a hop's scattered part."""
    controller: ControllerName | None = None
    """What sets the phases: `exact` steers one link at a time, `ascent` and `dccn` up to three,
    `best` is `exact` for one link and `ascent` for more, and `random` ignores the channel.
    By default `best`, or `dccn` under a learner's `preset: paper`. `--algo dccn` overrides it."""

    @property
    def effort(self) -> int:
        """How much work one configuration takes: elements times phases, counted as 8 at least."""
        return self.elements * 2 ** max(self.phase_bits, 3)

    @property
    def columns(self) -> int:
        return self.elements // self.rows

    @property
    def elements_w(self) -> float:
        return self.elements * self.element_mw / 1000

    @property
    def power_w(self) -> float:
        """What it draws while it steers."""
        return self.elements_w + self.controller_w


class DccnSettings(Section):
    """Settings of DCCN, which learns a surface's phases."""

    preset: Literal["default", "paper"] = "default"
    """`paper` gives the published networks: fully connected, over the channels as they are."""
    steps: Annotated[PositiveCount, Field(le=10_000_000)] = 1500
    """Gradient steps for each of the two networks."""
    hidden_units: Annotated[PositiveCount, Field(le=512)] | None = None
    """Width of the phase network. By default 64, and 128 under `preset: paper`."""
    learning_rate: Annotated[Number, Field(gt=0, le=1)] | None = None
    """By default 0.01, annealed to zero, and a constant 0.001 under `preset: paper`."""
    device: Name = "cpu"
    """The torch device to train on."""
