"""What a user asks for: optimize, evaluate, compare, sweep, test, calibrate."""
