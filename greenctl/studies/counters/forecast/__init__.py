"""CART for counters: a forecast of each cell's load."""
