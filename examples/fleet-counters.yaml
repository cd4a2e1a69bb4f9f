# yaml-language-server: $schema=../schemas/scenario.schema.json
# Two weeks of synthetic PRB load from 21 cells, turned into a standing sleep plan.
version: 1
name: fleet-counters

radios:
  rru: {active_w: 550, idle_w: 200, muted_w: 100}
  aau: {active_w: 1100, idle_w: 400, muted_w: 250, off_w: 80}

bands:
  n3: {bandwidth_mhz: 30, scs_khz: 15}
  n78: {bandwidth_mhz: 100, scs_khz: 30, dl_share_pct: 74}

sleep_tables:
  slots:                     # each layer sends in none, half or all of the slots
    period_slots: 10
    states: [{dl_slots: 0}, {dl_slots: 5}, {dl_slots: 10}]

counters:
  file: data/synthetic-counters.csv
  columns: {time: Start time, cell: Cell, load: DL PRB usage (%)}
  load_unit: percent
  holdout_days: 4            # never trained on
  cell: {band: n3, radio: rru, layers: 4, sleep_table: slots}
  inventory: data/synthetic-cells.csv    # each n78 carrier is covered by its sector's n3
  protected_hours: [07:00-09:00]

tariff: {price_per_kwh: 0.20, currency: EUR, co2_g_per_kwh: 250}

qos: {max_shortfall_pct: 1, max_load_pct: 70}

variants:
  night: {policy: night}
  tuned-threshold: {policy: tuned-threshold}
  cart: {algo: cart}
  boosting: {algo: cart, set: {optimizers.cart.model: boosting}}

tests:
  foresight is never short:
    policy: foresight
    expect:
      qos.shortfall_pct: {equals: 0}
      backtest.shutdown_pct: {min: 1}
  the standing plan keeps the limit and saves half of what it could:
    algo: cart
    expect:
      qos.met: {equals: true}
      backtest.share_of_foresight_pct: {min: 50}
      live.backtest.share_of_foresight_pct: {min: 80}
