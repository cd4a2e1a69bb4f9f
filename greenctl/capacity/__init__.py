"""The capacity study: RRC demand, counters and the exact policy."""
