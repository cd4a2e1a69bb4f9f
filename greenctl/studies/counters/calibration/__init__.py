"""Radios' power figures from measured energy."""
