"""What a manager reads: the case for a plan, and the proof after a trial."""
