studies:
  deep_sea:
    sizes: [10, 20, 30]
    agents:
      # The paper's DMFP as it stands, uncertain also in states that were never seen.
      dmfp_everywhere: { rule: dmfp_everywhere, spread: 1.0, bonus: 1.0 }
  river_swim:
    episodes: 1000
    seeds: 40

jobs:
  deep_sea: { shards: 20, runtime: 120 }
  river_swim: { shards: 4 }
