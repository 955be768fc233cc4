studies:
  # The theories' errors as transitions grow sparse.
  sparsity:
    states: 50 # of the isotropic beliefs
    actions: 2
    discount: 0.9
    alphas: [0.02, 0.05, 0.1, 0.3, 1.0, 3.0, 10.0] # from 1 / states
    # Beliefs learned from these MDPs. reward_noise is the sd of an observed reward.
    environments:
      - &garnet { name: Garnet, kind: garnet, states: 50, actions: 4, branching: 5, discount: 0.9, reward_noise: 1.0 }
      - &river_swim { name: RiverSwim, kind: river_swim, states: 6, discount: 0.95, reward_noise: 1.0 }
      - &grid { name: grid, kind: grid, side: 7, discount: 0.95, reward_noise: 0.0 }
    visits: 20 # to each pair
    draws: 10000

  # The plug-in, DMFP and the closure as data grow.
  data:
    environments: [*garnet, *river_swim, *grid]
    visits: [5, 20, 100, 500, 2000, 10000] # to each pair
    draws: 10000

  # Error against CPU time, for every variance method.
  methods:
    beliefs:
      - { name: flat, kind: isotropic, states: 50, actions: 2, alpha: 1.0, discount: 0.9 }
      - { name: sparse prior, kind: isotropic, states: 50, actions: 2, alpha: 0.02, discount: 0.9 }
      - *garnet
      - *river_swim
      - *grid
    visits: 20 # to each pair of a learned belief
    reference_draws: 8000 # for the moments that stand as the truth
    draws: [5, 50, 500] # of sampling and the exact UBE
    repeats: 3 # of each call
