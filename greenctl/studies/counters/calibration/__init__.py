"""Radios' power coefficients from measured energy."""
