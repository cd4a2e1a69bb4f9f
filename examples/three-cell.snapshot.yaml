# Recorded by `greenctl test --update`. `greenctl test` fails when a figure drifts.
version: 1
seed: 0
at_any_seed:
  wake-on-arrival:
    energy.mean_power_w: {about: 1.966, tolerance: 0.039}
    energy.no_sleep_power_w: {about: 7.21, tolerance: 0.14}
    qos.late_pct: {about: 0.0, tolerance: 0.05}
    qos.delay_mean_ms: {about: 2.023, tolerance: 0.04}
  tuned:
    energy.mean_power_w: {about: 1.534, tolerance: 0.031}
    energy.no_sleep_power_w: {about: 7.21, tolerance: 0.14}
    qos.late_pct: {max: 0.1}
at_this_seed:
  wake-on-arrival:
    energy.mean_power_w: {about: 1.9649, tolerance: 0.0086}
    qos.met: {equals: true}
  tuned:
    energy.mean_power_w: {about: 1.534, tolerance: 0.0054}
    qos.met: {equals: true}
