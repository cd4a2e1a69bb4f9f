# yaml-language-server: $schema=../schemas/scenario.schema.json
# The synthetic fleet with each site's metered energy, for `greenctl calibrate`.
extends: fleet-counters.yaml
name: fleet-calibration

counters:
  columns: {station: Site}

measured_energy:
  file: data/synthetic-energy.csv
  columns: {time: Start time, station: Site, energy: Energy (kWh)}
  unit: kwh

tests:
  every metered cell can be scored:
    policy: as-operated
    expect:
      export.cells: {equals: 21}
      held_out.scored_periods: {min: 1950}
