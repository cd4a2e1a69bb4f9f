# yaml-language-server: $schema=../schemas/scenario.schema.json
# The three-cell network with a shared 128-element surface.
extends: three-cell.yaml
name: three-cell-ris

ris:
  facade:
    x_m: 153.6               # assumed: the centroid of the three sites
    y_m: 146.15
    elements: 128
    phase_bits: 3
    element_mw: 1.5
    rician_k_db: 10
    reference_gain_db: -10
    los_exponent: 2
    nlos_exponent: 3.5

variants:                    # the paper's schemes: Sleep, Zoom and RIS, under PPO or DQN
  AA: {policy: no-sleep, set: {control.idle: false, control.zoom: false, control.ris: false}}
  PZ: {algo: ppo, set: {control.idle: false, control.sleep: false, control.ris: false}}
  PS: {algo: ppo, set: {control.zoom: false, control.association: false, control.ris: false}}
  PSZ: {algo: ppo, set: {control.ris: false}}
  PSZR: {algo: ppo}
  DSZR: {algo: dqn}

tests:
  the-surface-costs-more-than-it-saves-at-light-load:
    policy: wake-on-arrival
    expect:
      ris.pays_for_itself: {equals: false}
      ris.surfaces.facade.gain_db: {min: 15}
  it-pays-when-files-are-large:
    policy: wake-on-arrival
    set: {ue_types.downloader.traffic.size_bytes: 300000, qos.max_late_pct: 1}
    expect:
      ris.pays_for_itself: {equals: true}
