"""The packet study: slot kernel, deadline guard, fixed policies and Gymnasium adapter."""
