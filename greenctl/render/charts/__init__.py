"""Figures: each is a table of data, and a way to draw it with matplotlib."""
