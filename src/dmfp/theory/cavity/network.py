"""All states' choices at once, and the linear equations that spread their noise."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma

from dmfp.arrays import Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.transitions import SparseChain, reciprocal
from dmfp.sampling.blocks import default_threads
from dmfp.solvers.objective import Objective
from dmfp.theory.cavity.block import Backup, Block, squared_entries
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.choice import Choice, Maximisation, chosen, followed

BLOCK_ENTRIES = 1 << 16  # outcomes and pairs


class Flow(NamedTuple):
    """How a policy moves values and variances back, and visits forward, by one step."""

    backward: SparseChain  # P̄π
    forward: SparseChain  # its transpose
    squared: SparseChain  # βF Lπ, with each entry squared


class Network:
    """A belief's states in blocks, for one objective."""

    def __init__(self, belief: Belief, objective: Objective, threads: int | None) -> None:
        self.belief, self.objective = belief, objective
        states, actions = belief.space.shape
        size = max(1, BLOCK_ENTRIES * states // (len(belief.counts) + states * actions))
        if belief.reward_law.pairs.ndim:  # a law with parameters for each pair cannot be split
            size = states
        self._threads = (threads or default_threads()) if size < states else 1
        runs = [slice(first, min(first + size, states)) for first in range(0, states, size)]
        self.blocks = self.each(lambda run: Block(belief, run, objective.discount), runs)
        # A state's self-loop is stored after its links.
        degrees = np.concatenate([block.degrees for block in self.blocks]) + 1
        index = np.int32 if degrees.sum() < 2**31 else np.int64
        self._offsets: Integers = np.append(0, np.cumsum(degrees)).astype(index)
        self._is_link = np.ones(self._offsets[-1], bool)
        self._is_link[self._offsets[1:] - 1] = False
        self._targets = np.empty(self._offsets[-1], index)
        self._targets[self._is_link] = np.concatenate([block.targets for block in self.blocks])
        self._targets[~self._is_link] = np.arange(states)

    def joined(self, work: Callable[[Block], tuple[Floats, ...]]) -> list[Floats]:
        """The arrays that `work` gives for each block, joined along the states."""
        return [np.concatenate(parts) for parts in zip(*self.each(work, self.blocks), strict=True)]

    def choice(
        self,
        block: Block,
        backup: Backup,
        messages: Messages,
        level: Floats,
        staying: Floats,
        rule: Floats | None,
    ) -> Choice:
        """The block's best choice, or that of a `rule` [state, action] for all states."""
        objective, own = self.objective, block.states
        pair, unshared = block.action_moments(backup, messages, level, staying, rule is None)
        if rule is None:
            largest = max(messages.largest_value, np.abs(level).max())
            rules = Maximisation(
                block.live,
                block.reward_sd,
                self.belief.reward_law,
                objective.discount,
                largest,
                objective.temperature,
                quick=True,
            )
            choice = chosen(pair, unshared, rules)
            # From here on, the curvature is that of ζ in the private part of the action's future.
            private = np.clip(unshared * reciprocal(backup.onward_variance), 0, 1)
            repeats = reciprocal((1 - pair.return_probability) * (choice.curvature > 0))
            bend = choice.curvature * (1 - choice.policy) * repeats**2 * private
            return choice._replace(curvature=bend)
        policy = rule[own] * block.live
        counts = None if objective.policy_counts is None else objective.policy_counts[own]
        if objective.temperature:
            surprise = objective.temperature * _surprise(policy, counts)
            pair = pair._replace(advantage=pair.advantage + surprise)
        visits = reciprocal(1 - (policy * pair.return_probability).sum(axis=-1))
        return followed(pair, visits, policy, counts)

    def on_links(self, work: Callable[[Block], Floats]) -> Any:
        """A sparse matrix [state, next_state] of what `work` gives for each block's links."""
        data, states = np.zeros(len(self._targets)), len(self._offsets) - 1

        def fill(block: Block) -> None:
            entries = slice(self._offsets[block.states.start], self._offsets[block.states.stop])
            data[entries][self._is_link[entries]] = work(block)

        self.each(fill, self.blocks)
        return sparse.csr_array((data, self._targets, self._offsets), (states, states))

    def flow(self, policy: Floats, stays: Floats) -> Flow:
        """The chains of a `policy` [state, action], whose `stays` [state] last that long."""
        states = len(policy)
        loops, anywhere = self.joined(
            lambda block: tuple(
                (policy[block.states] * chances).sum(axis=-1)
                for chances in (block.self_loops, block.anywhere / states)
            )
        )
        matrix = self.on_links(lambda block: block.link_chances(policy[block.states]))
        squared = squared_entries(matrix)
        squared.data *= np.repeat((self.objective.discount * stays) ** 2, np.diff(self._offsets))
        matrix.data[self._offsets[1:] - 1] = loops
        uniform = anywhere[None] if anywhere.any() else None
        backward = SparseChain((matrix,), uniform, 1)
        forward = SparseChain((matrix.T,), None, 1)
        if uniform is not None:
            forward = SparseChain((matrix.T,), np.ones((1, states)), 1, landing=uniform)
        return Flow(backward, forward, SparseChain((squared,), None, 1))

    def each(self, work: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        """The results of `work` on each item, in order, on as many threads as are allowed."""
        if self._threads == 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(work, items))


def _surprise(policy: Floats, counts: Floats | None) -> Floats:
    """-log π, whose mean under π is the entropy; or its like for a Dirichlet policy."""
    if counts is None:
        return -np.log(policy, out=np.zeros(policy.shape), where=policy > 0)
    return np.asarray(digamma(counts.sum(axis=-1, keepdims=True) + 1) - digamma(counts + 1))
