# yaml-language-server: $schema=../schemas/scenario.schema.json
# The three-cell network under replayed packet traces. The traces here are synthetic: put your own
# captures, such as Wireshark's CSV exports, in their place.
extends: three-cell.yaml
name: phone-traces

ue_types:
  downloader: null           # null removes an inherited key
  video:
    traffic: &capture
      model: trace
      file: data/synthetic-video.csv
      columns: {time_s: Time, size_bytes: Length}
      where: {Destination: 10.0.0.2}       # the downlink
    deadline_ms: 100
  call:
    traffic: {<<: *capture, file: data/synthetic-call.csv}
    deadline_ms: 20
  background:
    traffic: {<<: *capture, file: data/synthetic-background.csv}
    deadline_ms: 300

ue_groups:
  users:
    mix: {downloader: null, video: 0.4, call: 0.2, background: 0.4}

tests:
  bursts-leave-time-to-sleep:
    policy: wake-on-arrival
    expect:
      energy.saving_pct: {min: 75}
      qos.met: {equals: true}
