"""Numbers as text."""

import math

from greenctl.reporting.energy import Energy


def four_digits(value: float) -> str:
    """Return a number to four significant digits, or whole if it has more."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.4g}".rstrip(".")


def percent(value: float) -> str:
    """Return a share with two decimals, or with more where it would show as 0."""
    return f"{value:.2g}%" if 1e-4 <= value < 0.01 else f"{value:.2f}%"


def yearly(energy: Energy) -> str:
    """Return a year's energy, with its cost and CO2 where there is a tariff."""
    if energy.kwh_per_year is None:
        return "not known, as power is in relative units"
    parts = [f"{four_digits(energy.kwh_per_year)} kWh"]
    if energy.cost_per_year is not None:
        parts.append(f"{energy.cost_per_year:,.2f} {energy.currency or 'in cost'}")
    if energy.co2_kg_per_year is not None:
        parts.append(f"{four_digits(energy.co2_kg_per_year)} kg of CO2")
    return ", ".join(parts)


def half_width(width: float | None) -> str:
    if width is None or width < 1e-9:
        return "-" if width is None else "0"
    return f"{width:,.{min(max(1 - math.floor(math.log10(width)), 0), 6)}f}"


def difference(value: float, width: float | None) -> str:
    return four_digits(value) + (f" ± {half_width(width)}" if width else "")
