"""The packet study, from a scenario to a report."""
