"""Many runs at once, in worker processes or on a cluster."""
