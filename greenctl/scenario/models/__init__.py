"""The language's keys, one file per topic. `scenario.py` is the root."""
