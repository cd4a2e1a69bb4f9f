version: 1
name: nes-macro
radios:
  aau:
    preset: tr38864-cat1-set1
    active_w: 1100.0
    idle_w: 216.071428571
    tx_dbm: 55.0
    tx_dependent_pct: 60.0
    adapt:
      antennas_pct: [100.0, 50.0, 25.0]
      tx_offset_db: [0.0, -3.0, -6.0]
    sleep:
      light: {power_w: 98.2142857143, transition_ms: 3.0, transition_j: 0.176785714286}
      deep: {power_w: 3.92857142857, transition_ms: 25.0, transition_j: 1.96428571429}
    sleep_entry: direct
bands:
  n78: {bandwidth_mhz: 100.0, scs_khz: 30.0, carrier_ghz: 3.5}
channel: {model: uma, high_loss_buildings_pct: 0.0}
layout:
  hex: {rings: 0, isd_m: 500.0}
  cell:
    band: n78
    radio: aau
    layers: 2
    antenna: {columns: 8}
ue_types:
  ftp:
    traffic: {model: ftp3, size_bytes: 500000, mean_interarrival_ms: 200.0}
    deadline_ms: 300.0
ue_groups:
  street:
    count: 12
    mix: {ftp: 1.0}
    indoor_pct: 0.0
load: {utilization_pct: 25.0}
qos: {max_late_pct: 1.0, max_throughput_loss_pct: 30.0}
simulation: {slot_ms: 0.5, duration_s: 10.0, replications: 4, seed: 0}
optimizers:
  ppo: {steps: 60000, width: 8, depth: 3}
