# Every setting, at its default. To change some, list just those in a file of your own:
#   snakemake --configfile mine.yaml
# docs/configuration.md has the rules.

# Of all random numbers. The paper block, a study or a dataset may set its own.
seed: 0

# Figures 1 and 2 of the paper.
paper:
  states: 50
  actions: 2
  alpha: 1.0 # Dirichlet parameter of every next state; 1 is flat
  reward_mean_range: [0.0, 1.0] # the means are uniform on it; the paper gives no range
  reward_sd: 1.0
  draws: 500 # MDPs drawn from the belief
  iterations: 150 # the paper gives no number
  figure1_discount: 0.9
  figure2_discounts: [0.8, 0.85, 0.9, 0.95]
  shown_state: 0 # the Q-value that is drawn; the data files hold all of them
  shown_action: 0

# Each study makes results/data/<name>.nc and results/figures/<name>.pdf and .png.
studies:
  # DMFP's errors against the number of states, under the paper's flat belief.
  size:
    states: [5, 10, 20, 50, 100, 200, 500, 1000, 2000]
    actions: 2
    discount: 0.9
    draws: 20000 # up to 50 states; larger models get as many as take the same time,
    fewest_draws: 300 # but at least these
    fit_from: 50 # the smallest size in the fitted slopes

  # Correlations between Q-values and across iterations, and Gaussianity.
  chaos:
    states: [5, 10, 20, 50, 100, 200, 500, 1000]
    actions: 2
    discount: 0.9
    draws: 20000 # as in the size study
    fewest_draws: 300
    fit_from: 50
    iterated_states: 50 # the size at which iterations are compared
    iterations: 40

  # Discounts and undiscounted finite horizons, and the tails when the horizon equals N.
  horizon:
    states: [20, 80, 320]
    actions: 2
    discounts: [0.7, 0.8, 0.9, 0.97, 0.99]
    horizons: [4, 8, 20, 60, 200]
    draws: 4000 # as in the size study
    fewest_draws: 400
    tail_states: [5, 10, 20, 40, 80]
    tail_draws: 40000

  # Mean rewards that are correlated, and one transition row shared by all pairs.
  dependence:
    states: [10, 20, 50, 100, 200, 400]
    actions: 2
    discount: 0.9
    reward_correlations: [0.01, 0.1]
    draws: 4000 # as in the size study
    fewest_draws: 400

  # The Boltzmann policy of a bandit, RiverSwim and a grid, from cold to hot.
  temperature:
    discount: 0.95
    coldest: 0.0003
    hottest: 10
    points: 46
    grid_side: 7
    river_states: 6

  # Stochastic root finding with steps first_step / n^power.
  robbins_monro:
    powers: [0, 0.3, 0.7, 1, 1.5]
    first_step: 0.8
    start: 3.0 # the root is 0
    noise_sd: 1.0
    steps: 30000
    runs: 400

  # Soft Q-learning on a Garnet MDP, from random walks with noisy rewards.
  q_learning:
    states: 10
    actions: 3
    branching: 3 # successors of each pair
    discount: 0.8
    temperature: 0.2
    reward_noise: 0.5
    updates: 20000
    walkers: 16 # transitions in each update
    seeds: 10
    few_features: 4 # a linear model too small to hold the solution
    hidden: 24 # units of the network
    table_step: 2.0 # first step sizes, which then shrink as 1 / (1 + updates / delay)
    linear_step: 2.0
    network_step: 0.15
    delay: 200
    network_delay: 700

# How studies are split into jobs. This never changes a result. Name a study to override the default.
jobs:
  default:
    shards: 1
    mem_mb: 2000 # for each shard
    runtime: 30 # minutes for each shard
