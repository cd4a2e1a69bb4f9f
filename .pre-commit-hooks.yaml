- id: greenctl-validate
  name: validate greenctl scenarios
  description: Reports every problem in scenario files. Set `files` to the folder that holds them.
  entry: greenctl validate
  language: python
  types: [yaml]
  exclude: (^|/)(\.|runs/)|\.snapshot\.yaml$
  require_serial: true
