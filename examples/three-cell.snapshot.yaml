# Recorded by `greenctl test --update`. `greenctl test` fails when a figure drifts.
version: 1
seed: 0
at_any_seed:
  wake-on-arrival:
    energy.mean_power_w: {about: 1.966, tolerance: 0.039}
    energy.no_sleep_power_w: {about: 7.21, tolerance: 0.14}
    qos.late_pct: {about: 0.0, tolerance: 0.05}
    qos.delay_mean_ms: {about: 2.023, tolerance: 0.04}
    qos.throughput_mbps: {about: 86.9, tolerance: 1.7}
    qos.user_throughput_p5_mbps: {about: 84.0, tolerance: 1.7}
    qos.throughput_loss_pct: {about: 55.8, tolerance: 2.5}
  tuned:
    energy.mean_power_w: {about: 1.535, tolerance: 0.031}
    energy.no_sleep_power_w: {about: 7.21, tolerance: 0.14}
    qos.late_pct: {max: 0.1}
    qos.throughput_loss_pct: {max: 90.9}
at_this_seed:
  wake-on-arrival:
    energy.mean_power_w: {about: 1.9649, tolerance: 0.0086}
    qos.met: {equals: true}
  tuned:
    energy.mean_power_w: {about: 1.534, tolerance: 0.0054}
    qos.met: {equals: true}
