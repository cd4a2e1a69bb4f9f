"""The compiled slot kernel. Time is counted in slots, power in watts and energy in watt-slots.

`records` and `state` hold the data. `sleep`, `queues`, `radio` and `sending` are the physics.
`guard`, `points` and `rules` decide, and `loop` runs them all. `choices`, `features`, `rewards`,
`scoring` and `learned` serve the learners, and `stepping` and the `agent` files the environments.
"""
