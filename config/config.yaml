# Every setting, at its default. To change some, list just those in a file of your own:
#   snakemake --configfile mine.yaml
# docs/configuration.md has the rules.

results: results # the output folder, so that runs can stand side by side

# Of all random numbers. The paper block, a study or a dataset may set its own.
seed: 0

# Figures 1 and 2 of the paper.
paper:
  # Or garnet, grid, river_swim, gymnasium, file or log, with any reward_law: see docs/sweeps.md.
  # The next five keys fill in what it leaves out.
  belief: { kind: isotropic }
  states: 50
  actions: 2
  alpha: 1.0 # Dirichlet parameter of every next state; 1 is flat
  reward_mean_range: [0.0, 1.0] # the means are uniform on it; the paper gives no range
  reward_sd: 1.0
  draws: 500 # MDPs drawn from the belief
  maximum: exact # DMFP's expected maximum; gumbel is eq. 52, and "mine.py:f" is your own
  methods: [] # to draw beside DMFP and the plug-in, such as "mine.py:my_method"
  iterations: 150 # the paper gives no number
  figure1_discount: 0.9
  figure2_discounts: [0.8, 0.85, 0.9, 0.95]
  shown_state: 0 # the Q-value that is drawn: a label, or 0 for the first; the data files hold all
  shown_action: 0

# Each study makes results/data/<name>.nc and results/figures/<name>.pdf and .png.
studies:
  # DMFP's errors against the number of states, by default under the paper's flat belief.
  size:
    belief: { kind: isotropic } # or any other whose states can be set: see docs/sweeps.md
    states: [5, 10, 20, 50, 100, 200, 500, 1000, 2000]
    actions: 2
    discount: 0.9
    draws: 20000 # up to 50 states; larger models get as many as take the same time,
    fewest_draws: 300 # but at least these
    fit_from: 50 # the smallest size in the fitted slopes and limits

  # Correlations between Q-values and across iterations, and Gaussianity.
  chaos:
    belief: { kind: isotropic }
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
    belief: { kind: isotropic }
    states: [20, 80, 320]
    actions: 2
    discounts: [0.7, 0.8, 0.9, 0.97, 0.99]
    horizons: [4, 8, 20, 60, 200]
    draws: 4000 # as in the size study
    fewest_draws: 400
    tail_states: [5, 10, 20, 40, 80] # also the horizons at which the tails are read
    tail_concentrations: [1, 2] # each c adds a sparse prior of α = c / N to the tails
    tail_draws: 20000

  # Mean rewards that are correlated, and one transition row shared by all pairs.
  dependence:
    belief: { kind: isotropic }
    states: [10, 20, 50, 100, 200, 400]
    actions: 2
    discount: 0.9
    reward_correlations: [0.01, 0.1]
    draws: 4000 # as in the size study
    fewest_draws: 400

  # Each approximation and bound of the expected maximum, and DMFP on it, under a flat belief.
  actions:
    belief: { kind: isotropic }
    actions: [2, 3, 5, 10, 20, 50, 100, 200, 500, 1000]
    states: 30
    discount: 0.8
    draws: 10000 # at 2 actions; more actions get as many as take the same time,
    fewest_draws: 150 # but at least these

  # Mean rewards of variance 1 and other laws than the Gaussian, under a flat belief.
  reward_laws:
    belief: { kind: isotropic }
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
    belief: null # unequal Dirichlet parameters; or any belief, such as { kind: grid }
    states: 4
    actions: 2
    alpha: 0.5 # the Dirichlet parameters are exponential, with this mean
    discounts: [0.02, 0.04, 0.08, 0.14, 0.2, 0.4, 0.7, 0.9]
    fit_to: 0.2 # the largest discount in the fitted orders
    batches: 20 # their spread gives the standard errors
    draws: 20000 # in each batch
    flat_states: [4, 8, 16, 32, 64] # the flat belief, under which the paper calls DMFP exact
    flat_draws: 4000

  # DMFP and the plug-in at a temperature, under a flat belief and one learned on a Garnet MDP.
  soft_uncertainty:
    beliefs: [{ name: flat, kind: isotropic }, { kind: garnet }] # completed by the keys below
    temperatures: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10]
    states: 60
    actions: 3
    discount: 0.9
    branching: 5 # successors of each Garnet pair
    visits: 5 # of each Garnet pair, with reward noise of sd 1
    draws: 2000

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

  # How often the 90% intervals from a log hold the truth, on logs simulated from known MDPs.
  calibration:
    environments: [garnet, grid, replacement, river_swim]
    visits: [5, 15, 50] # median visits a pair, which set the length of the logs
    logs: 70 # in each cell, for the default belief
    flat_logs: 15 # the first so many also get the flat prior
    scored_logs: 15 # the first so many also get a recommendation, which is slow to score
    draws: 200 # for each log
    # Panels of customers, all but the first and the last not Markov.
    panels: [markov, types, habits, faint_habits, habits_and_gain, memory, drift, skewed]
    episodes: [50] # in each log
    panel_logs: 50

  # What the advice truly gains, beside its published rivals, at three sizes of log in each world.
  advice:
    worlds: [random_mdp, wet_chicken, expert, mistaken, uninformed, wrong, gambles, grid, replacement,
      indifferent, river_swim, many_actions, inventory, customers, funnel, queue, pricing, dosing, heavy_tails]
    logs: 20 # of each size
    other_cautions: [] # scored beside the default one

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

  # Exploring agents on a suite of tasks with random transitions. docs/exploration.md has the rules,
  # their settings and the tasks.
  exploration:
    tasks: [noisy_deep_sea, river_swim, slippery_grid, garnet, noisy_garnet, lock]
    episodes: 300
    seeds: 40 # independent runs of each agent on each task
    discount: 0.95 # that the agents plan with
    # By name; null leaves one out. `tuned` gives the settings that benchmarks/tune_agents.py chose
    # on other tasks, and any written beside it replace them.
    agents:
      psrl: { rule: psrl, tuned: true }
      rmax: { rule: rmax, tuned: true }
      ucbvi: { rule: ucbvi, tuned: true }
      reward_bonus: { rule: reward_bonus, tuned: true }
      pombu: { rule: pombu, tuned: true }
      paper: { rule: paper, tuned: true }
      dmfp: { rule: dmfp, tuned: true }

  # DeepSea as Luis et al. (2023) run it, with their settings, and plain ones for the other rules.
  deep_sea:
    sizes: [10] # depth and width, up to 50
    episodes: 1000
    seeds: 5
    discount: 0.99
    agents:
      greedy: { rule: greedy }
      epsilon_greedy: { rule: epsilon_greedy, epsilon: 0.1 }
      psrl: { rule: psrl }
      rmax: { rule: rmax, visits: 1, reward_max: 1.0 }
      ucbvi: { rule: ucbvi, bonus: 1.0, correction: 1.0, reward_max: 1.0 }
      pombu: { rule: pombu, bonus: 1.0 }
      exact_ube: { rule: exact_ube, bonus: 1.0 }
      paper: { rule: paper, bonus: 1.0 }
      dmfp: { rule: dmfp, spread: 1.0, bonus: 1.0 }
      closure: { rule: closure, spread: 1.0, bonus: 1.0 }

  # The tuned agents on RiverSwim, with enough seeds to rank them.
  river_swim:
    states: 6
    horizon: 20 # steps in an episode
    episodes: 200
    seeds: 300
    discount: 0.95
    agents:
      greedy: { rule: greedy, tuned: true }
      epsilon_greedy: { rule: epsilon_greedy, tuned: true }
      psrl: { rule: psrl, tuned: true }
      rmax: { rule: rmax, tuned: true }
      ucbvi: { rule: ucbvi, tuned: true }
      reward_bonus: { rule: reward_bonus, tuned: true }
      pombu: { rule: pombu, tuned: true }
      exact_ube: { rule: exact_ube, tuned: true }
      paper: { rule: paper, tuned: true }
      dmfp: { rule: dmfp, tuned: true }
      closure: { rule: closure, tuned: true, max_seeds: 16 } # by far the slowest

# Methods against sampling, over crossed settings: docs/sweeps.md has every key. Each sweep makes
# results/data/<name>.nc and results/figures/<name>.pdf and .png. For example:
#   joint:
#     belief: { kind: isotropic }
#     discount: 0.9
#     methods: [dmfp, closure, "mine.py:my_method"]
#     vary: { states: [20, 80], actions: [2, 8], alpha: [0.05, 1] }
#     draws: 2000
sweeps:
  # Where the cavity method holds, and where it refuses.
  cavity:
    beliefs:
      - { name: "Garnet, 20 visits", kind: garnet, visits: 20 }
      - { name: "Garnet, 5 visits", kind: garnet, visits: 5 }
      - { name: "2 successors, 5 visits", kind: garnet, branching: 2, visits: 5 }
      - { name: "grid, 20 visits", kind: grid, visits: 20, reward_noise: 0.0 }
    discount: 0.9
    methods: [dmfp, closure, cavity]
    vary: { states: [25, 100, 400] }
    draws: 1500

# Logs to analyse, by name. Each fills results/datasets/<name>/, as `dmfp analyse` does. Only `log`
# and `discount` are needed; the rest are shown at their defaults. `example: null` turns this one off.
datasets:
  example:
    log: dmfp:example.csv # a path from the working folder; "dmfp:" marks a file in the package
    discount: 0.95 # from 0 to 1; 1 needs episodes that end, or a horizon
    horizon: null # value this many steps only
    caution: null # more gives fewer and safer changes; by default, as in dmfp.recommend
    temperature: 0.0 # weight of the policy's entropy in each reward
    method: sampling # or plugin, dmfp, closure, cavity, ube, pombu, exact_ube
    draws: 2000 # MDPs drawn from the belief
    dead_ends: null # states entered but never left: terminal, or unknown (a cut-off recording)
    prior: null # on transitions never seen: weak, flat or a number
    start: null # a state, a list or {state: weight}; quote labels such as "01"
    policies: {} # to compare with the logged one: {name: path of a CSV}
    columns: {} # where the header is unusual: {state: ward, reward: profit, count: null}
    bins: {} # for measurements: {score: [1, 2, 4], age: 5}, as inner edges or a number of bins
    rewards: null # in place of a reward column: {well: 1, ill: 0.6}, or one number for every step
    step: null # where visits are unequally spaced: row, a number, or a duration such as 30D
    date_format: null # such as "%d/%m/%Y", if day and month are in doubt
    decimal: null # "." or ",", if the log leaves it in doubt
    encoding: utf-8
    jobs: {} # mem_mb and runtime, where they differ from jobs.default

# How studies are split into jobs. This never changes a result. Name a study to override the default.
jobs:
  default:
    shards: 1
    mem_mb: 2000 # for each job
    runtime: 30 # minutes for each job
  advice: { shards: 2 }
  exploration: { shards: 2 }
  deep_sea: { shards: 2 }
  calibration:
    shards: 2
