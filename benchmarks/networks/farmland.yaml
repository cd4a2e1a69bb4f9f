# Sparse rural sites whose farthest users are limited by noise. Not used in choosing any default.
name: farmland
radios:
  mast:
    preset: tr38864-cat1-set2
    active_w: 600
    adapt: {antennas_pct: [100, 50], tx_offset_db: [0, -3, -6]}
bands:
  n3: {bandwidth_mhz: 20, scs_khz: 15, carrier_ghz: 1.8}
channel: {model: rma}
layout:
  hex: {rings: 1, isd_m: 7000}
  cell: {band: n3, radio: mast, layers: 2, antenna: {columns: 4}}
ue_types:
  phone:
    traffic: {model: ftp3, size_bytes: 150000, mean_interarrival_ms: 1000}
    deadline_ms: 1000
ue_groups:
  homes: {count: 150, indoor_pct: 30, mix: {phone: 1}}
load: {utilization_pct: 15}
qos: {max_late_pct: 1, max_throughput_loss_pct: 20}
