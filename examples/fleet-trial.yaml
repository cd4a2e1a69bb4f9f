# yaml-language-server: $schema=../schemas/scenario.schema.json
# Three weeks of synthetic counters and meters at six sites, for `greenctl verify`.
# From 2026-03-16, L2600 is off at night at three of them, which overloads one sector.
version: 1
name: fleet-trial

radios:                      # as on a data sheet: near the truth, but not it
  rru: {active_w: 450, idle_w: 190, off_w: 60}

bands:
  L800: {band: b20, rat: lte, bandwidth_mhz: 10}
  L2600: {band: b7, rat: lte, bandwidth_mhz: 20}

counters:
  file: data/synthetic-trial-counters.csv.gz
  columns:
    time: Time
    cell: Cell
    station: Site
    sector: [Site, Sector]
    band: Band
    availability: Availability (%)
    load: DL PRB (%)
    volume: Volume (GB)
    throughput_mbps: Throughput (Mbps)
  load_unit: percent
  cell: {band: L800, radio: rru}
  covered_by: {L2600: [L800]}

measured_energy:
  file: data/synthetic-trial-energy.csv.gz
  columns: {time: Time, station: Site, energy: Energy (kWh)}
  unit: kwh

qos: {max_shortfall_pct: 1, max_load_pct: 70, min_throughput_mbps: 5}

tariff:
  currency: EUR
  co2_g_per_kwh: 250
  price_per_kwh: {22:00-06:00: 0.12, 06:00-22:00: 0.24}

tests:
  the trial saves energy and harms one cell:
    since: 2026-03-16
    expect:
      verification.saved_kwh: {about: 39.2, rel_tolerance_pct: 10}
      verification.harmed_count: {equals: 1}
      verification.harmed_cells.0: {equals: S01-1-L800}
