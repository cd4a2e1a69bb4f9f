"""The HTML page of runs and sweeps."""
