radios:
  p: {active_w: 300, idle_w: 150, off_w: 10}
bands:
  w: {bandwidth_mhz: 20, scs_khz: 15}
  n: {bandwidth_mhz: 10, scs_khz: 15}
cells:
  c1: {band: n, radio: p, covered_by: [c0]}
counters:
  file: outage.csv.gz     # normal.csv.gz is the same without c0's three blank hours on the last day
  columns: {time: time, cell: cell, load: load}
  holdout_days: 2
  blank: off
  cell: {band: w, radio: p}
