"""What a user asks for: single runs, run folders, sweeps, regression tests and pages."""
