"""The Python calls. They do what the commands do, and return the same results."""
