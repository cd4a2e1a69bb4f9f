# Recorded by `greenctl test --update`. `greenctl test` fails when a figure drifts.
version: 1
seed: 0
at_any_seed:
  exact:
    energy.mean_power_w: {about: 13.3333, tolerance: 0.0013}
    energy.no_sleep_power_w: {about: 23.0, tolerance: 0.0023}
    qos.shortfall_pct: {about: 0.228925, tolerance: 2.3e-05}
    qos.worst_cell_shortfall_pct: {about: 0.670771, tolerance: 6.7e-05}
    qos.met: {equals: true}
