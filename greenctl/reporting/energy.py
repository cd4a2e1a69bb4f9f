"""Power, savings and a year's energy, as every report gives them."""

from typing import TYPE_CHECKING

from greenctl.scenario.models.tariff import Tariff
from greenctl.support.documents import Part

if TYPE_CHECKING:
    from greenctl.radio.tariffs import Bill

HOURS_PER_YEAR = 8760


class Energy(Part):
    """Power and energy of the whole network."""

    mean_power_w: float
    mean_power_ci95_w: float | None = None
    no_sleep_power_w: float
    saving_pct: float
    full_load_power_w: float
    saving_vs_full_load_pct: float
    floor_power_w: float | None = None
    total_j: float | None = None
    bits_per_joule: float | None = None
    kwh_per_year: float | None = None
    """None where power is in relative units: then only the percentages have a meaning."""
    cost_per_year: float | None = None
    currency: str | None = None
    co2_kg_per_year: float | None = None

    @property
    def unit(self) -> str:
        return power_unit(self.kwh_per_year)


def power_unit(kwh_per_year: float | None) -> str:
    """Return what to print after a power: a result in relative units has no kWh."""
    return "units" if kwh_per_year is None else "W"


def saving_pct(power_w: float, reference_w: float) -> float:
    """Return how much less than the reference `power_w` is."""
    return 100 * (1 - power_w / reference_w) if reference_w else 0.0


def summarize_energy(
    mean_power_w: float,
    no_sleep_power_w: float,
    full_load_power_w: float,
    tariff: Tariff | None,
    saving_against_w: float | None = None,
    *,
    bill: "Bill | None" = None,
    is_relative: bool = False,
    **measured: float | None,
) -> Energy:
    """Derive savings and a year's totals. The saving is against no-sleep unless stated.

    `bill` is that of the periods that were studied, and sets the mean price of a kWh. Without it,
    power is taken to be the same at all hours. Relative power gives no energy, cost or CO2.
    """
    from greenctl.radio.tariffs import day_rates

    reference_w = no_sleep_power_w if saving_against_w is None else saving_against_w
    energy = Energy(
        mean_power_w=mean_power_w,
        no_sleep_power_w=no_sleep_power_w,
        saving_pct=saving_pct(mean_power_w, reference_w),
        full_load_power_w=full_load_power_w,
        saving_vs_full_load_pct=saving_pct(mean_power_w, full_load_power_w),
        currency=None,
        **measured,
    )
    if is_relative:
        return energy.model_copy(update={"total_j": None, "bits_per_joule": None})
    kwh = float(mean_power_w) * HOURS_PER_YEAR / 1000
    if bill is not None and bill.kwh:
        year = bill.times(kwh / bill.kwh)
    else:
        year = day_rates(tariff, 1).bill([kwh])
    totals = {"kwh_per_year": kwh, "cost_per_year": year.cost, "co2_kg_per_year": year.co2_kg}
    return energy.model_copy(update=totals | {"currency": year.currency})
