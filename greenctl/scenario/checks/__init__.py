"""Checks across values, one file per topic, each with `check(scenario)`."""

from greenctl.scenario.checks import (
    bands,
    counters,
    day,
    layout,
    packet_study,
    radios,
    references,
    rrc,
    sleep_tables,
    surfaces,
    users,
)

TOPIC_CHECKS = (
    bands.check,
    counters.check,
    day.check,
    layout.check,
    packet_study.check,
    radios.check,
    references.check,
    rrc.check,
    sleep_tables.check,
    surfaces.check,
    users.check,
)
