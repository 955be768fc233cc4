"""Small random models, and plain implementations to hold the fast ones against."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)


def random_arrays(rng, states, actions, density=1.0):
    """Transitions, rewards, and a mask that leaves each state at least one action."""
    weights = rng.exponential(size=(states, actions, states))
    weights *= rng.random(weights.shape) < density
    weights[
        np.arange(states)[:, None], np.arange(actions), rng.integers(states, size=(states, actions))
    ] += 0.1
    available = rng.random((states, actions)) < 0.8
    available[np.arange(states), rng.integers(actions, size=states)] = True
    return weights / weights.sum(-1, keepdims=True), rng.normal(size=(states, actions)), available


def random_policy(rng, available):
    weights = rng.exponential(size=available.shape) * available
    return weights / weights.sum(-1, keepdims=True)


def plain_iterate(transitions, rewards, discount, steps, reduce=lambda q: q.max(-1), q=None):
    """Q after `steps` sweeps, for arrays with any leading axes."""
    values = np.zeros(rewards.shape[:-1]) if q is None else reduce(q)
    for _ in range(steps):
        q = rewards + discount * np.einsum("...sat,...t->...sa", transitions, values)
        values = reduce(q)
    return q


def plain_draws(rng, alpha, reward_mean, reward_sd, draws):
    """Transitions and expected rewards, by NumPy's own Dirichlet sampler."""
    transitions = np.zeros((draws, *alpha.shape))
    for state, action in np.ndindex(alpha.shape[:2]):
        possible = np.flatnonzero(alpha[state, action])
        rows = rng.dirichlet(alpha[state, action, possible], draws)
        transitions[:, state, action, possible] = rows
    means = (transitions * reward_mean).sum(-1) if reward_mean.ndim == 3 else reward_mean
    return transitions, means + reward_sd * rng.normal(size=transitions.shape[:-1])
