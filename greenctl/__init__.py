"""Cut the energy that mobile networks use."""

__version__ = "0.1.0"
