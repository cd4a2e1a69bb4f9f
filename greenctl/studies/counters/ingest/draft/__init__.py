"""`init --from`: a scenario for an export. A column is taken only where there is no doubt."""
