# yaml-language-server: $schema=../schemas/scenario.schema.json
# One site under both studies: a capacity plan for the hour, and sleep between packets inside it.
# `greenctl compare` shows each saving alone and both together. The figures are assumed.
version: 1
name: plan-and-sleep

radios:
  massive-mimo:
    active_w: 1100
    idle_w: 400
    muted_w: 220
    tx_dbm: 53
    sleep_entry: direct
    sleep:
      light: {power_w: 140, transition_ms: 3, transition_j: 0.18}

bands:
  n78: {bandwidth_mhz: 100, scs_khz: 30, ssb_period_ms: 20}

sleep_tables:
  tdd:
    period_slots: 10
    states:
      - {dl_slots: 0}
      - {dl_slots: 2, ul_slots: 1}
      - {dl_slots: 4, ul_slots: 1}
      - {dl_slots: 6, ul_slots: 2}
      - {dl_slots: 8, ul_slots: 2}

channel: {model: uma}

sites:
  tower: {x_m: 0, y_m: 0}

cells:
  north: &sector {site: tower, azimuth_deg: 0, band: n78, radio: massive-mimo, layers: 4,
                  sleep_table: tdd}
  south-east: {<<: *sector, azimuth_deg: 120}
  south-west: {<<: *sector, azimuth_deg: 240}

ue_types:
  phone:                     # `rrc` is for the capacity study, and `traffic` for the packet study
    rrc: {attach: 0.08, detach: 0.18, suspend: 0.30, release: 0.04, resume: 0.08,
          add_bearer: [0.06], drop_bearer: [0.16]}
    traffic: {model: ftp3, size_bytes: 50000, mean_interarrival_ms: 10000}
    deadline_ms: 100

ue_groups:
  north:
    count: 600
    mix: {phone: 1}
    hotspots: [{x_m: 0, y_m: 160, radius_m: 110}]
    bearers: [{north: 2}, {north: 4}]
  south-east:
    count: 400
    mix: {phone: 1}
    hotspots: [{x_m: 140, y_m: -80, radius_m: 110}]
    bearers: [{south-east: 2}, {south-east: 4}]
  south-west:
    count: 200
    mix: {phone: 1}
    hotspots: [{x_m: -140, y_m: -80, radius_m: 110}]
    bearers: [{south-west: 2}, {south-west: 4}]

variants:
  neither: {policy: no-sleep}
  plan-alone:
    policy: no-sleep
    set: &plan               # the states that `evaluate --policy exact` chooses
      cells.north.state: L2S1
      cells.south-east.state: L1S4
      cells.south-west.state: L1S2
  sleep-alone: {policy: tuned}
  both: {policy: tuned, set: *plan}

tests:
  the-variants-hold-the-exact-plan:
    policy: exact
    expect:
      cells.north.state: {equals: L2S1}
      cells.south-east.state: {equals: L1S4}
      cells.south-west.state: {equals: L1S2}
  the-plan-keeps-packet-deadlines:
    policy: wake-on-arrival
    set: {<<: *plan, simulation.duration_s: 20, simulation.replications: 2}
    expect:
      qos.met: {equals: true}
