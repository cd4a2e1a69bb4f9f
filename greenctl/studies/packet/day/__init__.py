"""A whole day: which cells are off, searched on coupled loads and judged in the kernel."""
