version: 1
name: nr-dual-connectivity
radios:
  sub-6: {active_w: 5.0, idle_w: 5.0, muted_w: 0.0}
  mmwave: {active_w: 3.0, idle_w: 3.0, muted_w: 0.0}
bands:
  n28: {bandwidth_mhz: 10.0, scs_khz: 15.0}
  n78:
    bandwidth_mhz: 100.0
    scs_khz: 30.0
    control_symbols: 2
    bwps:
      low: {rbs: 109}
      mid: {rbs: 55}
      high: {rbs: 109}
  n258:
    bandwidth_mhz: 400.0
    scs_khz: 120.0
    bwps:
      b1: {rbs: 79}
      b2: {rbs: 66}
      b3: {rbs: 53}
      b4: {rbs: 40}
      b5: {rbs: 26}
sites:
  master: {x_m: 0.0, y_m: 0.0}
  secondary: {x_m: 0.0, y_m: -200.0}
cells:
  n28: {band: n28, radio: sub-6, layers: 2, sleep_table: fdd, site: master}
  n78-1:
    band: n78
    radio: sub-6
    layers: 2
    bwps: [low]
    sleep_table: tdd
    site: master
  n78-2:
    band: n78
    radio: sub-6
    layers: 4
    bwps: [mid]
    sleep_table: tdd
    site: master
  n78-3:
    band: n78
    radio: sub-6
    layers: 2
    bwps: [high]
    sleep_table: tdd
    site: master
  n258: {band: n258, radio: mmwave, layers: 2, sleep_table: mmwave, site: secondary}
bearer: {resource_elements: 4800, window_ms: 20.0}
sleep_tables:
  fdd:
    period_slots: 10
    states:
    - {dl_slots: 0}
    - {dl_slots: 1}
    - {dl_slots: 2}
    - {dl_slots: 4}
    - {dl_slots: 6}
    - {dl_slots: 8}
    - {dl_slots: 10}
  tdd:
    period_slots: 10
    states:
    - {dl_slots: 0}
    - {dl_slots: 1, ul_slots: 1}
    - {dl_slots: 2, ul_slots: 1}
    - {dl_slots: 3, ul_slots: 2}
    - {dl_slots: 4, ul_slots: 2}
    - {dl_slots: 5, ul_slots: 3}
    - {dl_slots: 6, ul_slots: 4}
  mmwave:
    period_slots: 10
    states:
    - {dl_slots: 0, relative_power: 0.02}
    - dl_slots: 2
      ul_slots: 2
      bwps: [b1]
      relative_power: 0.12
      bearers_per_layer: 85
    - dl_slots: 3
      ul_slots: 3
      bwps: [b1, b2]
      relative_power: 0.28
      bearers_per_layer: 230
    - dl_slots: 4
      ul_slots: 4
      bwps: [b1, b2, b3]
      relative_power: 0.5
      bearers_per_layer: 422
    - dl_slots: 5
      ul_slots: 4
      bwps: [b1, b2, b3, b4]
      relative_power: 0.75
      bearers_per_layer: 635
    - {dl_slots: 5, ul_slots: 4, relative_power: 0.83, bearers_per_layer: 705}
    - {dl_slots: 6, ul_slots: 4, relative_power: 1.0, bearers_per_layer: 846}
ue_types:
  heavy:
    rrc:
      attach: 0.14
      detach: 0.18
      suspend: 0.3
      release: 0.04
      resume: 0.14
      add_bearer: [0.1, 0.04, 0.02]
      drop_bearer: [0.14, 0.16, 0.18]
  normal:
    rrc:
      attach: 0.08
      detach: 0.18
      suspend: 0.3
      release: 0.04
      resume: 0.08
      add_bearer: [0.06, 0.03, 0.02]
      drop_bearer: [0.16, 0.18, 0.2]
  light:
    rrc:
      matrix:
      - [0.94, 0.0, 0.06, 0.0, 0.0, 0.0]
      - [0.04, 0.9, 0.06, 0.0, 0.0, 0.0]
      - [0.18, 0.3, 0.49, 0.03, 0.0, 0.0]
      - [0.0, 0.0, 0.18, 0.8, 0.02, 0.0]
      - [0.0, 0.0, 0.0, 0.2, 0.79, 0.01]
      - [0.0, 0.0, 0.0, 0.0, 0.22, 0.78]
ue_groups:
  sector-1:
    count: 250
    mix: {heavy: 0.3, normal: 0.5, light: 0.2}
    count_range: {min: 50, max: 400, step: 50}
    bearers:
    - {n78-1: 1}
    - {n78-1: 2}
    - {n78-1: 2, n28: 1}
  sector-2:
    count: 300
    mix: {heavy: 0.3, normal: 0.5, light: 0.2}
    count_range: {min: 50, max: 600, step: 50}
    bearers:
    - {n78-2: 1}
    - {n78-2: 1, n28: 1}
  sector-3:
    count: 200
    mix: {heavy: 0.3, normal: 0.5, light: 0.2}
    count_range: {min: 50, max: 400, step: 50}
    bearers:
    - {n78-3: 1}
    - {n78-3: 2}
    - {n78-3: 2, n28: 1}
  hotspot:
    count: 800
    mix: {heavy: 0.3, normal: 0.5, light: 0.2}
    count_range: {min: 50, max: 1400, step: 50}
    bearers:
    - {n258: 1}
    - {n258: 2}
    - {n258: 3}
    - {n258: 3, n28: 1}
qos: {max_shortfall_pct: 1.0}
optimizers:
  cart: {populations: 300}
simulation: {seed: 0}
