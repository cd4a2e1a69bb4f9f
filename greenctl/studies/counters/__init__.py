"""An operator's counters: drafting a scenario, the backtest, and calibration."""
