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
        """The graph of the `allowed` pairs [state, action], reversed."""
        source, target = self._edges
        used = np.concatenate([np.ones(len(allowed), bool), allowed.ravel(), [True, True]])
        edge = np.flatnonzero(used[source] & used[target])
        entries = (target[edge], source[edge])
        return sparse.csr_array((np.ones(len(edge)), entries), shape=(used.size, used.size))

    def trapped(self, policy: Floats | Booleans) -> Booleans:
        """The states from which the pairs that a policy [..., state, action] uses never end.

        The search is over states alone, so it costs only the edges that the policy uses.
        """
        (states, actions), successors = self.mdp.space.shape, self._successors
        used = (policy > 0) & self.mdp.space.live
        copies, nodes = used.size // (states * actions), states + 2
        copy, pair = np.divmod(np.flatnonzero(used), states * actions)
        rows = successors[pair]
        lengths = np.diff(rows.indptr)
        source = np.repeat(copy * nodes + pair // actions, lengths)
        target = np.repeat(copy * nodes, lengths) + rows.indices
        # A last node stands for the end of every copy. The hub ends if any state does.
        root, first = copies * nodes, nodes * np.arange(copies)[:, None]
        ends = first + np.append(np.flatnonzero(self.mdp.space.terminal), states + 1)
        edges = [(source, target), (ends, root), (first + states, first + np.arange(states))]
        source, target = np.hstack([np.reshape(np.broadcast_arrays(*e), (2, -1)) for e in edges])
        backward = sparse.csr_array((np.ones(len(source)), (target, source)), (root + 1,) * 2)
        trapped = np.ones(root + 1, bool)
        trapped[csgraph.breadth_first_order(backward, root, return_predecessors=False)] = False
        return trapped[:-1].reshape(copies, nodes)[:, :states].reshape(used.shape[:-1])

    @cached_property
    def _successors(self) -> Any:
        """CSR from each pair to its next states, which the hub and the sink follow."""
        (source, target), (states, actions) = self._edges, self.mdp.space.shape
        pairs = states * actions
        own = (source >= states) & (source < states + pairs)
        pair, target = source[own] - states, target[own]
        target = np.where(target < states, target, target - pairs)
        return sparse.csr_array((np.ones(len(pair), bool), (pair, target)), (pairs, states + 2))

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
        matrix = self._matrix(allowed)
        far = csgraph.dijkstra(matrix, indices=matrix.shape[0] - 1)  # the fewest edges to the end
        from_state, from_pair = far[: len(allowed)], far[len(allowed) : -2].reshape(allowed.shape)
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
