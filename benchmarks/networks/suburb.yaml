# Quiet macro cells that are slow to switch antennas, with throughput at its default price.
# Not used in choosing any default.
name: suburb
radios:
  aau:
    preset: tr38864-cat1-set1
    active_w: 900
    adapt: {antennas_pct: [100, 50, 25], tx_offset_db: [0, -3], switch_ms: 1}
bands:
  n41: {bandwidth_mhz: 80, scs_khz: 30, carrier_ghz: 2.6}
channel: {model: uma, high_loss_buildings_pct: 0}
layout:
  hex: {rings: 1, isd_m: 800}
  cell: {band: n41, radio: aau, layers: 2, antenna: {columns: 8}}
ue_types:
  web:
    traffic: {model: ftp3, size_bytes: 250000, mean_interarrival_ms: 1000}
    deadline_ms: 300
ue_groups:
  homes: {count: 200, indoor_pct: 60, mix: {web: 1}}
load: {utilization_pct: 12}
qos: {max_late_pct: 1}
simulation: {slot_ms: 0.5}
