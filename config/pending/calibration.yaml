studies:
  # How often the 90% intervals from a log hold the truth, on logs simulated from known MDPs.
  calibration:
    environments: [garnet, grid, replacement, river_swim]
    visits: [5, 15, 50] # median visits a pair, which set the length of the logs
    logs: 70 # in each cell, for the default belief
    flat_logs: 15 # the first so many also get the flat prior
    draws: 100 # MDPs drawn for each log

jobs:
  calibration:
    shards: 2
