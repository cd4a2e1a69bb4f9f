# yaml-language-server: $schema=../schemas/scenario.schema.json
# Three small cells and five users downloading files, from Sun et al., "Deep Learning-Based
# Traffic-Aware Base Station Sleep Mode and Cell Zooming Strategy in RIS-Aided Multi-Cell Networks".
version: 1
name: three-cell

radios:
  small-cell:
    active_w: 6.9
    idle_w: 2.3
    tx_w: 6.9                # assumed: the paper has one power figure for both
    radius_m: 50
    zoom:
      in: {radius_m: 40, active_w: 6.6, tx_w: 6.6}
      out: {radius_m: 60, active_w: 7.3, tx_w: 7.3}
    sleep:
      micro: {power_w: 1.5, transition_ms: 0.071, hold_ms: 0.07}
      light: {power_w: 0.4, transition_ms: 1, hold_ms: 1}
      deep: {power_w: 0.3, transition_ms: 10}

bands:
  access: {bandwidth_mhz: 20, sharing: per-link}

channel: {model: power-law, exponent: 3.5, noise_dbm: -80, fading: rayleigh, interference: false}

sites:
  north: {x_m: 148.24, y_m: 201.12}
  west: {x_m: 107.99, y_m: 112.61}
  east: {x_m: 204.57, y_m: 124.73}

cells:
  bs1: {site: north, band: access, radio: small-cell}
  bs2: {site: west, band: access, radio: small-cell}
  bs3: {site: east, band: access, radio: small-cell}

ue_types:
  downloader:
    traffic: {model: ftp3, size_bytes: 20000, mean_interarrival_ms: 30}
    deadline_ms: 20          # assumed: the paper does not give its delay bound

ue_groups:
  users:
    mix: {downloader: 1}
    positions_m:
      - [147.03, 110.94]
      - [140.98, 161.71]
      - [188.24, 165.65]
      - [199.17, 89.26]
      - [149.17, 141.26]

qos: {max_late_pct: 0.1}

# The paper lets users change cell at no cost. A real handover takes about 60 ms, the default.
handover: {interruption_ms: 0}

tests:
  sleeps-without-missing-deadlines:
    policy: tuned
    expect:
      energy.mean_power_w: {max: 1.6}
      qos.late_pct: {max: 0.1}
  a-looser-deadline-allows-deep-sleep:
    policy: wake-on-arrival
    set: {ue_types.downloader.deadline_ms: 50}
    expect:
      energy.mean_power_w: {about: 1.62, rel_tolerance_pct: 2}
