# Twenty-one rural sectors with sparse traffic. Not used in choosing any default.
name: villages
radios:
  mast:
    active_w: 400
    idle_w: 180
    tx_w: 40
    sleep:
      micro: {power_w: 110, transition_ms: 0.07}
      light: {power_w: 60, transition_ms: 4, hold_ms: 4}
      deep: {power_w: 20, transition_ms: 60}
bands:
  n20: {bandwidth_mhz: 10, scs_khz: 15, ssb_period_ms: 0}
channel: {model: rma}
layout:
  hex: {rings: 1, isd_m: 2500}
  cell: {band: n20, radio: mast, layers: 2}
ue_types:
  phone:
    traffic: {model: ftp3, size_bytes: 30000, mean_interarrival_ms: 3000}
    deadline_ms: 150
  meter:
    traffic: {model: ftp3, size_bytes: 300, mean_interarrival_ms: 10000}
    deadline_ms: 1000
ue_groups:
  homes: {count: 160, mix: {phone: 0.5, meter: 0.5}}
