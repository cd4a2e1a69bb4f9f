radios:
  rru: {active_w: 550, idle_w: 200, muted_w: 100, off_w: 20}
bands:
  n3: {bandwidth_mhz: 20, scs_khz: 15}
  n1: {bandwidth_mhz: 20, scs_khz: 15}
sleep_tables:
  slots: {period_slots: 10, states: [{dl_slots: 0}, {dl_slots: 5}, {dl_slots: 10}]}
counters:
  file: day-to-day.csv.gz
  columns: {time: Start time, cell: Cell, load: DL PRB usage (%)}
  load_unit: percent
  cell: {band: n3, radio: rru, layers: 4, sleep_table: slots}
