studies:
  # Exploring agents on DeepSea; docs/exploration.md has the protocol and the rules.
  deep_sea:
    sizes: [10] # depth and width, up to 50
    episodes: 1000
    seeds: 5 # independent runs of each agent
    discount: 0.99 # that the agents plan with
    # By name; null leaves one out. POMBU's and the exact UBE's bonus is the published one.
    # benchmarks/tune_agents.py chose the other settings, on other environments.
    agents:
      greedy: { rule: greedy }
      epsilon_greedy: { rule: epsilon_greedy, epsilon: 0.1 }
      psrl: { rule: psrl }
      pombu: { rule: pombu, bonus: 1.0 }
      exact_ube: { rule: exact_ube, bonus: 1.0 }
      dmfp: { rule: dmfp, spread: 1.0, bonus: 1.0 }
      closure: { rule: closure, spread: 1.0, bonus: 1.0 }

  # The same agents on RiverSwim, whose transitions are random.
  river_swim:
    states: 6
    horizon: 20 # steps in an episode
    episodes: 200
    seeds: 6
    discount: 0.95
    agents:
      greedy: { rule: greedy }
      epsilon_greedy: { rule: epsilon_greedy, epsilon: 0.1 }
      psrl: { rule: psrl }
      pombu: { rule: pombu, bonus: 1.0 }
      exact_ube: { rule: exact_ube, bonus: 1.0 }
      dmfp: { rule: dmfp, spread: 0.3, bonus: 1.0 }
      closure: { rule: closure, spread: 0.3, bonus: 1.0 }

jobs:
  deep_sea: { shards: 5 }
  river_swim: { shards: 2 }
