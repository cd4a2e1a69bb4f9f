version: 1
name: one-site-day
radios:
  rru: {active_w: 550.0, idle_w: 200.0, off_w: 50.0, tx_dbm: 46.0}
  aau:
    active_w: 1100.0
    idle_w: 400.0
    off_w: 100.0
    tx_dbm: 53.0
    adapt:
      antennas_pct: [100.0, 50.0, 25.0]
      tx_offset_db: [0.0, -3.0, -6.0]
bands:
  n28: {bandwidth_mhz: 20.0, scs_khz: 15.0}
  n78: {bandwidth_mhz: 100.0, scs_khz: 30.0, carrier_ghz: 3.5}
channel: {model: uma, high_loss_buildings_pct: 0.0}
layout:
  hex: {rings: 0, isd_m: 500.0}
  cells:
    low: {band: n28, radio: rru, layers: 2}
    mid:
      band: n78
      radio: aau
      layers: 2
      antenna: {columns: 8}
ue_types:
  phone:
    traffic: {model: ftp3, size_bytes: 500000, mean_interarrival_ms: 2667.0}
    deadline_ms: 1000.0
ue_groups:
  street:
    count: 300
    mix: {phone: 1.0}
    indoor_pct: 80.0
day:
  profile: [15.0, 60.0, 100.0]
tariff:
  price_per_kwh: {'22:00-06:00': 0.12, '06:00-22:00': 0.24}
  currency: EUR
  co2_g_per_kwh: 250.0
control: {adapt: false}
qos: {max_late_pct: 1.0, min_throughput_mbps: 20.0, coverage_rsrp_dbm: -115.0, max_coverage_loss_pct: 0.5}
simulation: {seed: 0}
