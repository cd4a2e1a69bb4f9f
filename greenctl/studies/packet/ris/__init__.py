"""Reconfigurable intelligent surfaces: their channel and their phases."""
