"""The compiled slot kernel. Time is counted in slots, and energy in watt-slots.

`state` holds the data. `sleep`, `queues` and `sending` are the physics; `guard`, `rules` and
`choices` decide; `loop` runs them; `features`, `credit` and `learned` serve the learners.
"""
