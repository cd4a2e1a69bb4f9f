"""What the studies share of a radio network: carriers, layouts, ladders and tariffs."""
