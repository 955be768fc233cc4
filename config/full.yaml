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
    tail_concentrations: [1, 2, 4]
    tail_draws: 1000000
  dependence: {states: [10, 20, 50, 100, 200, 400, 1000], draws: 100000, fewest_draws: 4000}
  temperature: {points: 121}
  robbins_monro: {steps: 1000000, runs: 1000}
  q_learning: {updates: 300000, seeds: 40}
  actions: {states: 100, draws: 100000, fewest_draws: 1000}
  reward_laws: {states: [10, 20, 50, 100, 200, 400, 1000], draws: 100000, fewest_draws: 2000, swept_at_states: 300}
  policy_evaluation: {discounts: [0.005, 0.01, 0.02, 0.04, 0.08, 0.14, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9], fit_to: 0.08, batches: 50, draws: 200000, flat_states: [4, 8, 16, 32, 64, 128], flat_draws: 200000}
  soft_uncertainty: {states: 200, draws: 20000}
  sparsity:
    alphas: [0.02, 0.035, 0.06, 0.1, 0.2, 0.35, 0.6, 1.0, 2.0, 5.0, 10.0]
    draws: 200000
  data:
    visits: [2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000]
    draws: 200000
  methods:
    reference_draws: 400000
    draws: [5, 20, 100, 500, 2000, 10000]
    repeats: 10
  exploration:
    seeds: 128
    agents:
      greedy: { rule: greedy, tuned: true }
      epsilon_greedy: { rule: epsilon_greedy, tuned: true }
      exact_ube: { rule: exact_ube, tuned: true, max_seeds: 64 }
      dmfp_everywhere: { rule: dmfp_everywhere, tuned: true }
      closure: { rule: closure, tuned: true, max_seeds: 16 }
      pombu_published: { rule: pombu, bonus: 1.0, max_seeds: 32 }
  deep_sea:
    sizes: [10, 20, 30]
  river_swim:
    episodes: 1000
    agents:
      closure: { max_seeds: 40 }
  calibration:
    visits: [5, 15, 50, 200]
    logs: 1000
    flat_logs: 200
    scored_logs: 150
    episodes: [50, 500]
    panel_logs: 300
  advice: {logs: 200, other_cautions: [1, 3]}

sweeps:
  cavity: { discount: 0.95, vary: { states: [100, 400, 1600, 4900] }, draws: 10000, jobs: { shards: 4 } }

jobs:
  advice: { shards: 5 }
  default: {shards: 4, mem_mb: 4000, runtime: 120}
  sparsity: { shards: 4 }
  data: { shards: 3 }
  methods: { shards: 5 }
  exploration: { shards: 7 }
  deep_sea: { shards: 20, runtime: 120 }
  river_swim: { shards: 4 }
  calibration:
    shards: 8
