studies:
  actions: {actions: [2, 5], states: 5, draws: 100, fewest_draws: 20}
  reward_laws: {laws: [gaussian, beta], states: [5, 10], draws: 100, fewest_draws: 20, swept_actions: [2, 3], swept_at_states: 5}
  policy_evaluation: {discounts: [0.1, 0.2, 0.3], fit_to: 0.3, batches: 3, draws: 200}
  soft_uncertainty: {temperatures: [0.1, 1], states: 6, draws: 100}
