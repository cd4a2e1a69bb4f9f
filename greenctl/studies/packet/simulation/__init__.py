"""Running the kernel: its initial state, replications, and what they counted."""
