version: 1
name: three-cell-ris
radios:
  small-cell:
    active_w: 6.9
    idle_w: 2.3
    tx_w: 6.9
    radius_m: 50.0
    zoom:
      in: {radius_m: 40.0, active_w: 6.6, tx_w: 6.6}
      out: {radius_m: 60.0, active_w: 7.3, tx_w: 7.3}
    sleep:
      micro: {power_w: 1.5, transition_ms: 0.071, hold_ms: 0.07}
      light: {power_w: 0.4, transition_ms: 1.0, hold_ms: 1.0}
      deep: {power_w: 0.3, transition_ms: 10.0}
bands:
  access: {bandwidth_mhz: 20.0, sharing: per-link}
channel: {model: power-law, exponent: 3.5, noise_dbm: -80.0, fading: rayleigh, interference: false}
sites:
  north: {x_m: 148.24, y_m: 201.12}
  west: {x_m: 107.99, y_m: 112.61}
  east: {x_m: 204.57, y_m: 124.73}
cells:
  bs1: {band: access, radio: small-cell, site: north}
  bs2: {band: access, radio: small-cell, site: west}
  bs3: {band: access, radio: small-cell, site: east}
ris:
  facade: {x_m: 153.6, y_m: 146.15, elements: 32, phase_bits: 3, element_mw: 1.5, rician_k_db: 10.0, reference_gain_db: -10.0,
    los_exponent: 2.0, nlos_exponent: 3.5}
ue_types:
  downloader:
    traffic: {model: ftp3, size_bytes: 20000, mean_interarrival_ms: 30.0}
    deadline_ms: 20.0
ue_groups:
  users:
    mix: {downloader: 1.0}
    positions_m:
    - [147.03, 110.94]
    - [140.98, 161.71]
    - [188.24, 165.65]
    - [199.17, 89.26]
    - [149.17, 141.26]
handover: {interruption_ms: 0.0}
qos: {max_late_pct: 0.1}
simulation: {duration_s: 0.5, seed: 0}
optimizers:
  dccn: {steps: 200, hidden_units: 16}
