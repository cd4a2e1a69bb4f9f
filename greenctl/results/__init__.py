"""The models of the report."""
