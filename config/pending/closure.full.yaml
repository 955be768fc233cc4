studies:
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

jobs:
  sparsity: { shards: 4 }
  data: { shards: 3 }
  methods: { shards: 5 }
