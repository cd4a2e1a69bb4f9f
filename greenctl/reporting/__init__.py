"""What all reports share: energy, verdicts, the console and charts."""
