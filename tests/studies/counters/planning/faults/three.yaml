version: 1
radios: {aau: {active_w: 1100, idle_w: 400, off_w: 80}}
bands:
  n3: {bandwidth_mhz: 30, scs_khz: 15}
  n1: {bandwidth_mhz: 20, scs_khz: 15}
  n78: {bandwidth_mhz: 100, scs_khz: 30}
cells:
  cover: {band: n3, radio: aau}
  capA: {band: n78, radio: aau, covered_by: [cover]}
  capB: {band: n1, radio: aau, covered_by: [cover]}
counters: {file: three.csv.gz, columns: {time: Time, cell: Cell, load: PRB}, load_unit: percent, blank: unknown, zero: idle}
