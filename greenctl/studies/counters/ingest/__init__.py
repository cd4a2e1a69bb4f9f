"""From an operator's export to arrays of [cell, period], and a draft of its scenario."""
