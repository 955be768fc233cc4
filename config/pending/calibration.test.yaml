studies:
  calibration:
    environments: [grid, river_swim]
    visits: [5]
    logs: 3
    flat_logs: 2
    draws: 20

jobs:
  calibration:
    shards: 2
