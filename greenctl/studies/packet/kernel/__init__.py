"""The compiled slot kernel. Time is counted in slots, and energy in watt-slots.

`state` holds the data. `sleep`, `queues` and `sending` are the physics; `guard` and `rules` decide;
`loop` runs them; `choices`, `features`, `rewards` and `learned` serve the learners.
"""
