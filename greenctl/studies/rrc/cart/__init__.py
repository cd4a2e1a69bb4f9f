"""CART: a decision tree for each cell, from user counts to a state."""
