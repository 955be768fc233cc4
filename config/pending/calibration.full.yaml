studies:
  calibration:
    visits: [5, 15, 50, 200]
    logs: 1000
    flat_logs: 200
    draws: 200

jobs:
  calibration:
    shards: 8
