"""Checks across values, one file per topic, each with `check(scenario)`."""
