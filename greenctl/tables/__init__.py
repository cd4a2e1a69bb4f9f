"""The one reader for traces, site lists and counters."""
