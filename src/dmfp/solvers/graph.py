"""What the graph of possible transitions says about ending, whatever the probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import NeverEndsError
from dmfp.models.mdp import MDP
from dmfp.models.transitions import DenseTransitions


@dataclass(frozen=True, eq=False)
class Graph:
    """The directed graph of an MDP's possible transitions.

    States lead to pairs, and pairs to states. Two more nodes follow those: the hub leads to every
    state, so that a prior needs no N edges a pair, and the sink is the end.
    """

    mdp: MDP

    @cached_property
    def _edges(self) -> tuple[Integers, Integers]:
        transitions, space = self.mdp.transitions, self.mdp.space
        states, actions = space.shape
        hub = states + states * actions
        if isinstance(transitions, DenseTransitions):
            pair, successor = np.nonzero(transitions.weights.reshape(-1, states))
            uniform = None
        else:
            pair, successor = transitions.parts[0].nonzero()
            uniform = transitions.uniform
        live = np.flatnonzero(space.live)
        groups: list[tuple[Any, Any]] = [
            (live // actions, states + live),
            (states + pair, successor),
            (np.flatnonzero(space.terminal), hub + 1),
        ]
        if uniform is not None:
            groups += [(states + np.flatnonzero(uniform), hub), (hub, np.arange(states))]
        if transitions.ending is not None:
            groups += [(states + np.flatnonzero(transitions.ending), hub + 1)]
        source, target = np.concatenate([np.broadcast_arrays(*group) for group in groups], axis=1)
        return source, target

    def _matrix(self, allowed: Booleans) -> Any:
        """The graph of the `allowed` pairs, reversed; one copy for each of [..., state, action]."""
        source, target = self._edges
        pairs = allowed.reshape(-1, self.mdp.rewards.size)
        used = np.pad(pairs, ((0, 0), (allowed.shape[-2], 2)), constant_values=True)
        copy, edge = np.nonzero(used[:, source] & used[:, target])
        shift = copy * used.shape[1]
        entries = (target[edge] + shift, source[edge] + shift)
        return sparse.csr_array((np.ones(len(edge)), entries), shape=(used.size, used.size))

    def distances(self, allowed: Booleans) -> tuple[Floats, Floats]:
        """The fewest edges to the end by `allowed` pairs, from each state and from each pair."""
        states = allowed.shape[-2]
        nodes = states + self.mdp.rewards.size + 2
        matrix = self._matrix(allowed)
        sinks = np.arange(nodes - 1, matrix.shape[0], nodes)
        far = np.reshape(csgraph.dijkstra(matrix, indices=sinks, min_only=True), (-1, nodes))
        return far[:, :states].reshape(allowed.shape[:-1]), far[:, states:-2].reshape(allowed.shape)

    def trapped(self, policy: Floats | Booleans) -> Booleans:
        """The states from which the pairs that a policy uses never reach an end."""
        return np.isinf(self.distances(policy > 0)[0])

    def require_ending(self, policy: Floats | Booleans, subject: str) -> None:
        """Raise NeverEndsError about `subject` if the pairs that `policy` uses may never end."""
        trapped = self.trapped(policy).reshape(-1, policy.shape[-2]).any(axis=0)
        if trapped.any():
            raise NeverEndsError(
                f"{subject} never ends from {self.mdp.space.name_states(trapped)}, so with a "
                "discount of 1 there is no value; use a discount below 1, or a horizon"
            )

    def escape(self, allowed: Booleans) -> Floats:
        """A deterministic policy among `allowed` pairs that surely ends, if they can end at all."""
        from_state, from_pair = self.distances(allowed)
        closer = allowed & (from_pair < from_state[:, None])
        # Any step closer would end, but one that mostly falls back could take for ever.
        drift = self.mdp.transitions.expect(np.nan_to_num(from_state, posinf=0)[None])[0]
        choice = np.where(closer, drift, np.inf).argmin(axis=-1)
        return np.asarray((np.arange(allowed.shape[1]) == choice[:, None]) & closer, float)

    def _components(self, allowed: Booleans) -> Integers:
        return csgraph.connected_components(self._matrix(allowed), connection="strong")[1]

    @cached_property
    def acyclic(self) -> bool:
        """Whether no policy can visit a state twice before the end."""
        component = self._components(self.mdp.space.live)
        return bool(component.max() + 1 == len(component))

    @cached_property
    def looping(self) -> Booleans:
        """The pairs [state, action] that some policy can repeat for ever."""
        source, target = self._edges
        staying = self.mdp.space.live
        states = len(staying)
        while staying.any():
            component = self._components(staying)
            leaves = np.zeros(len(component), bool)
            leaves[source[component[source] != component[target]]] = True
            if leaves[-2]:  # the hub can leave, and so can each pair that leads to it
                leaves[source[target == len(component) - 2]] = True
            leaving = leaves[states:-2].reshape(staying.shape)
            if not (staying & leaving).any():
                break
            staying = staying & ~leaving
        return staying
