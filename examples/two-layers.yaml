# yaml-language-server: $schema=../schemas/scenario.schema.json
# A coverage layer, a capacity layer and two small cells at hotspots. The capacity layer sends no
# SSBs, as Release 18 allows, so it can sleep deeply while the coverage layer carries its users.
version: 1
name: two-layers

radios:
  low-band: {preset: tr38864-cat1-set2, active_w: 500}
  mid-band:
    preset: tr38864-cat1-set1
    active_w: 1100
    zoom:
      half: {tx_offset_db: -3}
  street: {preset: earth-micro}

bands:
  n28: {bandwidth_mhz: 20, scs_khz: 15, ssb_period_ms: 20}
  n78: {bandwidth_mhz: 100, scs_khz: 30, dl_share_pct: 75, ssb_period_ms: 20}
  n41: {bandwidth_mhz: 60, scs_khz: 30, dl_share_pct: 75}

channel: {model: uma, high_loss_buildings_pct: 20}

layout:
  hex: {rings: 1, isd_m: 600}
  cells:                     # in every sector: site1-1-low, site1-1-mid and so on
    low: {band: n28, radio: low-band, layers: 2}
    mid: {band: n78, radio: mid-band, layers: 2, covered_by: [low], ssb: false}

sites:
  station: {x_m: 300, y_m: 0}
  square: {x_m: -200, y_m: 260}

cells:
  station: &small {site: station, band: n41, radio: street, layers: 4, channel: umi,
                   antenna: {height_m: 6, elements: 2}}
  square: {<<: *small, site: square}

ue_types:
  browsing:
    traffic: {model: ftp3, size_bytes: 200000, mean_interarrival_ms: 4000}
    five_qi: 9

ue_groups:
  residents: {count: 150, indoor_pct: 80, mix: {browsing: 1}}
  crowds:
    count: 50
    hotspots:
      - {site: station, radius_m: 60, weight: 2}
      - {site: square, radius_m: 40}
    mix: {browsing: 1}

tests:
  the-capacity-layer-sleeps-deeply:
    policy: wake-on-arrival
    set: {simulation.duration_s: 10, simulation.replications: 2}
    expect:
      energy.saving_pct: {min: 50}
      qos.met: {equals: true}
