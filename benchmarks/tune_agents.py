"""Choose every exploring agent's settings by the same search, on the development tasks only.

A setting's score is the geometric mean, over the tasks, of its mean regret. Each round tries a
Latin hypercube of settings on fresh seeds, and the next is a smaller box around the centre of the
best quarter. All rules meet the same tasks and seeds. Each line printed is an entry of
`dmfp.learning.rules.TUNED`.

    python benchmarks/tune_agents.py [--rules RULE ...]
"""

import argparse
from functools import cache

import numpy as np
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

from dmfp.learning.agents import AGENTS
from dmfp.learning.episodes import explore_many
from dmfp.studies.exploration.problems import DEVELOPMENT, instances
from dmfp.studies.shared.common import rng_for

EPISODES, DISCOUNT = 300, 0.95
WIDTHS = (1.0, 0.5, 0.3)  # of each round's box, as a share of the whole range in logarithms
SETTINGS, SEEDS = 24, 4  # in each round

SHARED = {"reward_weight": (1, 300), "transition_weight": (1, 30), "softness": (0.03, 1)}
RANGES = {
    "greedy": {},
    "epsilon_greedy": {"epsilon": (0.01, 0.5)},
    "psrl": {},
    "rmax": {"visits": (0.5, 10), "reward_max": (0.1, 2)},
    "ucbvi": {"bonus": (0.1, 3), "correction": (0.01, 1), "reward_max": (0.3, 3)},
    "reward_bonus": {"bonus": (0.1, 3)},
    "pombu": {"bonus": (0.2, 6)},
    "exact_ube": {"bonus": (0.2, 6)},
    "paper": {"bonus": (0.2, 6)},
    "dmfp_everywhere": {"spread": (0.03, 1), "bonus": (0.2, 6)},
    "dmfp": {"spread": (0.03, 1), "optimism": (0.1, 3)},
    "closure": {"spread": (0.03, 1), "optimism": (0.1, 3)},
}
SWITCHES = {"learn_noise": True, "seen_only": True}
FIXED = {
    "pombu": {"closed_form": True},
    "exact_ube": {"closed_form": True},
    "paper": {"seen_only": False},
    "dmfp_everywhere": {"seen_only": False},
    "dmfp": {"bonus": 0.0, "row_noise": True},
    "closure": {"bonus": 0.0},
}


@cache
def problems(task: str, stage: int) -> list:
    return instances(task, 0, range(stage * SEEDS, (stage + 1) * SEEDS)) * SETTINGS


def log_scores(rule: str, settings: dict, stage: int) -> np.ndarray:
    logs = []
    for task in DEVELOPMENT:
        agent, rng = AGENTS[rule](DISCOUNT, **settings), rng_for(0, "tuning", task, stage)
        regret = explore_many(problems(task, stage), agent, EPISODES, rng).shortfall.sum(axis=-1)
        logs.append(np.log(regret.reshape(SETTINGS, SEEDS).mean(axis=-1)))
    return np.mean(logs, axis=0)


def tune(rule: str) -> None:
    ranges, fixed = RANGES[rule] | SHARED, SWITCHES | FIXED.get(rule, {})
    low, high = np.log(list(ranges.values())).T
    centre = (low + high) / 2
    for stage, width in enumerate(WIDTHS):
        cube = qmc.LatinHypercube(len(ranges), seed=stage).random(SETTINGS)
        points = centre + width * (high - low) * (cube - 0.5)
        points = np.clip(points, low, high)
        columns = np.exp(points).repeat(SEEDS, axis=0).T[..., None]
        scores = log_scores(rule, dict(zip(ranges, columns, strict=True)) | fixed, stage)
        centre = points[np.argsort(scores)[: SETTINGS // 4]].mean(axis=0)
    chosen = {
        name: float(f"{value:.2g}") for name, value in zip(ranges, np.exp(centre), strict=True)
    }
    print(f"{rule!r}: {chosen | fixed},  # last round: {np.exp(scores.mean()):.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    quick = [rule for rule in RANGES if rule != "closure"]  # which alone takes half an hour
    parser.add_argument("--rules", nargs="+", choices=RANGES, default=quick)
    with threadpool_limits(1):
        for rule in parser.parse_args().rules:
            tune(rule)
