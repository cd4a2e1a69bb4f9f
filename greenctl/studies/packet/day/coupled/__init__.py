"""The compiled model of coupled loads, on which plans are searched."""
