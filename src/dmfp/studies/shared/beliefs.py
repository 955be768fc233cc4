"""Build the beliefs that settings describe."""

from dmfp.models.belief import Belief
from dmfp.models.environments import garnet, grid, river_swim
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.studies.shared.belief_settings import AnyBelief
from dmfp.studies.shared.common import rng_for


def described_belief(described: AnyBelief, visits: int, seed: int) -> Belief:
    """The MDP depends on the seed and the name, and its data on the `visits` a pair too."""
    rng = rng_for(seed, described.name)
    if described.kind == "isotropic":
        return isotropic_belief(described.states, described.actions, rng, alpha=described.alpha)
    if described.kind == "garnet":
        mdp = garnet(described.states, described.actions, described.branching, rng)
    else:
        mdp = grid(described.side) if described.kind == "grid" else river_swim(described.states)
    rng = rng_for(seed, described.name, visits)
    return learned_belief(mdp, visits, rng, reward_noise=described.reward_noise)
