"""Plans for a fleet of cells, and their backtest. Arrays are [cell, period] unless they say."""
