"""Choose the exploring agents' settings, on environments other than those that are reported.

Each suite has the prior and discount of one study. A setting's score is the geometric mean, over
the suite, of its mean regret; the lowest wins. All settings meet the same environments and seeds.

    python benchmarks/tune_agents.py [--rules RULE ...]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from dmfp.learning.episodes import Problem, explore
from dmfp.learning.experience import Prior
from dmfp.models.environments import garnet, grid
from dmfp.models.mdp import MDP
from dmfp.studies.shared.common import rng_for
from dmfp.studies.shared.exploration import new_agent
from dmfp.studies.shared.exploration_settings import RULES, AgentSettings

EPISODES, HORIZON, SEEDS = 200, 20, 3
TOLL = 0.2  # the most that the way to a reward of 1 costs, so that giving up is tempting
CANDIDATES = {
    "epsilon_greedy": [(0.03,), (0.1,), (0.3,)],
    "exact_ube": [(0.3,), (1.0,), (3.0,)],
    "dmfp": list(product((0.1, 0.3, 1.0), (0.5, 1.0, 2.0))),
    "closure": list(product((0.3, 1.0), (0.5, 1.0))),
}


def from_first_state(transitions: np.ndarray, rewards: np.ndarray) -> MDP:
    """The last state is terminal."""
    transitions[-1], rewards[-1] = np.eye(len(rewards))[-1], 0
    return replace(MDP.from_arrays(transitions, rewards), start=np.eye(len(rewards))[0])


def lock(stages: int, actions: int, success: float = 1.0) -> MDP:
    """One action may advance a stage, for a toll, and the others start again. Opening pays 1."""
    transitions = np.zeros((stages + 1, actions, stages + 1))
    stage = np.arange(stages)
    transitions[:, 1:, 0] = 1
    transitions[stage, 0, stage + 1], transitions[stage, 0, stage] = success, 1 - success
    rewards = np.zeros(transitions.shape)
    rewards[stage, 0, stage + 1] = (stage == stages - 1) - TOLL / stages
    return from_first_state(transitions, rewards)


def maze(layers: int, width: int, rng: np.random.Generator) -> MDP:
    """Two actions lead to random states of the next layer, for a toll. One last step pays 1."""
    states = layers * width
    layer = np.arange(states + 1)[:, None] // width
    successors = np.minimum((layer + 1) * width + rng.integers(width, size=(states + 1, 2)), states)
    state = 0
    for _ in range(layers - 1):
        state = successors[state, rng.integers(2)]
    rewards = -TOLL / layers * rng.random((states + 1, 2))
    rewards[state, 0] += 1
    return from_first_state(np.eye(states + 1)[successors], rewards)


Environment = Callable[[np.random.Generator], MDP]
SUITES: dict[str, tuple[Callable[[int], Prior], float, dict[str, Environment]]] = {
    "deterministic": (
        lambda states: Prior.deterministic(states**0.5),
        0.99,
        {
            "lock": lambda rng: lock(18, 3),
            "maze": lambda rng: maze(8, 12, rng),
            "grid": lambda rng: grid(7, slip=0.0),
            "garnet": lambda rng: garnet(40, 2, 1, rng),
        },
    ),
    "noisy": (
        Prior.noisy,
        0.95,
        {
            "lock": lambda rng: lock(8, 2, success=0.7),
            "grid": lambda rng: grid(4),
            "garnet": lambda rng: garnet(20, 2, 2, rng),
        },
    ),
}


def mean_regret(suite: str, name: str, agent: AgentSettings) -> float:
    prior, discount, environments = SUITES[suite]
    regrets = []
    for seed in range(SEEDS):
        rng = rng_for(0, "tuning", suite, name, seed)
        mdp = environments[name](rng)
        problem = Problem(mdp, HORIZON, prior(len(mdp.rewards)))
        regrets.append(explore(problem, new_agent(agent, discount), EPISODES, rng).shortfall.sum())
    return float(np.mean(regrets))


def tune(suite: str, rule: str) -> None:
    scores = {}
    for values in CANDIDATES[rule]:
        options = dict(zip(RULES[rule], values, strict=True))
        agent = AgentSettings.model_validate({"rule": rule, **options})
        regrets = {name: mean_regret(suite, name, agent) for name in SUITES[suite][2]}
        scores[str(options)] = score = np.exp(np.log(list(regrets.values())).mean())
        cells = ", ".join(f"{name} {regret:.1f}" for name, regret in regrets.items())
        print(f"{suite} {rule} {options}: {score:.1f} ({cells})", flush=True)
    print(f"{suite} {rule}: choose {min(scores, key=scores.__getitem__)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", nargs="+", choices=CANDIDATES, default=list(CANDIDATES))
    with threadpool_limits(1):
        for rule, suite in product(parser.parse_args().rules, SUITES):
            tune(suite, rule)
