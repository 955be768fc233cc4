"""Reward noise that makes the intervals of a logged belief honest at few visits."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal


def widened(belief: Belief, values: Floats, discount: float) -> Belief:
    """Bring each pair's variance to (SS + τ²/n) / (n² - n + 1), at the plug-in `values` [state].

    SS sums the squared deviations of r + βV(s') over the pair's n rows, and τ² pools them over all
    pairs. A belief that has no log is returned as it is.
    """
    if belief.evidence is None:
        return belief
    visits = belief.evidence.visits
    between = belief.return_moment(values, discount)
    scatter = between * belief.concentration + belief.evidence.reward_scatter
    pooled = scatter.sum() / max(np.maximum(visits - 1, 0).sum(), 1)
    wanted = (scatter + pooled * reciprocal(visits)) / (visits**2 - visits + 1)
    noise = np.maximum(wanted - between / (belief.concentration + 1), 0)
    return replace(belief, reward_sd=np.sqrt(noise) * belief.space.live)
