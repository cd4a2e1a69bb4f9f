# yaml-language-server: $schema=../schemas/scenario.schema.json
# The techniques of 3GPP TR 38.864, one at a time and then together. For the table at low, light and
# medium load, with intervals over seeds (docs/tr38864.md):
#   greenctl sweep examples/tr38864.yaml --vary load.utilization_pct=10,25,40 --seeds 3
extends: nes-macro.yaml
name: tr38864

radios:
  aau:
    active_w: null           # the report's relative units: a cell at full load draws 280

qos: {max_throughput_loss_pct: null}

simulation: {duration_s: 5}

variants:
  baseline: {policy: no-sleep}
  power-3db:
    policy: static
    set: {radios.aau.adapt: {antennas_pct: 100, tx_offset_db: -3}}
  power-6db:
    policy: static
    set: {radios.aau.adapt: {antennas_pct: 100, tx_offset_db: -6}}
  power-dynamic:
    policy: tuned
    set: &awake
      control.sleep: false
      qos.max_throughput_loss_pct: 10
      radios.aau.adapt.antennas_pct: 100
  antennas-half:
    policy: static
    set: {radios.aau.adapt: {antennas_pct: 50, tx_offset_db: 0}}
  antennas-dynamic:
    policy: tuned
    set: {<<: *awake, radios.aau.adapt.antennas_pct: [100, 50, 25], radios.aau.adapt.tx_offset_db: 0}
  band-half:
    policy: static
    set: {radios.aau.adapt: {antennas_pct: 100, tx_offset_db: 0, bandwidth_pct: 50}}
  sleep: {policy: wake-on-arrival}
  sleep-ssb-160ms:
    policy: wake-on-arrival
    set: {bands.n78.ssb_period_ms: 160}
  cell-dtx:
    policy: cell-dtx
    set: {bands.n78.dtx: {cycle_ms: 40, on_ms: 20}}
  all-levers:
    policy: tuned
    set: {qos.max_throughput_loss_pct: 30}

tests:
  half-the-antennas-save-a-sixth:
    policy: static
    set: {radios.aau.adapt: {antennas_pct: 50, tx_offset_db: 0}}
    expect:
      energy.saving_pct: {about: 17, tolerance: 3}
      qos.throughput_loss_pct: {max: 17}
