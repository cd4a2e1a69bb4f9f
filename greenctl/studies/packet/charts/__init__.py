"""The charts of the packet study."""
