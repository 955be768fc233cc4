studies:
  deep_sea: { sizes: [3], episodes: 5, seeds: 2 }
  river_swim: { states: 3, horizon: 5, episodes: 5, seeds: 2 }

jobs:
  deep_sea: { shards: 2 }
  river_swim: { shards: 1 }
