"""Checks of carriers: their band, width, spacing and bandwidth parts."""

from collections.abc import Iterator

from greenctl.scenario import spectrum
from greenctl.scenario.models.bands import Band
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import Problem
from greenctl.support.wording import quoted

WIDEST_FR1_MHZ = 100


def check(scenario: Scenario) -> Iterator[Problem]:
    for name, band in scenario.bands.items():
        yield from _operating_band(name, band)
        if problem := _spacing(name, band) or _too_wide(name, band) or _width(name, band):
            yield problem
        yield from _cycles(name, band)
        yield from _bwps(name, band)


def _operating_band(name: str, band: Band) -> Iterator[Problem]:
    path, operating = ("bands", name), spectrum.operating_band(name, band)
    if operating is None:
        if (band.band or name).lower() in spectrum.UPLINK_ONLY_BANDS:
            message = f"{quoted(band.band or name)} is a supplementary uplink, with no downlink"
            yield Problem("no-downlink", path, message, "leave it out, or rename the carrier")
        elif band.band is not None and band.duplex is None:
            hint = "check the name, or state `duplex` and `carrier_ghz`"
            if band.band.lower() in spectrum.LTE_BANDS:
                hint = "an LTE carrier needs `rat: lte`"
            message = f"{quoted(band.band)} is not an {band.rat.upper()} band that greenctl knows"
            yield Problem("unknown-band", (*path, "band"), message, hint)
        return
    known_as = spectrum.band_name(name, band)
    if band.duplex not in (None, operating.duplex):
        message = f"band {known_as} is {operating.duplex.upper()}"
        yield Problem("band-duplex", (*path, "duplex"), message, "leave `duplex` out")
    centre = spectrum.centre_mhz(name, band) or 0
    # People round a band's frequency, as in 700 MHz for n28.
    if not 0.8 * operating.low_mhz <= centre <= 1.2 * operating.high_mhz:
        span = f"{operating.low_mhz / 1000:g} to {operating.high_mhz / 1000:g} GHz"
        message = f"{band.carrier_ghz:g} GHz is far outside band {known_as} ({span})"
        yield Problem("band-frequency", (*path, "carrier_ghz"), message, "correct it or the band")


def _spacing(name: str, band: Band) -> Problem | None:
    if band.scs_khz is None:
        return None
    path, operating = ("bands", name, "scs_khz"), spectrum.operating_band(name, band)
    owner, allowed = "NR", list(spectrum.NUMEROLOGY)
    if band.rat == "lte":
        owner, allowed = "LTE", [spectrum.LTE_SCS_KHZ]
    elif operating and operating.scs_khz and band.rbs is None:
        owner, allowed = f"band {spectrum.band_name(name, band)}", list(operating.scs_khz)
    if band.scs_khz in allowed:
        return None
    message = f"{owner} has no subcarrier spacing of {band.scs_khz:g} kHz"
    return Problem("band-spacing", path, message, f"choose from {_numbers(allowed)}")


def _too_wide(name: str, band: Band) -> Problem | None:
    operating, width = spectrum.operating_band(name, band), band.bandwidth_mhz
    if operating is None or band.width_assumed:
        return None
    path, known_as = ("bands", name, "bandwidth_mhz"), spectrum.band_name(name, band)
    if width > (span := round(operating.high_mhz - operating.low_mhz, 1)):
        message = f"{width:g} MHz does not fit in band {known_as}, whose downlink has {span:g} MHz"
        return Problem("band-width", path, message, "correct the width or the band")
    is_fr1 = spectrum.frequency_range(name, band) == "FR1"
    if is_fr1 and width > WIDEST_FR1_MHZ and band.rbs is None:
        message = f"a carrier of band {known_as} has at most {WIDEST_FR1_MHZ} MHz"
        return Problem("band-width", path, message, "split it into carriers, or state `rbs`")
    return None


def _width(name: str, band: Band) -> Problem | None:
    spacing, width = spectrum.spacing_khz(band), band.bandwidth_mhz
    if spacing is None:
        return None if band.rbs or band.width_assumed else _unlisted_width(name, band)
    if band.rbs is not None:
        occupied = band.rbs * spectrum.SUBCARRIERS_PER_RB * spacing / 1000
        if occupied <= width:
            return None
        message = f"{band.rbs:,} RBs take {occupied:g} MHz, and the carrier has {width:g} MHz"
        return Problem("rbs-overflow", ("bands", name, "rbs"), message, "state fewer RBs")
    path, standard = ("bands", name, "bandwidth_mhz"), spectrum.rbs_by_width(name, band)
    if width not in standard:
        message = f"3GPP gives no RB count for {width:g} MHz at {spacing:g} kHz"
        hint = f"choose from {_numbers(list(standard))}, or " * bool(standard) + "state `rbs`"
        return Problem("band-width", path, message, hint)
    return _unlisted_width(name, band)


def _unlisted_width(name: str, band: Band) -> Problem | None:
    operating, width = spectrum.operating_band(name, band), band.bandwidth_mhz
    path = ("bands", name, "bandwidth_mhz")
    if operating and operating.widths_mhz and width not in operating.widths_mhz:
        message = f"{width:g} MHz is not a listed width of band {spectrum.band_name(name, band)}"
        hint = f"it has {_numbers(list(operating.widths_mhz))}; state `rbs` to keep this width"
        return Problem("unusual-width", path, message, hint, "warning")
    return None


def _cycles(name: str, band: Band) -> Iterator[Problem]:
    path = ("bands", name)
    if band.dtx.on_ms > band.dtx.cycle_ms:
        message = f"{band.dtx.on_ms:g} ms on is longer than the cycle of {band.dtx.cycle_ms:g} ms"
        hint = "state `on_ms` and `cycle_ms` together"
        yield Problem("dtx-cycle", (*path, "dtx"), message, hint)
    standard = [spectrum.SSB_PERIOD_MS["lte"]] if band.rat == "lte" else spectrum.NR_SSB_PERIODS_MS
    if band.ssb_period_ms and band.ssb_period_ms not in standard and spectrum.is_3gpp(name, band):
        message = f"{band.rat.upper()} has no synchronisation period of {band.ssb_period_ms:g} ms"
        hint = f"the standard has {_numbers(list(standard))}"
        yield Problem("unusual-ssb-period", (*path, "ssb_period_ms"), message, hint, "warning")


def _bwps(name: str, band: Band) -> Iterator[Problem]:
    carrier_rbs = spectrum.resource_blocks(name, band)
    total = sum(bwp.rbs for bwp in band.bwps.values())
    if carrier_rbs is not None and total > carrier_rbs:
        message = f"the BWPs of {quoted(name)} take {total:,} RBs, and it has {carrier_rbs:,}"
        hint = f"take {total - carrier_rbs:,} RBs off them, or widen the carrier"
        yield Problem("bwp-overflow", ("bands", name, "bwps"), message, hint)


def _numbers(values: list[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)
