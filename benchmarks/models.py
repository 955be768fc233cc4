"""The inputs of the benchmarks, and their plain forms for the peers."""

import numpy as np
import pandas as pd
from scipy import sparse

import dmfp
from dmfp.logs.trajectories import simulated_logs
from dmfp.models.environments import garnet
from dmfp.models.learned import isotropic_belief, learned_belief


def rng():
    return np.random.default_rng(2027)


def flat(states, actions):
    return isotropic_belief(states, actions, rng())


def learned(mdp, weak=False):
    """20 visits a pair, with or without a prior worth one visit."""
    return learned_belief(mdp, 20, rng(), reward_noise=0.2, prior=weak / len(mdp.rewards))


def random_sparse(states, actions, branching=5):
    return garnet(states, actions, branching, rng())


def random_dense(states, actions):
    generator = rng()
    transitions = generator.dirichlet(np.ones(states), (states, actions))
    return dmfp.MDP.from_arrays(transitions, generator.random((states, actions)))


def rows_of(outcomes, weights):
    """CSR with a row for each pair."""
    states, actions = outcomes.shape
    arrays = (weights, outcomes.next_state, outcomes.offsets)
    return sparse.csr_matrix(arrays, shape=(states * actions, states))


def plain_sampler(belief):
    """A function that draws (transitions, rewards) the quickest way that plain NumPy offers."""
    generator, counts = np.random.Generator(np.random.SFC64(0)), belief.counts
    states, actions = belief.space.shape
    if belief.prior.any():
        alpha = rows_of(counts, counts.weight).toarray().reshape(states, actions, states)
        alpha += belief.prior[..., None]
    is_flat = not len(counts) and (belief.prior == 1).all()

    def draw():
        rewards = belief.mean_mdp.rewards + belief.reward_sd * generator.standard_normal(
            (states, actions)
        )
        if not belief.prior.any():
            weights = generator.standard_gamma(counts.weight)
            weights /= np.add.reduceat(weights, counts.offsets[:-1])[counts.pair]
            return rows_of(counts, weights), rewards
        weights = (
            generator.standard_exponential(alpha.shape)
            if is_flat
            else generator.standard_gamma(alpha)
        )
        weights /= weights.sum(axis=-1, keepdims=True)
        return weights, rewards

    return draw


def write_log(path, rows):
    """A CSV of episodes on a Garnet MDP of 500 states, written in pieces to spare memory."""
    mdp, generator = random_sparse(500, 4), rng()
    for piece in range(max(1, rows // 100_000)):
        logs = simulated_logs(
            mdp, np.full((500, 4), 0.25), generator, rows=200, logs=500, reward_noise=0.3
        )
        names = ("state", "action", "reward", "next_state")
        frame = pd.DataFrame(
            {name: np.concatenate([getattr(log, name) for log in logs]) for name in names}
        )
        frame["episode"] = frame.index // 200 + 500 * piece
        frame.round(4).to_csv(path, mode="a", header=not piece, index=False)


def write_panel(path, rows):
    """A CSV of 50 daily visits for each patient, out of order, with a measurement and no reward."""
    generator = rng()
    days = pd.date_range("2024-01-01", periods=50).strftime("%Y-%m-%d").to_numpy()
    for piece in range(max(1, rows // 100_000)):
        patient, day = np.divmod(generator.permutation(100_000), len(days))
        frame = pd.DataFrame(
            {
                "patient_id": patient * 7919 % 2000 * 1000 + piece,
                "date": days[day],
                "ward": generator.choice(list("ABCDE"), len(day)),
                "score": generator.lognormal(size=len(day)).round(5),
                "action": generator.integers(0, 3, len(day)),
                "age": generator.integers(20, 90, len(day)),
            }
        )
        frame.to_csv(path, mode="a", header=not piece, index=False)
