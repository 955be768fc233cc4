"""The variance that the average value gains as states switch actions together.

A state's private noise x sways the choice of every state that leads to it. So the sum of all values
holds ½χx², which is correlated with the state's own kink, and larger than its parts taken singly.
"""

from dmfp.arrays import Floats
from dmfp.models.transitions import reciprocal
from dmfp.theory.cavity.block import squared_entries
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.cavity.network import Flow, Network

DEPTH = 3  # generations of predecessors; each adds about a quarter of the one before
MIN_COUPLING = 0.5  # it is one term of a series, so it may take away half of a variance at most


def coupling(network: Network, messages: Messages, flow: Flow, curvature: Floats) -> float:
    """γ, the factor on Var Φ, from the `curvature` [state, action] of each state's choice."""
    occupancy, private = messages.occupancy, messages.private_variance
    independent = occupancy**2 @ messages.noise
    if not independent or not curvature.any():
        return 1.0
    discount, stays = network.objective.discount, messages.stays
    bends = network.on_links(lambda block: block.link_squares(curvature[block.states]))
    susceptibility = direct = discount**2 * (occupancy @ bends)
    singly = discount**4 * (occupancy**2 @ squared_entries(bends))
    for _ in range(DEPTH - 1):
        susceptibility = direct + susceptibility @ flow.squared.parts[0]
    # The part of the state's third cumulant that its own choice causes, per visit.
    own_third = messages.third_cumulant * stays * messages.noise * reciprocal(private)
    gain = (susceptibility * occupancy) @ own_third + (susceptibility**2 - singly) @ private**2 / 2
    return max(1 + float(gain / independent), MIN_COUPLING)
