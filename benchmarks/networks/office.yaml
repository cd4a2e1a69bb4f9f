# Six interfering indoor cells with calls and file transfers. Not used in choosing any default.
name: office
radios:
  ceiling:
    active_w: 12
    idle_w: 6
    tx_w: 0.25
    radius_m: 28
    zoom:
      wide: {radius_m: 36, active_w: 13.5, tx_w: 0.5}
    sleep:
      doze: {power_w: 3, transition_ms: 0.2}
      off: {power_w: 0.8, transition_ms: 6, hold_ms: 2}
bands:
  indoor: {bandwidth_mhz: 40}
channel: {model: power-law, exponent: 4, noise_dbm: -70, fading: rayleigh}
sites:
  a: {x_m: 10, y_m: 10}
  b: {x_m: 40, y_m: 10}
  c: {x_m: 70, y_m: 10}
  d: {x_m: 10, y_m: 35}
  e: {x_m: 40, y_m: 35}
  f: {x_m: 70, y_m: 35}
cells:
  a: &cell {site: a, band: indoor, radio: ceiling}
  b: {<<: *cell, site: b}
  c: {<<: *cell, site: c}
  d: {<<: *cell, site: d}
  e: {<<: *cell, site: e}
  f: {<<: *cell, site: f}
ue_types:
  call:
    traffic: {model: ftp3, size_bytes: 200, mean_interarrival_ms: 40}
    deadline_ms: 30
  files:
    traffic: {model: ftp3, size_bytes: 80000, mean_interarrival_ms: 400}
    deadline_ms: 120
ue_groups:
  staff: {count: 24, area: {x_m: [0, 80], y_m: [0, 45]}, mix: {call: 0.25, files: 0.75}}
qos: {max_late_pct: 0.5}
