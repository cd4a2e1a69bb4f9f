"""A scenario compiled to frozen arrays in SI units, and the checks that need them."""
