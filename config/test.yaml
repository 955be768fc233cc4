# Small settings that run every rule in a minute or two, for the tests. The numbers are mostly noise.
paper: {states: 12, draws: 60, iterations: 30}

studies:
  size: {states: [5, 10, 20], draws: 200, fewest_draws: 50, fit_from: 5}
  chaos: {states: [5, 10], draws: 200, fewest_draws: 50, fit_from: 5, iterated_states: 5, iterations: 4}
  horizon: {states: [5, 10], discounts: [0.9], horizons: [5], draws: 200, fewest_draws: 50, tail_states: [5, 10], tail_concentrations: [1], tail_draws: 500}
  dependence: {states: [5, 10], reward_correlations: [0.3], draws: 200, fewest_draws: 50}
  temperature: {points: 4}
  robbins_monro: {steps: 100, runs: 10}
  q_learning: {updates: 50, seeds: 2}
  actions: {actions: [2, 5], states: 5, draws: 100, fewest_draws: 20}
  reward_laws: {laws: [gaussian, beta], states: [5, 10], draws: 100, fewest_draws: 20, swept_actions: [2, 3], swept_at_states: 5}
  policy_evaluation: {discounts: [0.1, 0.2, 0.3], fit_to: 0.3, batches: 3, draws: 200, flat_states: [3, 6, 12], flat_draws: 50}
  soft_uncertainty: {temperatures: [0.1, 1], states: 6, draws: 100}
  sparsity:
    states: 6
    alphas: [0.2, 1.0]
    environments:
      - &small_garnet { name: Garnet, kind: garnet, states: 6, actions: 2, branching: 3, discount: 0.9, reward_noise: 1.0 }
    draws: 100
  data:
    environments: [*small_garnet]
    visits: [5, 2000]
    draws: 100
  methods:
    beliefs: [*small_garnet]
    reference_draws: 100
    draws: [5]
    repeats: 2
  exploration: { tasks: [river_swim, lock], episodes: 5, seeds: 2 }
  deep_sea: { sizes: [3], episodes: 5, seeds: 2 }
  river_swim: { states: 3, horizon: 5, episodes: 5, seeds: 2 }
  calibration:
    environments: [grid, river_swim]
    visits: [5]
    logs: 3
    flat_logs: 2
    scored_logs: 1
    panels: [habits]
    panel_logs: 2
    draws: 20
  advice: {worlds: [uninformed, indifferent, dosing], logs: 2}

sweeps:
  tiny: {discount: 0.8, vary: {states: [4, 8], alpha: [0.2, 1]}, draws: 40}
  cavity: {discount: 0.5, vary: {states: [9, 49]}, draws: 40}

datasets:
  example: {draws: 100}

jobs:
  advice: { shards: 1 }
  deep_sea: { shards: 2 }
  exploration: { shards: 1 }
  calibration:
    shards: 2
