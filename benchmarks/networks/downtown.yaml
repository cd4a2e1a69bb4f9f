# Busy street cells that may also narrow their band. Not used in choosing any default.
name: downtown
radios:
  pole:
    preset: tr38864-cat1-set1
    active_w: 300
    tx_w: 20
    adapt: {antennas_pct: [100, 50], tx_offset_db: [0, -4, -8], bandwidth_pct: [100, 50]}
bands:
  n78: {bandwidth_mhz: 60, scs_khz: 30, carrier_ghz: 3.6, ssb_period_ms: 40}
channel: {model: umi}
layout:
  hex: {rings: 1, isd_m: 200}
  cell: {band: n78, radio: pole, layers: 2, antenna: {columns: 4}}
ue_types:
  video:
    traffic: {model: ftp3, size_bytes: 400000, mean_interarrival_ms: 500}
    deadline_ms: 500
  chat:
    traffic: {model: ftp3, size_bytes: 20000, mean_interarrival_ms: 300}
    deadline_ms: 100
ue_groups:
  street: {count: 180, indoor_pct: 0, mix: {video: 0.6, chat: 0.4}}
load: {utilization_pct: 30}
qos: {max_late_pct: 1, max_throughput_loss_pct: 35}
simulation: {slot_ms: 0.5}
