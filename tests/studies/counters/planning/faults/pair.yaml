radios:
  rru: {active_w: 550, idle_w: 200, muted_w: 100, off_w: 50}
bands:
  b3: {rat: lte, bandwidth_mhz: 20}
cells:
  Oak1: {band: b3, radio: rru}
  Oak2: {band: b3, radio: rru, covered_by: [Oak1]}
counters:
  file: pair.csv.gz
  columns: {time: Time, cell: Cell, load: DL PRB (%)}
  load_unit: percent
  cell: {band: b3, radio: rru}
