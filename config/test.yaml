# Small settings that run every rule in a minute or two, for the tests. The numbers are mostly noise.
paper: {states: 12, draws: 60, iterations: 30}

studies:
  size: {states: [5, 10, 20], draws: 200, fewest_draws: 50, fit_from: 5}
  chaos: {states: [5, 10], draws: 200, fewest_draws: 50, fit_from: 5, iterated_states: 5, iterations: 4}
  horizon: {states: [5, 10], discounts: [0.9], horizons: [5], draws: 200, fewest_draws: 50, tail_states: [5, 10], tail_draws: 500}
  dependence: {states: [5, 10], reward_correlations: [0.3], draws: 200, fewest_draws: 50}
  temperature: {points: 4}
  robbins_monro: {steps: 100, runs: 10}
  q_learning: {updates: 50, seeds: 2}
