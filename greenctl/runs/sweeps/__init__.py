"""`compare` and `sweep`: planning a grid of runs, making them, and summing them up."""
