"""The policies that drive the kernel, and the search behind `tuned`."""
