"""The form of the plan that is made from counters."""

from greenctl.scenario.models.base import Section


class PlanSettings(Section):
    """The keys of `counters` that say what will be deployed."""
