# yaml-language-server: $schema=../schemas/scenario.schema.json
# Sectors from a site list with latitudes and longitudes. The list here is synthetic.
version: 1
name: site-list

radios:
  rrh: {preset: earth-rrh}

bands:
  b3: {rat: lte, bandwidth_mhz: 20}

channel: {model: uma, high_loss_buildings_pct: 10}

layout:
  site_list:                 # site_id, lat, lon and azimuth are found by their headers
    file: data/synthetic-sites.csv
    columns: {height_m: height}
    where: {operator: ours}
  cell: {band: b3, radio: rrh, layers: 2}

ue_types:
  web:
    traffic: {model: ftp3, size_bytes: 100000, mean_interarrival_ms: 2000}
    five_qi: 9               # a delay budget of 300 ms,
    core_delay_ms: 20        # of which the core takes this

ue_groups:
  town: {count: 200, indoor_pct: 50, mix: {web: 1}}
  market:
    count: 30
    area: {x_m: [-100, 100], y_m: [-50, 50]}       # from the middle of the sites
    mix: {web: 1}

tests:
  micro-sleep-fits-between-reference-signals:
    policy: wake-on-arrival
    set: {simulation.duration_s: 10, simulation.replications: 2}
    expect:
      energy.saving_pct: {min: 10, max: 16}
      qos.met: {equals: true}
