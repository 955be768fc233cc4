# Logs to analyse, by name. Each fills results/datasets/<name>/, as `dmfp analyse` does. Only `log`
# and `discount` are needed; the rest are shown at their defaults. `example: null` turns this one off.
datasets:
  example:
    log: dmfp:example.csv # a path from the working folder; "dmfp:" marks a file in the package
    discount: 0.95 # from 0 to 1; 1 needs episodes that end, or a horizon
    horizon: null # value this many steps only
    temperature: 0.0 # weight of the policy's entropy in each reward
    method: sampling # or plugin, dmfp, closure, ube, pombu, exact_ube
    draws: 2000 # MDPs drawn from the belief
    dead_ends: null # states entered but never left: terminal, or unknown (a cut-off recording)
    prior: null # on transitions never seen: weak, flat or a number
    start: null # a state, a list or {state: weight}; quote labels such as "01"
    policies: {} # to compare with the logged one: {name: path of a CSV}
    columns: {} # where the header is unusual: {state: ward, reward: profit, count: null}
    decimal: null # "." or ",", if the log leaves it in doubt
    encoding: utf-8
    jobs: {} # shards, mem_mb and runtime, where they differ from jobs.default
