studies:
  # Each approximation and bound of the expected maximum, and DMFP on it, under a flat belief.
  actions:
    actions: [2, 3, 5, 10, 20, 50, 100, 200, 500, 1000]
    states: 30
    discount: 0.8
    draws: 10000 # at 2 actions; more actions get as many as take the same time,
    fewest_draws: 150 # but at least these

  # Mean rewards of variance 1 and other laws than the Gaussian, under a flat belief.
  reward_laws:
    laws: [gaussian, uniform, beta, exponential, laplace]
    beta_shapes: [2, 5]
    discount: 0.8
    states: [10, 20, 50, 100, 200, 400]
    actions: 2
    draws: 4000 # as in the size study
    fewest_draws: 200 # also the draws for each of swept_actions
    swept_actions: [2, 4, 8, 16, 32]
    swept_at_states: 80

  # The uniform policy in a small model, where the weak-coupling terms are large.
  policy_evaluation:
    states: 4
    actions: 2
    alpha: 0.5 # the Dirichlet parameters are exponential, with this mean
    discounts: [0.02, 0.04, 0.08, 0.14, 0.2, 0.4, 0.7, 0.9]
    fit_to: 0.2 # the largest discount in the fitted orders
    batches: 20 # their spread gives the standard errors
    draws: 20000 # in each batch

  # DMFP and the plug-in at a temperature, under a flat belief and one learned on a Garnet MDP.
  soft_uncertainty:
    temperatures: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10]
    states: 60
    actions: 3
    discount: 0.9
    branching: 5 # successors of each Garnet pair
    visits: 5 # of each Garnet pair, with reward noise of sd 1
    draws: 2000
