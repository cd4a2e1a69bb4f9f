"""The radio channel of the packet study."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import Integer, Number, Percent, Positive, Section
from greenctl.scenario.models.radios import Decibels

ChannelModel = Literal["power-law", "uma", "umi", "rma"]
TR38901_MODELS = ("uma", "umi", "rma")


class Channel(Section):
    """How signals travel, and what rate they give."""

    model: ChannelModel
    """The path loss model: a power law, or TR 38.901's urban macro, urban micro or rural macro."""
    exponent: Annotated[Number, Field(gt=0, le=10)] = 3.5
    """Power law only: gain is distance to the power of minus this, 0 dB at 1 m."""
    line_of_sight: Literal["random", "always", "never"] = "random"
    """TR 38.901 only: `random` draws it for each user and site, by the model's probability."""
    shadowing: bool = True
    """TR 38.901 only: whether log-normal shadowing is drawn for each user and site."""
    high_loss_buildings_pct: Percent = 50
    """`uma` and `umi` only: the share of indoor users behind coated glass and concrete."""
    noise_dbm: Decibels | None = None
    """Noise power at a user. By default -174 dBm/Hz over the cell's width, plus its figure."""
    noise_figure_db: Annotated[Number, Field(ge=0, le=100)] = 9
    """The users' noise figure, where `noise_dbm` is not given."""
    fading: Literal["rayleigh", "none"] | None = None
    """Fast fading, drawn for each link and slot. By default `rayleigh` under the power law, and
    `none` under TR 38.901, whose wide carriers average it out."""
    interference: bool = True
    """Whether cells that send on the same carrier in the same slot disturb each other."""
    interferers: Annotated[Integer, Field(ge=1, le=64)] = 16
    """How many of a link's strongest interferers count one by one. The sum of the others counts by
    the share of the carrier's cells that send."""
    rate: Literal["shannon", "attenuated"] | None = None
    """`shannon` is log2(1 + SINR). `attenuated` (TR 36.942 annex A) is 0.6 of that, at most 4.4
    bit/s/Hz and nothing below -10 dB. By default `shannon` under the power law alone."""
    rate_attenuation: Annotated[Number, Field(gt=0, le=1)] | None = None
    """Replaces the share of the Shannon rate that `rate` reaches."""
    max_bits_per_hz: Positive | None = None
    """Replaces the cap that `rate` puts on each layer's spectral efficiency."""
    min_sinr_db: Decibels | None = None
    """Replaces the SINR below which `rate` gives nothing."""
    coverage_snr_db: Decibels | None = None
    """The least mean SNR per layer at which a cell covers a user. Never below the least SINR."""
