# Publication-size runs: snakemake --configfile config/full.yaml
# Figures 1 and 2 keep the paper's own 500 draws.
studies:
  size: {draws: 400000, fewest_draws: 5000}
  chaos: {states: [5, 10, 20, 50, 100, 200, 500, 1000, 2000], draws: 400000, fewest_draws: 5000}
  horizon:
    states: [20, 80, 320, 1280]
    draws: 100000
    fewest_draws: 2000
    tail_states: [5, 10, 20, 40, 80, 160]
    tail_draws: 1000000
  dependence: {states: [10, 20, 50, 100, 200, 400, 1000], draws: 100000, fewest_draws: 4000}
  temperature: {points: 121}
  robbins_monro: {steps: 1000000, runs: 1000}
  q_learning: {updates: 300000, seeds: 40}

jobs:
  default: {shards: 4, mem_mb: 4000, runtime: 120}
