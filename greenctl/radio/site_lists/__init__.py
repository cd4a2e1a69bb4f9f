"""Sectors and cells from an operator's table of sites."""
