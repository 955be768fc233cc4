"""The time of one interval for the logged policy: ours, checks included, and two bootstraps.

python -m benchmarks.intervals

The bootstraps are vectorised for this one panel of three states, and check nothing.
"""

import time
import warnings

import numpy as np

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.studies.calibration.bootstraps import BOOTSTRAPS
from dmfp.studies.calibration.panels import DISCOUNT, PANELS, STEPS

DRAWS, REPEATS = 2000, 3


def ours(log, rng, draws):
    policies = {"logged": "logged"}
    dmfp.compare(belief_from_log(log), policies, discount=DISCOUNT, horizon=STEPS, draws=draws)


def seconds(method, log):
    begun = time.process_time()
    method(log, np.random.default_rng(0), DRAWS)
    return time.process_time() - begun


warnings.simplefilter("ignore", dmfp.DataWarning)
for episodes in (50, 500, 5000):
    log = PANELS["habits"].log(np.random.default_rng(0), episodes)
    for name, method in {"dmfp": ours, **BOOTSTRAPS}.items():
        best = min(seconds(method, log) for _ in range(REPEATS))
        print(f"{episodes:5} episodes  {name:18} {1000 * best:8.1f} ms")
