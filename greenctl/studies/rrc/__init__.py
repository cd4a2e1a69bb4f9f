"""The capacity study with RRC demand, from a scenario to a report."""
