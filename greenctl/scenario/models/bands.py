"""Carriers and their bandwidth parts."""

from typing import Annotated, Literal

from pydantic import Field

from greenctl.scenario.models.base import (
    Count,
    Name,
    NonNegative,
    Percent,
    Positive,
    PositiveCount,
    Section,
)

SYMBOLS_PER_SLOT = 14

Duplex = Literal["fdd", "tdd", "sdl"]


class Bwp(Section):
    """A bandwidth part: a slice of a carrier."""

    rbs: PositiveCount
    """Width in resource blocks."""


class Dtx(Section):
    """Cell DTX (discontinuous transmission, TS 38.331): data goes out in part of each cycle."""

    cycle_ms: Annotated[Positive, Field(le=10_240)] = 20
    """The length of a cycle."""
    on_ms: Positive = 10
    """The on-duration: how long in each cycle a cell may send data."""
    stagger: bool = True
    """Whether neighbouring cells take turns. If not, all on-durations start with the cycle."""


class Band(Section):
    """One carrier."""

    band: Name | None = None
    """The 3GPP band, such as n78, or b20 for LTE. By default the entry's own name, if it is one."""
    rat: Literal["nr", "lte"] = "nr"
    """Radio access technology."""
    bandwidth_mhz: Positive
    """Channel bandwidth."""
    width_assumed: bool = False
    """Marks a guess, such as one by `init --from`. Results that move traffic by it say so."""
    scs_khz: Positive | None = None
    """Subcarrier spacing. With the width it gives the resource blocks. LTE has 15 kHz."""
    rbs: PositiveCount | None = None
    """Resource blocks, where the width and spacing do not give them."""
    duplex: Duplex | None = None
    """The duplex mode, where the 3GPP band does not give it. `sdl` is downlink only."""
    control_symbols: Annotated[Count, Field(lt=SYMBOLS_PER_SLOT)] = 0
    """Symbols of each slot that carry control and no data."""
    bwps: dict[Name, Bwp] = {}
    """Bandwidth parts: slices that together fit in the carrier."""
    carrier_ghz: Positive | None = None
    """Centre frequency. By default the middle of the 3GPP band."""
    dl_share_pct: Percent | None = None
    """Share of the time that carries the downlink, where no sleep table state gives the slots.
    By default 75 in TDD, and otherwise 100."""
    ssb_period_ms: NonNegative | None = None
    """Period of the synchronisation signal, for which a cell must wake. 0 is none, and in LTE no
    reference signals either. By default 20 in NR and 5 in LTE; 0 only under the power law, on a
    carrier with no `rat`, no `band` and no name like n78."""
    dtx: Dtx = Dtx()
    """The cycle of the policy `cell-dtx`."""
    sharing: Literal["shared", "per-link"] = "shared"
    """Whether a cell's users divide the band, or each has all of it."""
