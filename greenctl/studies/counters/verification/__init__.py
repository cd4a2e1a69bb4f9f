"""What a change in operation really saved, and whom it harmed."""
