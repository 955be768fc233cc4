"""The advice and its rivals on logs simulated from ICU-Sepsis (Choudhary et al. 2024).

python benchmarks/sepsis_advice.py path/to/dynamics.npz

The file comes with the `icu-sepsis` package. The expert policy makes the logs.
"""

import argparse
from dataclasses import replace

import numpy as np
import xarray as xr

from dmfp.models.mdp import MDP
from dmfp.studies.advice.compute import scored
from dmfp.studies.advice.world import World

FIRST_END = 713  # death, survival and the absorbing state
EPISODE_ROWS = 500  # all but never reached

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dynamics")
parser.add_argument("--logs", type=int, default=10)
parser.add_argument("--patients", type=int, default=17_000)
options = parser.parse_args()

arrays = np.load(options.dynamics)
mdp = MDP.from_arrays(arrays["tx_mat"], arrays["r_mat"])
space = replace(mdp.space, terminal=np.arange(mdp.space.shape[0]) >= FIRST_END)
mdp = replace(mdp, space=space, start=arrays["d_0"])
world = World(mdp, 1.0, arrays["expert_policy"], EPISODE_ROWS)

logs = world.logs(np.random.default_rng(0), options.patients, options.logs)
data = xr.concat([scored([(world, log)]) for log in logs], "log")
score = data["score"]
table = {"mean": score.mean("log"), "se": score.std("log", ddof=1) / np.sqrt(options.logs)}
print(xr.Dataset(table | {"worst": score.min("log")}).reset_coords(drop=True).to_pandas().round(3))
print("recommend expected", data["expected_score"].mean().round(3).item())
