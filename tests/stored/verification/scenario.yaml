version: 1
name: fleet-trial
radios:
  rru: {active_w: 450.0, idle_w: 190.0, off_w: 60.0}
bands:
  L800: {band: b20, rat: lte, bandwidth_mhz: 10.0}
  L2600: {band: b7, rat: lte, bandwidth_mhz: 20.0}
counters:
  file: /data/synthetic-trial-counters.csv.gz
  columns:
    time: Time
    cell: Cell
    load: DL PRB (%)
    volume: Volume (GB)
    station: Site
    sector: [Site, Sector]
    band: Band
    availability: Availability (%)
    throughput_mbps: Throughput (Mbps)
  load_unit: percent
  cell: {band: L800, radio: rru}
  covered_by:
    L2600: [L800]
measured_energy:
  file: /data/synthetic-trial-energy.csv.gz
  columns: {time: Time, station: Site, energy: Energy (kWh)}
  unit: kwh
tariff:
  price_per_kwh: {'22:00-06:00': 0.12, '06:00-22:00': 0.24}
  currency: EUR
  co2_g_per_kwh: 250.0
qos: {min_throughput_mbps: 5.0, max_shortfall_pct: 1.0, max_load_pct: 70.0}
simulation: {seed: 0}
