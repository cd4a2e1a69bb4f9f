version: 1
name: fleet-counters
radios:
  rru: {active_w: 550.0, idle_w: 200.0, muted_w: 100.0}
  aau: {active_w: 1100.0, idle_w: 400.0, muted_w: 250.0, off_w: 80.0}
bands:
  n3: {bandwidth_mhz: 30.0, scs_khz: 15.0}
  n78: {bandwidth_mhz: 100.0, scs_khz: 30.0, dl_share_pct: 74.0}
sleep_tables:
  slots:
    period_slots: 10
    states:
    - {dl_slots: 0}
    - {dl_slots: 5}
    - {dl_slots: 10}
counters:
  file: /data/synthetic-counters.csv
  columns: {time: Start time, cell: Cell, load: DL PRB usage (%)}
  load_unit: percent
  holdout_days: 4.0
  cell: {band: n3, radio: rru, layers: 4, sleep_table: slots}
  inventory: /data/synthetic-cells.csv
  protected_hours: ['07:00-09:00']
tariff: {price_per_kwh: 0.2, currency: EUR, co2_g_per_kwh: 250.0}
qos: {max_shortfall_pct: 1.0, max_load_pct: 70.0}
simulation: {seed: 0}
