"""The signs by which the cavity method tells that it is far off. docs/cavity.md measures them."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.theory.cavity.block import Block
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.cavity.network import Network
from dmfp.theory.cavity.probes import Probes
from dmfp.theory.maxima.skewed import skewed_maximum
from dmfp.theory.refusal import Limit, require_within

SHORT_CYCLES = Limit(
    0.1,
    "successors are not independent, which changes the sds by a share of {}",
    "Grids, chains, clusters and small models do this, and may suit the closure",
)
UNCERTAIN_STAYS = Limit(
    0.07,
    "the length of a stay in one state has a relative variance of {}",
    "Self-loops that few counts leave do this",
)
COUPLED_CHOICES = Limit(
    0.15,
    "states that switch actions together cause a share of {} of the variance",
    "Loops that compete for the optimum do this, at a discount near 1",
)
IMPOSSIBLE_GAINS = Limit(
    0.02,  # the whole error in the means was about twelve times this
    "actions seem able to beat their own best outcome, which lifts the means by {} sd or more",
    "Few counts of a costly outcome, such as an ending, do this",
)
MARGIN = 2.0  # sds of the normal noise beyond a pair's best outcome that count as possible
MAX_HEADROOM = 2.5  # sds from a pair's mean to that bound; beyond, the tail is too thin to matter


def require_trusted(network: Network, messages: Messages, probes: Probes) -> None:
    """Raise `ConvergenceError` at a sign that the `messages` are far from the posterior."""
    require_independent(messages, probes)
    uncertain = messages.uncertain
    if not uncertain.any():
        return
    common = messages.coupling * messages.loading[uncertain] ** 2 / messages.variance[uncertain]
    stays = _stay_variance(network, messages)
    common_stays = (messages.influence**2 * messages.noise) @ stays
    # A gain counts as often as other states lead to it.
    lift = np.mean(
        ((messages.occupancy - messages.stays) * _impossible_gain(network, messages))[uncertain]
    )
    sizes = {
        UNCERTAIN_STAYS: np.mean(common * common_stays + (1 - common) * stays[uncertain]),
        COUPLED_CHOICES: common.mean() * abs(1 - 1 / messages.coupling),
        IMPOSSIBLE_GAINS: lift / np.sqrt(messages.variance[uncertain].mean()),
    }
    require_within("the cavity method", sizes)


def require_independent(messages: Messages, probes: Probes) -> None:
    """Raise `ConvergenceError` if the `probes` show that a state's successors move together."""
    require_within("the cavity method", {SHORT_CYCLES: probes.misfit(messages)})


def _stay_variance(network: Network, messages: Messages) -> Floats:
    """Var F / F² [state] to first order, from the uncertain chance of each self-loop."""
    power = 1 if network.objective.policy is None else 2  # the best action is repeated

    def loop_variance(block: Block) -> tuple[Floats]:
        variance = block.self_loops * (1 - block.self_loops) / (block.concentration + 1)
        return ((messages.policy[block.states] ** power * variance).sum(axis=-1),)

    (variance,) = network.joined(loop_variance)
    return np.asarray((network.objective.discount * messages.stays) ** 2 * variance)


def _impossible_gain(network: Network, messages: Messages) -> Floats:
    """What each maximum [state] gains from the three-moment laws' tails past their true bounds."""
    if network.objective.policy is not None:
        return np.zeros(len(messages.mean))

    def gain(block: Block) -> tuple[Floats]:
        backup, gains = block.backup(messages), np.zeros(block.live.shape)
        sd = np.sqrt(backup.own_variance + backup.onward_variance)
        normal = np.sqrt(block.reward_sd**2 + backup.onward_variance)
        bound = block.best_outcomes(messages) + MARGIN * normal
        # Below the best mean, a tail wins nothing.
        best = backup.mean.max(axis=-1, keepdims=True, where=block.live, initial=-np.inf)
        headroom = np.maximum(bound, best) - backup.mean
        near = block.live & (block.live.sum(axis=-1) > 1)[:, None] & (sd > 1e-90)
        near &= (headroom < MAX_HEADROOM * sd) & (normal < sd / 2)
        if near.any():
            third = (backup.own_third_cumulant + backup.onward_third_cumulant)[near]
            sd, none = sd[near], np.zeros(len(third))
            # The maximum of the standardised law and its bound, less that bound.
            excess = skewed_maximum(
                np.column_stack([-headroom[near] / sd, none]),
                np.column_stack([none + 1, none + 1e-3]),
                np.column_stack([third / sd**3, none]),
            )
            gains[near] = sd * excess.mean
        return (gains.sum(axis=-1),)

    return network.joined(gain)[0]
