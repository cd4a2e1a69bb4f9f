"""Power, savings and a year's energy, as every report gives them."""

from greenctl.scenario.models.tariff import Tariff
from greenctl.support.documents import Part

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
    kwh_per_year: float
    cost_per_year: float | None = None
    currency: str | None = None
    co2_kg_per_year: float | None = None


def saving_pct(power_w: float, reference_w: float) -> float:
    """Return how much less than the reference `power_w` is."""
    return 100 * (1 - power_w / reference_w) if reference_w else 0.0


def summarize_energy(
    mean_power_w: float,
    no_sleep_power_w: float,
    full_load_power_w: float,
    tariff: Tariff | None,
    saving_against_w: float | None = None,
    **measured: float | None,
) -> Energy:
    """Derive savings and yearly figures. The saving is against no-sleep unless stated."""
    kwh_per_year = mean_power_w * HOURS_PER_YEAR / 1000
    price, co2_g = (tariff.price_per_kwh, tariff.co2_g_per_kwh) if tariff else (None, None)
    reference_w = no_sleep_power_w if saving_against_w is None else saving_against_w
    return Energy(
        mean_power_w=mean_power_w,
        no_sleep_power_w=no_sleep_power_w,
        saving_pct=saving_pct(mean_power_w, reference_w),
        full_load_power_w=full_load_power_w,
        saving_vs_full_load_pct=saving_pct(mean_power_w, full_load_power_w),
        kwh_per_year=kwh_per_year,
        cost_per_year=None if price is None else kwh_per_year * price,
        currency=(tariff.currency or None) if tariff and price is not None else None,
        co2_kg_per_year=None if co2_g is None else kwh_per_year * co2_g / 1000,
        **measured,
    )
