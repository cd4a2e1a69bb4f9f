# yaml-language-server: $schema=../schemas/scenario.schema.json
# 19 three-sector macro sites with the TR 38.901 urban channel and the TR 38.864 power model.
# The preset transmits 55 dBm, split over the layers; the antenna is that of the TR 38.901 calibration.
version: 1
name: urban-macro

radios:
  macro: {preset: tr38864-cat1-set1, active_w: 1100}   # active_w scales the preset's relative units

bands:
  n78: {bandwidth_mhz: 100, scs_khz: 30, carrier_ghz: 3.5, dl_share_pct: 75, ssb_period_ms: 20}

channel: {model: uma, high_loss_buildings_pct: 0}

layout:
  hex: {rings: 2, isd_m: 500, sectors: 3}
  cell: {band: n78, radio: macro, layers: 2}

ue_types:
  messaging:
    traffic: {model: ftp3, size_bytes: 100000, mean_interarrival_ms: 2000}
    deadline_ms: 100
  browsing:
    traffic: {model: ftp3, size_bytes: 500000, mean_interarrival_ms: 2000}
    deadline_ms: 300

ue_groups:
  street: {count: 570, drop: uniform, indoor_pct: 80, mix: {messaging: 0.7, browsing: 0.3}}

qos: {max_late_pct: 1}

tests:
  light-sleep-fits-between-ssbs:
    policy: wake-on-arrival
    set: {simulation.duration_s: 10, simulation.replications: 2}
    expect:
      energy.saving_pct: {min: 25}
      qos.met: {equals: true}
