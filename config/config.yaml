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
studies: {}

# How studies are split into jobs. This never changes a result. Name a study to override the default.
jobs:
  default:
    shards: 1
    mem_mb: 2000 # for each shard
    runtime: 30 # minutes for each shard
