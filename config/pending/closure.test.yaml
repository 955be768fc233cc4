studies:
  sparsity:
    states: 6
    alphas: [0.2, 1.0]
    environments:
      - &small_garnet { name: Garnet, kind: garnet, states: 6, actions: 2, branching: 3, discount: 0.9, reward_noise: 1.0 }
    draws: 100
  data:
    environments: [*small_garnet]
    visits: [5, 50]
    draws: 100
  methods:
    beliefs: [*small_garnet]
    reference_draws: 100
    draws: [5]
    repeats: 2
