# This run's states, held for the packet study.
extends: scenario.yaml
cells:
  "n28": {state: L2S2}
  "n78-1": {state: L2S3}
  "n78-2": {state: L3S2}
  "n78-3": {state: L2S1}
  "n258": {state: L1S3}
