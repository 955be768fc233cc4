"""Our versions of the rivals against their authors' code, on the field's two benchmarks.

python benchmarks/advice_rivals.py [logs]

The reference means come from the code of Scholl et al. (2022), at its tuned settings, on 474 logs
of Random MDPs (the score) and 806 of Wet Chicken (the value itself).
"""

import sys

import numpy as np

from dmfp.studies.advice.plugin_models import PluginModels
from dmfp.studies.advice.rivals import RIVALS
from dmfp.studies.advice.suite import SUITE

# For each rival: its setting, and the reference mean at each size of log.
REFERENCE = {
    "random_mdp": {
        "ramdp": (0.05, [0.10, 0.48, 0.70]),
        "lower_spibb": (10, [0.01, 0.17, 0.48]),
        "lower_soft_spibb": (1, [0.16, 0.40, 0.63]),
        "duipi": (0.1, [0.11, 0.49, 0.71]),
    },
    "wet_chicken": {
        "ramdp": (2, [34.0, 36.5]),
        "lower_spibb": (7, [30.6, 37.3]),
        "lower_soft_spibb": (0.5, [32.8, 35.6]),
        "duipi": (0.5, [29.7, 29.9]),
    },
}

count = int(sys.argv[1]) if sys.argv[1:] else 400
for name, rivals in REFERENCE.items():
    cells = SUITE[name].trials(np.random.default_rng(0), count)
    for rival, (setting, means) in rivals.items():
        for size, cell, reference in zip(SUITE[name].sizes, cells, means, strict=False):
            worlds, logs = zip(*cell, strict=True)
            habits = np.array([world.habit for world in worlds])
            models = PluginModels.of(logs, habits, worlds[0].discount, unseen_worth_zero=True)
            unit = models.reward_sd.clip(1e-9) if rival == "ramdp" else 1
            policies = RIVALS[rival][0](models, np.full((1, 1, 1, 1), setting) / unit)[0]
            results = []
            for world, policy in zip(worlds, policies, strict=True):
                logged, value = world.values(np.array([world.habit, policy]))
                score = (value - logged) / (world.optimum - logged)
                results.append(score if name == "random_mdp" else value)
            se = np.std(results, ddof=1) / np.sqrt(count)
            print(f"{name} {size} {rival}: {np.mean(results):.2f} ± {se:.2f}, theirs {reference}")
