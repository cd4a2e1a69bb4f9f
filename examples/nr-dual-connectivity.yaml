# yaml-language-server: $schema=../schemas/scenario.schema.json
# Five NR cells on three bands, with dual connectivity and 1,550 users: the testbed of "A ML-Based
# Resource Allocation Scheme for Energy Optimization in 5G NR". Try `optimize --algo cart`.
version: 1
name: nr-dual-connectivity

radios:                      # the paper's power follows the resources left on, whatever the load
  sub-6: {active_w: 5, idle_w: 5, muted_w: 0}
  mmwave: {active_w: 3, idle_w: 3, muted_w: 0}

bands:
  n28: {bandwidth_mhz: 10, scs_khz: 15}
  n78:
    bandwidth_mhz: 100
    scs_khz: 30
    control_symbols: 2       # assumed: only n78 carries PDCCH, and the paper does not give its size
    bwps: {low: {rbs: 109}, mid: {rbs: 55}, high: {rbs: 109}}
  n258:
    bandwidth_mhz: 400
    scs_khz: 120
    bwps: {b1: {rbs: 79}, b2: {rbs: 66}, b3: {rbs: 53}, b4: {rbs: 40}, b5: {rbs: 26}}

bearer: {resource_elements: 4800, window_ms: 20}

sleep_tables:                # the states of one antenna layer, from state 0 upward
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
  mmwave:                    # relative_power and bearers_per_layer are derived when left out
    period_slots: 10
    states:
      - {dl_slots: 0, relative_power: 0.02}
      - {dl_slots: 2, ul_slots: 2, bwps: [b1], relative_power: 0.12, bearers_per_layer: 85}
      - {dl_slots: 3, ul_slots: 3, bwps: [b1, b2], relative_power: 0.28, bearers_per_layer: 230}
      - {dl_slots: 4, ul_slots: 4, bwps: [b1, b2, b3], relative_power: 0.50, bearers_per_layer: 422}
      - {dl_slots: 5, ul_slots: 4, bwps: [b1, b2, b3, b4], relative_power: 0.75, bearers_per_layer: 635}
      - {dl_slots: 5, ul_slots: 4, relative_power: 0.83, bearers_per_layer: 705}
      - {dl_slots: 6, ul_slots: 4, relative_power: 1, bearers_per_layer: 846}

sites:
  master: {x_m: 0, y_m: 0}
  secondary: {x_m: 0, y_m: -200}   # assumed: positions do not enter this study

cells:
  n28: {site: master, band: n28, layers: 2, radio: sub-6, sleep_table: fdd}
  n78-1: {site: master, band: n78, bwps: [low], layers: 2, radio: sub-6, sleep_table: tdd}
  n78-2: {site: master, band: n78, bwps: [mid], layers: 4, radio: sub-6, sleep_table: tdd}
  n78-3: {site: master, band: n78, bwps: [high], layers: 2, radio: sub-6, sleep_table: tdd}
  n258: {site: secondary, band: n258, layers: 2, radio: mmwave, sleep_table: mmwave}

ue_types:                    # probabilities per step, by name or as a full matrix
  heavy:
    rrc: {attach: 0.14, detach: 0.18, suspend: 0.30, release: 0.04, resume: 0.14,
          add_bearer: [0.10, 0.04, 0.02], drop_bearer: [0.14, 0.16, 0.18]}
  normal:
    rrc: {attach: 0.08, detach: 0.18, suspend: 0.30, release: 0.04, resume: 0.08,
          add_bearer: [0.06, 0.03, 0.02], drop_bearer: [0.16, 0.18, 0.20]}
  light:
    rrc:
      matrix:                # idle, inactive, connected 1 to 4
        - [0.94, 0,    0.06, 0,    0,    0]
        - [0.04, 0.90, 0.06, 0,    0,    0]
        - [0.18, 0.30, 0.49, 0.03, 0,    0]
        - [0,    0,    0.18, 0.80, 0.02, 0]
        - [0,    0,    0,    0.20, 0.79, 0.01]
        - [0,    0,    0,    0,    0.22, 0.78]

ue_groups:                   # bearers: what one user holds in each connected state
  sector-1:
    count: 250
    count_range: {min: 50, max: 400, step: 50}
    mix: &mix {heavy: 0.3, normal: 0.5, light: 0.2}
    bearers: [{n78-1: 1}, {n78-1: 2}, {n78-1: 2, n28: 1}]
  sector-2:
    count: 300
    count_range: {min: 50, max: 600, step: 50}
    mix: *mix
    bearers: [{n78-2: 1}, {n78-2: 1, n28: 1}]
  sector-3:
    count: 200
    count_range: {min: 50, max: 400, step: 50}
    mix: *mix
    bearers: [{n78-3: 1}, {n78-3: 2}, {n78-3: 2, n28: 1}]
  hotspot:
    count: 800
    count_range: {min: 50, max: 1400, step: 50}
    mix: *mix
    bearers: [{n258: 1}, {n258: 2}, {n258: 3}, {n258: 3, n28: 1}]

qos: {max_shortfall_pct: 1}

tests:
  matches-the-published-saving:
    policy: exact
    expect:
      energy.saving_pct: {about: 42.3, tolerance: 0.5}
      cells.n258.state: {equals: L1S3}
  crowded-cells-are-overloaded:
    policy: exact
    set:
      ue_groups.sector-1.count: 400
      ue_groups.sector-2.count: 600
      ue_groups.sector-3.count: 400
      ue_groups.hotspot.count: 1400
    expect:
      qos.met: {equals: false}
      energy.saving_pct: {about: 8.15, tolerance: 0.01}
  trees-are-accurate:
    algo: cart
    expect:
      training.accuracy_pct: {min: 99.5}
      training.under_provisioned_pct: {max: 0.1}
