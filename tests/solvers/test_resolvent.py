"""Every route to the resolvent solves the same equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from random_models import random_policy

from dmfp.models.environments import garnet, grid, replacement_chain
from dmfp.models.learned import learned_belief
from dmfp.solvers import costs
from dmfp.solvers.resolvent import Resolvent

MODELS = {
    "dense inverse": lambda rng: garnet(12, 2, 9, rng),
    "iteration": lambda rng: garnet(150, 2, 5, rng),
    "sparse factors": lambda rng: replacement_chain(900),
    "with terminal states": lambda rng: grid(5),
}


@pytest.mark.parametrize("prior", [0, 0.001])
@pytest.mark.parametrize("name", MODELS)
def test_the_resolvent_values_many_rewards_at_once(name, prior, rng, monkeypatch):
    monkeypatch.setattr(costs, "MAX_INVERSE_STATES", 100)
    mdp = learned_belief(MODELS[name](rng), 20, rng, prior=prior).mean_mdp
    policy = random_policy(rng, mdp.space.available)
    chain = np.einsum("sa,sat->st", policy * mdp.space.live, mdp.transitions.probabilities()[0])
    rewards = rng.normal(size=(4, len(chain))) * [[1], [0], [1e-9], [1]]
    values = Resolvent(mdp, policy, 0.99).apply(rewards)
    assert_allclose(values - 0.99 * values @ chain.T, rewards, rtol=0, atol=1e-8)
