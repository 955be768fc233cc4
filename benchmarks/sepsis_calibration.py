"""Coverage of the default intervals on logs simulated from ICU-Sepsis (Choudhary et al. 2024).

python benchmarks/sepsis_calibration.py path/to/dynamics.npz

The file comes with the `icu-sepsis` package. The expert policy makes the logs, and the given policy
takes the expert's likeliest action. Short logs of episodes that are cut off have dead ends.
"""

import argparse
from dataclasses import replace

import numpy as np

from dmfp.logs.belief import belief_from_log
from dmfp.models.mdp import MDP
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration.trials import Trial, judged, summary
from dmfp.studies.calibration.worlds import Case

FIRST_END = 713  # death, survival and the absorbing state

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dynamics")
parser.add_argument("--logs", type=int, default=40)
parser.add_argument("--rows", type=int, default=170_000)
parser.add_argument("--draws", type=int, default=1000)
parser.add_argument("--cut-off", type=int, help="rows after which an episode's recording stops")
options = parser.parse_args()

arrays = np.load(options.dynamics)
mdp = MDP.from_arrays(arrays["tx_mat"], arrays["r_mat"])
space = replace(mdp.space, terminal=np.arange(mdp.space.shape[0]) >= FIRST_END)
expert = arrays["expert_policy"]
likeliest = np.eye(space.shape[1])[expert.argmax(axis=-1)]
case = Case(replace(mdp, space=space, start=arrays["d_0"]), 1.0, expert, likeliest, options.cut_off)

rng = np.random.default_rng(0)
logs = case.logs(rng, options.rows, options.logs)
print("first log:", belief_from_log(logs[0]).evidence.assumptions)
objective = Objective(1.0, policy=likeliest)
trials = [Trial.of(log, objective, None, options.draws, True, rng) for log in logs]
print("logs that fail a check:", sum(trial.check_failed for trial in trials))
print(summary([judged(case, trial) for trial in trials]).to_dataframe().round(4).to_string())
