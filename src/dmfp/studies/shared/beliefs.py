"""Build the belief that a config describes."""

from dataclasses import replace

import numpy as np

from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.models.environments import garnet, grid, river_swim
from dmfp.models.laws import RewardLaw
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.models.mdp import MDP
from dmfp.references import load
from dmfp.studies.shared.belief_settings import (
    STORED_READER,
    GarnetSpec,
    GridSpec,
    GymnasiumSpec,
    Kinds,
    LearnedSpec,
    RiverSwimSpec,
    StoredSpec,
    frozen_law,
)
from dmfp.studies.shared.common import rng_for


def described_belief(
    description: Kinds, seed: int, *labels: str | float, widen_at: float | None = None
) -> Belief:
    """The belief, with random numbers that the seed and the labels pick.

    The true MDP behind a learned belief is the same for any number of visits.

    A log's belief has reward noise only once it is widened, which the public functions do. A study
    that samples or solves it directly passes its discount as `widen_at`.

    >>> from dmfp.studies.shared.belief_settings import IsotropicSpec
    >>> described_belief(IsotropicSpec().at(states=8), 0, "example").space.shape
    (8, 2)
    """
    visits = [description.visits] if isinstance(description, LearnedSpec) else []
    rng, data_rng = rng_for(seed, *labels), rng_for(seed, *labels, *visits)
    return build_belief(description, rng, data_rng, widen_at)


def build_belief(
    description: Kinds,
    rng: np.random.Generator,
    data_rng: np.random.Generator | None = None,
    widen_at: float | None = None,
) -> Belief:
    """`rng` draws the model, and its visits too unless there is a `data_rng`."""
    if description.kind == "isotropic":
        belief = isotropic_belief(
            description.states,
            description.actions,
            rng,
            alpha=description.alpha,
            mean_range=description.reward_mean_range,
            reward_sd=description.reward_sd,
        )
    elif isinstance(description, StoredSpec):
        belief = load(STORED_READER)(description, widen_at)
    else:
        belief = learned_belief(
            _true_mdp(description, rng),
            description.visits,
            data_rng or rng,
            reward_noise=description.reward_noise,
            prior=description.prior,
        )
    if description.reward_law is None:
        return belief
    law = RewardLaw.create(frozen_law(description.reward_law), belief.space.shape)
    return replace(belief, reward_law=law)


def _true_mdp(
    description: GarnetSpec | GridSpec | RiverSwimSpec | GymnasiumSpec, rng: np.random.Generator
) -> MDP:
    if description.kind == "garnet":
        return garnet(description.states, description.actions, description.branching, rng)
    if description.kind == "grid":
        return grid(description.side, description.slip)
    if description.kind == "river_swim":
        return river_swim(description.states)
    try:
        import gymnasium
    except ImportError:
        raise InputError("a belief of kind gymnasium needs: pip install gymnasium") from None
    try:
        return MDP.from_gymnasium(gymnasium.make(description.id, **description.options))
    except (gymnasium.error.Error, TypeError, KeyError) as error:
        raise InputError(f"Gymnasium cannot make {description.id!r}: {error}") from None
