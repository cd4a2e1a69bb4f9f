# One wide cell over four small ones on another carrier. Not used in choosing any default.
name: harbour
radios:
  tower:
    active_w: 90
    idle_w: 35
    tx_w: 10
    radius_m: 400
    sleep_entry: direct
    sleep:
      nap: {power_w: 15, transition_ms: 1, transition_j: 0.02}
      deep: {power_w: 4, transition_ms: 8, transition_j: 0.2}
  pole:
    active_w: 25
    idle_w: 11
    tx_w: 1
    radius_m: 130
    sleep:
      nap: {power_w: 5, transition_ms: 0.5}
      deep: {power_w: 1, transition_ms: 12}
bands:
  wide: {bandwidth_mhz: 20}
  local: {bandwidth_mhz: 50}
channel: {model: power-law, exponent: 3.7, noise_dbm: -75, fading: rayleigh}
sites:
  tower: {x_m: 0, y_m: 0}
  quay: {x_m: 150, y_m: 40}
  gate: {x_m: -140, y_m: 90}
  yard: {x_m: 20, y_m: -160}
  shed: {x_m: 60, y_m: 150}
cells:
  tower: {site: tower, band: wide, radio: tower}
  quay: &pole {site: quay, band: local, radio: pole}
  gate: {<<: *pole, site: gate}
  yard: {<<: *pole, site: yard}
  shed: {<<: *pole, site: shed}
ue_types:
  crane:
    traffic: {model: ftp3, size_bytes: 1200, mean_interarrival_ms: 50}
    deadline_ms: 22
  camera:
    traffic: {model: ftp3, size_bytes: 60000, mean_interarrival_ms: 200}
    deadline_ms: 80
ue_groups:
  machines: {count: 18, area: {x_m: [-220, 220], y_m: [-220, 220]}, mix: {crane: 0.4, camera: 0.6}}
