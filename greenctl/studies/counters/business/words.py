"""Phrases for readers who decide."""

from collections.abc import Iterator

from greenctl.scenario.models.tariff import Tariff


def tariff_words(tariff: Tariff | None, currency: str | None) -> Iterator[str]:
    if tariff is None or tariff.price_per_kwh is None:
        yield "No price is stated, so there is no figure in money."
    parts = [
        f"{verb} {_rate_words(rate, unit)}"
        for verb, rate, unit in (
            ("costs", tariff and tariff.price_per_kwh, f" {currency}" if currency else ""),
            ("emits", tariff and tariff.co2_g_per_kwh, " g of CO2"),
        )
        if rate is not None
    ]
    if parts:
        yield f"A kWh {', and '.join(parts)}."


def _rate_words(rate: object, unit: str) -> str:
    if isinstance(rate, int | float):
        return f"{rate:g}{unit}"
    if isinstance(rate, dict):
        if len(rate) > 3:
            return f"{min(rate.values()):g} to {max(rate.values()):g}{unit} by the time of day"
        return " or ".join(f"{value:g}{unit} ({span})" for span, value in rate.items())
    is_filled = getattr(rate, "missing", None) == "mean"
    return "what a table gives for that hour" + " (its mean, where it has none)" * is_filled
