studies:
  actions: {states: 100, draws: 100000, fewest_draws: 1000}
  reward_laws: {states: [10, 20, 50, 100, 200, 400, 1000], draws: 100000, fewest_draws: 2000, swept_at_states: 300}
  policy_evaluation: {discounts: [0.005, 0.01, 0.02, 0.04, 0.08, 0.14, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9], fit_to: 0.08, batches: 50, draws: 200000}
  soft_uncertainty: {states: 200, draws: 20000}
