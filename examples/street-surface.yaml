# yaml-language-server: $schema=../schemas/scenario.schema.json
# A millimetre-wave cell, a side street in a building's shadow, and a surface that reaches into it.
# The geometry, the blockage and the surface's power are assumed.
version: 1
name: street-surface

radios:
  pole: {preset: earth-micro}

bands:
  n258: {bandwidth_mhz: 100, scs_khz: 120}

channel: {model: umi, line_of_sight: always}

sites:
  corner: {x_m: 0, y_m: 0}

cells:
  main: {site: corner, band: n258, radio: pole, azimuth_deg: 90}

ris:
  facade:
    x_m: 50
    y_m: 8
    height_m: 6
    azimuth_deg: 200
    elements: 4096
    rows: 64
    phase_bits: 2
    amplitude: practical
    element_mw: 0.3
    controller_w: 1.5

ue_types:
  phone:
    traffic: {model: ftp3, size_bytes: 500000, mean_interarrival_ms: 500}
    deadline_ms: 300

ue_groups:
  main-street:
    mix: {phone: 1}
    positions_m: [[30, 2], [70, -3]]
  side-street:
    mix: {phone: 1}
    positions_m: [[48, -15], [52, -25], [50, -35]]
    blockage_db: 40

tests:
  the-surface-pays-where-the-direct-path-is-blocked:
    policy: wake-on-arrival
    expect:
      qos.met: {equals: true}
      ris.pays_for_itself: {equals: true}
